package view

import (
	"os/exec"
	"runtime"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

func TestPauseCommandSurvivesTheShell(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
	for dir, want := range map[string]string{"out": "", "my out": "", "it's $HOME; `x` *": "", "~": "", "-o": "./-o", "a\nb\\\xff'": "", fixture.Hostile: ""} {
		if want == "" {
			want = dir
		}
		shell := exec.Command(bash, "-c", `show() { printf '%s|' "$@"; }; `+NewShell("linux", "show").Pause(dir, 3))
		shell.Dir = t.TempDir()
		if got, err := shell.Output(); err != nil || string(got) != "pause|"+want+"|--tick|3|" {
			t.Errorf("%q reached the program as %q, %v", dir, got, err)
		}
	}
}

func TestPauseCommandOnWindows(t *testing.T) {
	for dir, want := range map[string]string{`C:\out`: `C:\out`, `my out`: `"my out"`, `it's $x`: `'it''s $x'`} {
		if got := NewShell("windows", "").Pause(dir, 3); got != "rbbench pause "+want+" --tick 3" {
			t.Errorf("%q gives %s", dir, got)
		}
	}
}

func TestReproduceCommandSurvivesTheShell(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
	d := &result.Desync{Reproduce: []string{"verify", "--ignore", "units[*].x", fixture.Hostile}, Recording: "in.csv"}
	got, err := exec.Command(bash, "-c", `show() { printf '%s|' "$@"; }; `+NewShell("linux", "show").Reproduce("my out", d)).Output()
	if want := "verify|--ignore|units[*].x|" + fixture.Hostile + "|--inputs|my out/in.csv|-o|my out/reproduced|"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}
