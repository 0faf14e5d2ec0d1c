package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// spiky's frames 20 and 40 are over a 100 ms budget on any machine, however
// busy, and it tells standard output of each frame that it confirms.
func init() {
	register(game.Workload{Name: "spiky", Players: 2, InputSize: 2, New: func(s game.Setup) (game.Game, error) {
		c := &counter{sum: s.Seed}
		if os.Getenv("SPIKY_CHANGED") != "" {
			c.sum++
		}
		return game.New(game.Spec{Save: c.Save, Load: c.Load, Tasks: []game.Task{
			{Name: "play", Run: c.Step},
			{Name: "assets", Run: func(f *game.Frame) {
				switch f.Number() {
				case 20:
					loadStage()
				case 40:
					loadMusic()
				}
			}},
			{Name: "sound", When: game.OnConfirm, Run: func(f *game.Frame) { fmt.Printf("[%d heard %d]\n", os.Getpid(), f.Number()) }},
		}})
	}})
}

//go:noinline
func loadStage() { time.Sleep(300 * time.Millisecond) }

//go:noinline
func loadMusic() { time.Sleep(200 * time.Millisecond) }

const runSpiky = "run spiky --ticks 50 --rollback 1 --budget 100ms --json"

func wantIncident(t *testing.T, in result.Incident, frame int, function string) {
	t.Helper()
	if in.Frame == nil || *in.Frame != frame || in.Cause != result.CauseBlocked || in.Task != "assets" ||
		!strings.HasSuffix(in.Function, "."+function) || !strings.HasSuffix(in.File, "pause_test.go") {
		t.Errorf("got %+v, want %s blocked on frame %d", in, function, frame)
	}
}

func TestPauseGetsAnIncidentThatRunLeft(t *testing.T) {
	s := newSandbox(t)
	res := decode[result.Result](s.run(runSpiky + " --incidents 1").wantExit(0))
	if len(res.Incidents) < 2 || res.Incidents[1].CPUProfile != "" {
		t.Fatalf("incidents are %+v", res.Incidents)
	}
	wantIncident(t, res.Incidents[0], 20, "loadStage")
	if err := os.Rename(s.path(defaultOut), s.path("moved")); err != nil {
		t.Fatal(err)
	}
	in := decode[result.Incident](s.run("pause moved --tick 41 --json").wantExit(0))
	wantIncident(t, in, 40, "loadMusic")
	for _, path := range []string{in.CPUProfile, in.WallProfile, in.DiffProfile} {
		if _, err := profile.ParseData(s.read("moved", path)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	wantText(t, s.run("pause moved --tick 50").wantExit(2).stderr.String(), "there is no tick 50")

	changed := s.command("pause moved")
	changed.cmd.Env = append(changed.cmd.Env, "SPIKY_CHANGED=1")
	wantText(t, changed.start().wait().wantExit(2).stderr.String(), "no longer reproduces moved")
}

func TestLivePauseLeavesTheRunUnharmed(t *testing.T) {
	s := newSandbox(t)
	off := decode[result.Result](s.run(runSpiky + " --pause=off -o off").wantExit(0))
	if _, err := os.Stat(s.path("off", "profiles")); err == nil || off.Slowest != nil {
		t.Error("--pause=off took profiles")
	}
	p := s.run(runSpiky + " --pause=live").wantExit(0)
	live := decode[result.Result](p)
	if live.FinalChecksum != off.FinalChecksum || live.Ticks != 50 {
		t.Errorf("%d ticks end on %s, want %s", live.Ticks, live.FinalChecksum, off.FinalChecksum)
	}
	wantIncident(t, live.Incidents[0], 20, "loadStage")
	_, rest, _ := strings.Cut(p.stderr.String(), "paused live at tick 20 in process ")
	pid, _, _ := strings.Cut(rest, "\n")
	for frame := range 50 {
		if n := strings.Count(p.stderr.String(), fmt.Sprintf("[%s heard %d]", pid, frame)); n != 1 {
			t.Fatalf("process %q heard frame %d %d times", pid, frame, n)
		}
	}
}

func TestHoldServesProfilesUntilStopped(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no way to send Ctrl-C")
	}
	s := newSandbox(t)
	s.run(runSpiky + " --pause=off").wantExit(0)
	wantText(t, s.run("pause rbbench-out --http").wantExit(2).stderr.String(), "needs --hold")
	wantText(t, s.run("pause rbbench-out --hold --http=0.0.0.0:0").wantExit(2).stderr.String(), "loopback")

	p := s.command("pause rbbench-out --hold --http --json").start()
	var held struct {
		PID, Tick int
		Address   string
	}
	eventually(t, "the process is held", func() bool { return json.Unmarshal([]byte(p.stdout.String()), &held) == nil })
	response, err := http.Get("http://" + held.Address + "/debug/fgprof?seconds=1&format=folded")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	stacks, _ := io.ReadAll(response.Body)
	wantText(t, string(stacks), "loadStage")
	if held.PID == 0 || held.PID == p.cmd.Process.Pid || held.Tick != 20 {
		t.Errorf("held %+v", held)
	}
	if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	p.wait().wantExit(0)
}
