package command

import (
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

var shown = Origin{Build: result.Build{Program: "show"}}

// throughBash returns the arguments that a line gives the program show.
func throughBash(t *testing.T, line Line) string {
	t.Helper()
	bash, err := exec.LookPath("bash")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
	shell := exec.Command(bash, "-c", `show() { printf '%s|' "$@"; }; `+line.Text)
	shell.Dir = t.TempDir()
	got, err := shell.Output()
	if err != nil {
		t.Errorf("%s: %v", line.Text, err)
	}
	return string(got)
}

func TestPauseCommandSurvivesTheShell(t *testing.T) {
	for dir, want := range map[string]string{
		"out": "", "my out": "", "it's $HOME; `x` *": "", "~": "", "-o": "./-o", " out": "./ out", "a\nb\\\xff'": "", fixture.Hostile: "",
	} {
		if want == "" {
			want = dir
		}
		if got := throughBash(t, Elsewhere("linux").Pause(shown, dir, 3)); got != "pause|"+want+"|--tick|3|" {
			t.Errorf("%q reached the program as %q", dir, got)
		}
	}
}

func TestPauseCommandOnWindows(t *testing.T) {
	for dir, want := range map[string]string{
		`C:\out`: `rbbench pause C:\out`, `my out`: `rbbench pause "my out"`, `it's $x`: `& rbbench pause 'it''s $x'`,
		`my out\`: `& rbbench pause 'my out\'`, `“it’s”`: `& rbbench pause '“it’’s”'`, "a\x1b": `& rbbench pause ('a'+[char]::ConvertFromUtf32(27)+'')`,
	} {
		if got := Elsewhere("windows").Pause(Origin{}, dir, 3).Text; got != want+" --tick 3" {
			t.Errorf("%q gives %s", dir, got)
		}
	}
	line := Elsewhere("windows").Pause(Origin{Build: result.Build{Program: "my game.exe"}}, ".", 3)
	wantNotes(t, line, `"my game.exe" stands for the program`, `"my game.exe" needs & before it in PowerShell`)
}

func TestReproduceCommandSurvivesTheShell(t *testing.T) {
	d := &result.Desync{Reproduce: []string{"verify", "--ignore", "units[*].x", fixture.Hostile, noConfig}, Recording: "in.csv"}
	got := throughBash(t, Elsewhere("linux").Desync(shown, "my out", d))
	if want := "verify|--ignore|units[*].x|" + fixture.Hostile + "|--no-config|--inputs|my out/in.csv|-o|my out/reproduced|"; got != want {
		t.Errorf("got %q", got)
	}
}

// wantNotes takes the beginning of each note.
func wantNotes(t *testing.T, line Line, wants ...string) {
	t.Helper()
	if len(line.Notes) != len(wants) {
		t.Fatalf("%s\nhas the notes %q, want %q", line.Text, line.Notes, wants)
	}
	for i, want := range wants {
		if !strings.HasPrefix(line.Notes[i].String(), want) {
			t.Errorf("%s\nhas the note %q, want %q", line.Text, line.Notes[i], want)
		}
	}
}

func TestNotesNameWhatTheReaderMayLack(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("libhere.so", nil, 0o666); err != nil {
		t.Fatal(err)
	}
	o := Origin{Settings: result.Settings{Source: "libhere.so", Content: "gone.rom", Timeout: 30e9}, Build: result.Build{Program: "rbbench", LibraryHash: "1"}}
	page, terminal := Elsewhere("linux").Pause(o, ".", 3), Terminal("", nil).Pause(o, "out", 3)
	if page.Text != "rbbench pause . libhere.so --tick 3 --timeout 30s --content gone.rom" || terminal.Text != "rbbench pause out --tick 3 --timeout 30s --content gone.rom" {
		t.Errorf("got %s\nand %s", page.Text, terminal.Text)
	}
	wantNotes(t, page, "rbbench stands for any build", "libhere.so stands for the game's library", "gone.rom stands for the content")
	wantNotes(t, terminal, "gone.rom stands for the content")

	proof := Terminal("", nil).Compare(o, Comparison{Out: "proof"})
	wantNotes(t, proof, "OLD_LIBRARY stands for the library as it was", "gone.rom")
	tug := Origin{Settings: result.Settings{Source: "tug", Inputs: "match.csv"}, Build: result.Build{Program: "tug.exe"}}
	wantNotes(t, Terminal("tug", []string{"go", "run", "."}).Compare(tug, Comparison{Out: "proof"}), "COMMIT stands for", "match.csv stands for the recording")
	wantNotes(t, Terminal("rbbench", nil).Pause(tug, "out", 3), "rbbench must be the program that holds the game, which was named tug.exe")
}

func TestArgumentsOfTheFirstReleaseAreCompleted(t *testing.T) {
	o := Origin{Settings: result.Settings{Source: "m.toml", Rate: 30, Effects: result.EffectsConfirmed, Ignore: []string{"a", "b"}}}
	for stored, want := range map[string]string{
		"verify /ci/m.toml --ignore a,b":              "verify /ci/m.toml --ignore 'a,b' --no-config --effects confirmed --rate 30",
		"gate m.toml --rate 30 --ignore a --ignore b": "gate f/stored-model.toml --rate 30 --ignore a --ignore b --no-config --effects confirmed --ignore 'a,b'",
		"verify /ci/m.toml --no-config":               "verify f/stored-model.toml --no-config",
	} {
		line := Elsewhere("linux").Failure(o, ".", result.Failure{Dir: "f", Reproduce: strings.Fields(stored)})
		if line.Text != "rbbench "+want+" -o reproduced" {
			t.Errorf("%s gives\n%s", stored, line.Text)
		}
	}
}
