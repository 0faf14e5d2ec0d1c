//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// install makes the program a file of that name in the sandbox.
func (s *sandbox) install(name string) {
	s.t.Helper()
	if err := os.Symlink(s.program, s.path(name)); err != nil {
		s.t.Fatal(err)
	}
}

// through is like command, for another program that starts this one.
func (s *sandbox) through(program string, args ...string) *process {
	s.t.Helper()
	other := *s
	var err error
	if other.program, err = exec.LookPath(program); err != nil {
		s.t.Skip("needs " + program)
	}
	return other.command("", args...)
}

func TestShellsCompleteAUsersProgram(t *testing.T) {
	const library = "/usr/share/bash-completion/bash_completion"
	for shell, script := range map[string]string{
		"bash": `source ` + library + `; source <(./my-game completion bash)
			COMP_WORDS=(./my-game run --save sp) COMP_CWORD=3 COMP_LINE="./my-game run --save sp" COMP_POINT=23
			$(complete -p my-game | sed 's/.*-F //; s/ .*//'); echo "--save=${COMPREPLY[*]}"`,
		// Outside the line editor, zsh has no _describe to take the candidates.
		"zsh": `compdef() { completer=$1 }; _describe() { echo $4${(P)2} }
			source <(./my-game completion zsh); words=(./my-game run --save=sp) CURRENT=3; $completer`,
		"fish": `./my-game completion fish | source; complete -C './my-game run --save=sp'`,
	} {
		t.Run(shell, func(t *testing.T) {
			s := newSandbox(t)
			if _, err := os.Stat(library); err != nil && shell == "bash" {
				t.Skip("needs bash-completion")
			}
			s.install("my-game")
			p := s.through(shell, "-c", script)
			p.cmd.Env = append(p.cmd.Env, "HOME="+s.dir, "PATH="+s.dir+":"+os.Getenv("PATH"))
			wantText(t, p.start().wait().stdout.String()+p.stderr.String(), "--save=speculative")
		})
	}
}

func TestColourAndProgressBarsNeedATerminal(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs util-linux's script")
	}
	for setting, want := range map[string]struct{ colour, bar bool }{
		"NO_COLOR=": {true, true}, "NO_COLOR=0": {false, true}, "TERM=dumb": {false, false}, "PIPE=| cat": {false, false},
	} {
		t.Run(setting, func(t *testing.T) {
			s := newSandbox(t)
			s.install("game")
			p := s.through("script", "-qec", `eval "./game run --ticks 5`+untimed+` 2>&1 $PIPE"`, os.DevNull)
			p.cmd.Env = append(p.cmd.Env, "SHELL=/bin/sh", "TERM=xterm", "NO_COLOR=", "PIPE=", setting)
			text := strings.ReplaceAll(p.start().wait().wantExit(0).stdout.String(), "\r\n", "\n")
			if strings.Contains(text, "\x1b[0m") != want.colour || strings.Contains(text, "\r") != want.bar || !strings.Contains(text, "measuring") {
				t.Errorf("want %+v in %q", want, text)
			}
		})
	}
}

func TestPrintedCommandsStartTheProgramAsTheUserDid(t *testing.T) {
	s := newSandbox(t)
	s.install("my game")
	const settings = " --workers 3 --save speculative --save-midpoint 5 --save-last off"
	first := s.through("bash", "-c", "./my\\ game verify"+voyageArgs+"leak"+settings).start().wait().wantExit(1)
	_, command, _ := strings.Cut(first.stdout.String(), "\nreproduce ")
	command, _, _ = strings.Cut(command, "\n")
	wantText(t, command, "'./my game' verify", settings)
	s.through("bash", "-c", command).start().wait().wantExit(1)
	if got := locationOf(t, *s.load(defaultOut, "reproduced")); got != voyageBugs["leak"].want {
		t.Errorf("%s\nfound %+v, want %+v", command, got, voyageBugs["leak"].want)
	}
	if stored := string(s.read(defaultOut, "summary.md")); !strings.Contains(stored, "'my game' verify") {
		t.Errorf("the summary does not go by the program's name:\n%s", stored)
	}
}

func TestANewResultEndsThePausesOfTheOld(t *testing.T) {
	s := newSandbox(t)
	const run = "run --ticks 10" + untimed
	s.run(run).wantExit(0)
	in := decode[result.Incident](s.run("pause rbbench-out --tick 9 --json").wantExit(0))
	s.read(defaultOut, in.CPUProfile)
	s.write(filepath.Join(defaultOut, "paused", "notes.txt"), "mine")
	s.run(run).wantExit(0)
	if left, _ := filepath.Glob(s.path(defaultOut, "paused", "*")); !slices.Equal(left, []string{s.path(defaultOut, "paused", "notes.txt")}) {
		t.Errorf("left %q, want only the user's file", left)
	}
}

func TestTheNextRunClearsWhatAKilledOneLeft(t *testing.T) {
	s := newSandbox(t)
	folders := func() []string {
		names, _ := filepath.Glob(filepath.Join(s.temp, "*"))
		return names
	}
	p, child := s.stall()
	inUse := folders()
	s.run("run --ticks 5 -o beside" + untimed).wantExit(0)
	if len(inUse) == 0 || !slices.Equal(folders(), inUse) {
		t.Errorf("a live run had %q, and now has %q", inUse, folders())
	}
	p.signal(syscall.SIGKILL, false).wait()
	eventually(t, "the game process ends", func() bool { return gone(child) })
	mine := filepath.Join(s.temp, "rbbench-mine")
	if err := os.Mkdir(mine, 0o777); err != nil {
		t.Fatal(err)
	}
	s.run("run --ticks 5" + untimed).wantExit(0)
	if !slices.Equal(folders(), []string{mine}) {
		t.Errorf("left %q, want only the user's folder", folders())
	}
}
