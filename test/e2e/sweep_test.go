package e2e

import (
	"bytes"
	"image/png"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestSweepAnswersAndIsStored(t *testing.T) {
	s := newSandbox(t)
	s.run("run --ticks 10" + untimed).wantExit(0)
	res := decode[result.Sweep](s.run("sweep --rollback 4,0..1 --ticks 20 --budget 1m --json", inRepository(t, "testdata/model.toml")).wantExit(0))
	if res.Deepest == nil || *res.Deepest != 4 || len(res.Variants) != 3 {
		t.Fatalf("got %+v", res)
	}
	// Depth 4 does five passes of 0.3 ms, so no machine can be quicker than this.
	if v := res.Variants[2]; v.Rounds != 2 || v.Ticks != 20 || v.Tick.P50 < 200_000 || v.FinalChecksum == "" {
		t.Errorf("got %+v", v)
	}
	if err := os.Remove(s.path(defaultOut, "sweep.png")); err != nil {
		t.Fatal(err)
	}
	wantText(t, s.run("report "+defaultOut).wantExit(0).stdout.String(), res.Answer)
	if _, err := png.Decode(bytes.NewReader(s.read(defaultOut, "sweep.png"))); err != nil {
		t.Error(err)
	}
	wantText(t, string(s.read(defaultOut, "report.html")), res.Answer, res.Variants[0].FinalChecksum)
	wantEmpty(t, s.temp)

	// A sweep and a run replace each other, and nothing else.
	s.run("run --ticks 10" + untimed).wantExit(0)
	if _, err := result.LoadSweep(s.path(defaultOut)); !os.IsNotExist(err) {
		t.Errorf("the sweep outlived the run: %v", err)
	}
	s.write(defaultOut+"/sweep.json", "{}")
	wantText(t, s.run("sweep").wantExit(2).stderr.String(), "sweep.json is not from an rbbench result")
}

func TestSweepOverLatency(t *testing.T) {
	s := newSandbox(t)
	res := decode[result.Sweep](s.run("sweep --net rtt=2s,0ms..400ms:200ms,disconnect=2s --ticks 200 --budget 1m --json").wantExit(0))
	if want := "the game fits 60 s up to rtt 2s, the most tried; it net-pauses from rtt 400ms, and disconnects from rtt 2s"; res.Answer != want || res.PausesFrom != "400ms" {
		t.Fatalf("got %q, want %q", res.Answer, want)
	}
	near, far, lost := res.Variants[0], res.Variants[1], res.Variants[3]
	if near.Rollbacks != 0 || far.FinalChecksum != near.FinalChecksum || lost.Ticks >= 200 || lost.FinalChecksum == near.FinalChecksum {
		t.Errorf("got %+v", res.Variants)
	}
	// A variant counts from its plans what a run counts from its ticks.
	run := decode[result.Result](s.run("run --net rtt=200ms --ticks 200 --json -o one" + untimed).wantExit(0))
	if far.Rollbacks == 0 || far.Rollbacks != run.Rollbacks || far.ResimulatedFrames != run.ResimulatedFrames ||
		far.Network.Causes != run.Network.Causes || !slices.Equal(far.Network.Depths, run.Network.Depths) {
		t.Errorf("the sweep has %+v, and the run %+v", far.Network, run.Network)
	}
	wantText(t, s.run("report "+defaultOut).wantExit(0).stdout.String(), res.Answer, "misprediction", "net pauses", "at rtt 2s the match disconnected")
}

func TestSweepRehearsesEachVariant(t *testing.T) {
	s := newSandbox(t)
	const client = " --rollback 20 --ticks 120 --budget off --json --net client,rtt=100ms,redundancy=0,loss="
	res := decode[result.Sweep](s.run("sweep" + client + "0%,30%").wantExit(0))
	run := decode[result.Result](s.run("run --pause off" + client + "30%").wantExit(0))
	if clean, lossy := res.Variants[0], res.Variants[1]; lossy.FinalChecksum == clean.FinalChecksum || lossy.FinalChecksum != run.FinalChecksum ||
		lossy.Network.Client.CorrectionBytes == nil || lossy.Network.Client.Corrections != run.Network.Client.Corrections {
		t.Errorf("the sweep has %+v, and the run %+v", lossy.Network.Client, run.Network.Client)
	}
	wantText(t, s.run("sweep --net lan,feedback=on --ticks 30 --set fault=none,panic").wantExit(1).stdout.String(), "at fault panic the game panicked")
	wantEmpty(t, s.temp)
}

func TestSweepFailsOnACrashOrADesync(t *testing.T) {
	s := newSandbox(t)
	wantText(t, s.run("sweep --ticks 30 --set fault=none,panic").wantExit(1).stdout.String(), "at fault panic the game panicked in tick 20")
	wantText(t, s.run("sweep --ticks 30 --rollback 0,2 --set fault=desync").wantExit(1).stdout.String(), "desync: the final checksum at rollback 2")
}

func TestSweepRefusesBeforeAnyWork(t *testing.T) {
	s := newSandbox(t)
	for flags, want := range map[string]string{
		"--rollback 0..3 --workers 1,2": "varies one setting", "--workers 0..2": "0: want a whole number",
		"--set fault=none,nope": `"nope"`, "--rollback 3": "nothing to sweep", "--ticks 5": "never reaches depth 5",
	} {
		wantText(t, s.run("sweep "+flags).wantExit(2).stderr.String(), want)
	}
	wantEmpty(t, s.dir)
}

func TestAnInterruptedSweepKeepsItsTicks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it cannot be sent an interrupt")
	}
	s := newSandbox(t)
	p := s.command("sweep --ticks 40 --timeout 10m --set fault=stall,none").start()
	eventually(t, "the game stalls", func() bool { return strings.Contains(p.stderr.String(), "stalled") })
	if err := p.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	p.wait().wantExit(3)
	if res, err := result.LoadSweep(s.path(defaultOut)); err != nil || !res.Interrupted || res.Variants[1].Ticks == 0 {
		t.Errorf("got %+v, %v", res, err)
	}
}
