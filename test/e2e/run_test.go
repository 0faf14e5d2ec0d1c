package e2e

import (
	"bytes"
	"encoding/json"
	"image/png"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/result"
)

// untimed makes a run whose verdict does not depend on the machine.
const untimed = " --pause=off --budget off "

func (s *sandbox) wantReport(dir string) {
	s.t.Helper()
	for _, name := range []string{"ticks.png", "critical-path.png", "restore.png"} {
		if _, err := png.Decode(bytes.NewReader(s.read(dir, name))); err != nil {
			s.t.Errorf("%s: %v", name, err)
		}
	}
	wantText(s.t, string(s.read(dir, "report.html")), "</html>", s.load(dir).FinalChecksum)
}

func TestRunWritesAResultFolder(t *testing.T) {
	s := newSandbox(t)
	p := s.run("run --ticks 40 --budget 1m", inRepository(t, "testdata/model.toml")).wantExit(0)
	wantText(t, p.stdout.String(), "40 ticks", "PASS", "report.html")
	s.wantReport(defaultOut)
	wantEmpty(t, s.temp)
	res := s.load(defaultOut)
	if len(res.Series) != 40 || len(res.Tasks) != 7 || len(res.Parts) != 2 || res.Slowest == nil {
		t.Fatalf("%d ticks, %d tasks, %d parts, slowest %v", len(res.Series), len(res.Tasks), len(res.Parts), res.Slowest)
	}
	for _, name := range []string{res.Slowest.CPUProfile, res.Slowest.WallProfile} {
		if parsed, err := profile.ParseData(s.read(defaultOut, name)); err != nil || len(parsed.Sample) == 0 {
			t.Errorf("%s has no samples: %v", name, err)
		}
	}
}

func TestJSONIsAloneOnStandardOutput(t *testing.T) {
	s := newSandbox(t)
	p := s.run("run --json --ticks 30 --set fault=print" + untimed).wantExit(0)
	wantText(t, p.stderr.String(), "hello from the game")
	fields := decode[map[string]json.RawMessage](p)
	for name, want := range map[string]string{
		"format": "1", "workload": `"counter"`, "verdict": `"pass"`, "ticks": "30", "rollbacks": "29",
		"resimulated_frames": "182", "net_pauses": "0", "incidents": "[]", "desync": "",
		"final_checksum": `"` + s.load(defaultOut).FinalChecksum + `"`,
	} {
		if string(fields[name]) != want {
			t.Errorf("%s is %s, want %s", name, fields[name], want)
		}
	}
	for _, name := range []string{"tick_ns", "restore_ns", "critical_path_ns"} {
		wantText(t, string(fields[name]), `"p50"`, `"p99"`, `"max"`)
	}
}

func TestTheThreeMethodExample(t *testing.T) {
	s := newSandbox(t)
	s.program = s.path("pong.exe")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", s.program, inRepository(t, "examples/pong")).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	res := decode[result.Result](s.run("run --json" + untimed).wantExit(0))
	if res.Workload != "pong" || res.Ticks != 600 || res.ResimulatedFrames != 4172 || len(res.FinalChecksum) != 16 {
		t.Errorf("%s: %d ticks, %d resimulated frames, checksum %q", res.Workload, res.Ticks, res.ResimulatedFrames, res.FinalChecksum)
	}
}

func TestGatePasses(t *testing.T) {
	p := newSandbox(t).run("gate --ticks 30 --pause=off --budget 1m").wantExit(0)
	wantText(t, p.stdout.String(), "PASS")
}

func TestABreachFailsTheGateButNotTheRun(t *testing.T) {
	for command, exit := range map[string]int{"gate": 1, "run": 0} {
		t.Run(command, func(t *testing.T) {
			s := newSandbox(t)
			s.write("spike.toml", "[[task]]\nname = 'physics'\ncost = '1us'\n[[spike]]\nframe = 12\ntask = 'physics'\ncost = '40ms'\n")
			p := s.run(command + " spike.toml --json --ticks 16 --rollback 1 --workers 1 --budget 4ms --pause=off")
			res := decode[result.Result](p)
			busy := res.Noise.Contended
			for _, replay := range res.Replays {
				busy = busy || replay.Noise.Contended
			}
			if busy && res.Verdict == result.Inconclusive {
				p.wantExit(3 * exit)
				return
			}
			p.wantExit(exit)
			if res.Verdict != result.Fail || len(res.Replays) == 0 {
				t.Errorf("%s after %d replays: %s", res.Verdict, len(res.Replays), res.Reason)
			}
			for _, in := range res.Incidents {
				if in.Frame != nil && *in.Frame == 12 && in.Task == "physics" {
					return
				}
			}
			t.Errorf("no incident is in frame 12 and task physics: %+v", res.Incidents)
		})
	}
}

func TestPacedTicksKeepToTheClock(t *testing.T) {
	s := newSandbox(t)
	start := time.Now()
	s.run("run --paced --ticks 21 --rate 10" + untimed).wantExit(0)
	if took := time.Since(start); took < 2100*time.Millisecond {
		t.Errorf("21 ticks at 10 a second took %v", took)
	}
}

func TestReportOnAMovedFolder(t *testing.T) {
	s := newSandbox(t)
	before := decode[result.Result](s.run("run --json --ticks 30" + untimed).wantExit(0))
	if err := os.Rename(s.path(defaultOut), s.path("moved here")); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"report.html", "ticks.png"} {
		if err := os.Remove(s.path("moved here", name)); err != nil {
			t.Fatal(err)
		}
	}
	after := decode[result.Result](s.run("report --json", "moved here").wantExit(0))
	if after.FinalChecksum != before.FinalChecksum || after.Tick != before.Tick {
		t.Errorf("the ticks were %+v and are now %+v", before.Tick, after.Tick)
	}
	s.wantReport("moved here")
}

func TestList(t *testing.T) {
	s := newSandbox(t)
	wantText(t, s.run("list").wantExit(0).stdout.String(), "counter (2 players)", "--set in=step", "step, task", "fighter", "physics")
	list := decode[struct{ Workloads []struct{ Name string } }](s.run("list --json").wantExit(0))
	if len(list.Workloads) != len(games) || list.Workloads[0].Name != "counter" {
		t.Errorf("got %v", list.Workloads)
	}
}
