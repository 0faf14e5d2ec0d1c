package render

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"

	"github.com/rbbench/rbbench/result"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func terminalText(t *testing.T, r *result.Result, o TerminalOptions) string {
	t.Helper()
	var b strings.Builder
	if err := Terminal(&b, r, o); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestTerminalGolden(t *testing.T) {
	for _, name := range []string{"fail", "one-tick", "depth-0", "crash", "troubled", "compared", "verified", "desynced", "networked", "client"} {
		t.Run(name, func(t *testing.T) {
			got := filepath.ToSlash(terminalText(t, fixture.Examples[name](), TerminalOptions{Dir: "out"}))
			path := filepath.Join("testdata", name+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if got != strings.ReplaceAll(string(want), "\r\n", "\n") {
				t.Errorf("got\n%s\nwant (go test -update rewrites it)\n%s", got, want)
			}
		})
	}
}

func TestTerminalAddsOnlyItsOwnControls(t *testing.T) {
	colors := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for name, example := range fixture.Examples {
		o := TerminalOptions{Dir: fixture.Hostile, Program: fixture.Hostile}
		plain := terminalText(t, example(), o)
		if strings.ContainsAny(plain, "\x1b\u202e\t\r") {
			t.Errorf("%s: a control character got through:\n%q", name, plain)
		}
		o.Color = true
		if colored := terminalText(t, example(), o); colors.ReplaceAllString(colored, "") != plain || colored == plain && name != "zero" {
			t.Errorf("%s: colour should change the colours and nothing else:\n%q", name, colored)
		}
	}
}

func TestPauseCommandSurvivesTheShell(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
	for dir, want := range map[string]string{"out": "", "my out": "", "it's $HOME; `x` *": "", "~": "", "-o": "./-o", "a\nb\\\xff'": "", fixture.Hostile: ""} {
		if want == "" {
			want = dir
		}
		shell := exec.Command(bash, "-c", `show() { printf '%s|' "$@"; }; `+pauseCommand("linux", "show", dir, 3))
		shell.Dir = t.TempDir()
		if got, err := shell.Output(); err != nil || string(got) != "pause|"+want+"|--tick|3|" {
			t.Errorf("%q reached the program as %q, %v", dir, got, err)
		}
	}
}

func TestPauseCommandOnWindows(t *testing.T) {
	for dir, want := range map[string]string{`C:\out`: `C:\out`, `my out`: `"my out"`, `it's $x`: `'it''s $x'`} {
		if got := pauseCommand("windows", "", dir, 3); got != "rbbench pause "+want+" --tick 3" {
			t.Errorf("%q gives %s", dir, got)
		}
	}
}

func TestFunctionNamesAreShortened(t *testing.T) {
	for name, want := range map[string]string{
		"x.org/game/fighter.field[go.shape.int32]":                       "fighter.field[...]",
		"x.org/pool.(*Of[go.shape.struct { A [2]x.org/a.B }]).Get.func1": "pool.(*Of[...]).Get.func1",
		"Grid::operator[](int) [clone .cold]":                            "Grid::operator[](int) [clone .cold]",
		"<[T] as core::fmt::Debug>::fmt":                                 "<[T] as core::fmt::Debug>::fmt",
	} {
		if got := shortFunction(name); got != want {
			t.Errorf("%s is shown as %s, want %s", name, got, want)
		}
	}
}
