package e2e

import (
	"os/exec"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

func init() {
	register(game.Workload{Name: "ticking", Players: 2, InputSize: 2, New: func(s game.Setup) (game.Game, error) {
		c, stalled := &counter{sum: s.Seed}, false
		return game.New(game.Spec{Save: c.Save, Load: c.Load, Step: func(f *game.Frame) {
			c.Step(f)
			f.StartEffect(game.Effect{Name: "tick", Frames: 5})
			if f.Number() == faultFrame && !stalled {
				stalled = true
				time.Sleep(150 * time.Millisecond)
			}
		}})
	}})
}

func TestALivePauseCountsNoEffectAgain(t *testing.T) {
	p := newSandbox(t).run("run ticking --ticks 30 --rollback 2 --budget 100ms --pause live --incidents 1 --json").wantExit(0)
	wantText(t, p.stderr.String(), "paused live at tick")
	res := decode[result.Result](p)
	if want := (result.EffectCounts{Heard: 30, DoublesAvoided: res.ResimulatedFrames}); res.Effects == nil || res.Effects.EffectCounts != want {
		t.Errorf("got %+v, want %+v", res.Effects, want)
	}
}

func TestAGameWithoutEffectsHasNoCounts(t *testing.T) {
	s := newSandbox(t)
	res := decode[result.Result](s.run("run --ticks 10 --json" + untimed).wantExit(0))
	if res.Effects != nil || slices.Contains(res.Abilities, "effects") {
		t.Errorf("got %+v and the abilities %v", res.Effects, res.Abilities)
	}
	wantText(t, s.run("run --effects late").wantExit(2).stderr.String(), "--effects", "reconcile, confirmed")
}

func TestALibrarysEffectsUnderBothPolicies(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil || runtime.GOOS != "linux" {
		t.Skip("needs Linux and a C compiler")
	}
	s := newSandbox(t)
	build := exec.CommandContext(t.Context(), "cc", "-shared", "-fPIC", "-I", inRepository(t, "include"), "-o", s.path("libnoisy.so"), "testdata/noisy.c")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	effects := func(flags string) *result.Effects {
		res := decode[result.Result](s.run("run libnoisy.so --ticks 200 --json" + untimed + flags).wantExit(0))
		if res.Effects == nil || res.Effects.Policy != res.Settings.Effects || !slices.Contains(res.Abilities, "effects") {
			t.Fatalf("%s: got %+v under %q, and the abilities %v", flags, res.Effects, res.Settings.Effects, res.Abilities)
		}
		return res.Effects
	}
	straight, reconciled := effects("--rollback 0"), effects("--net intercontinental")
	s.write("rbbench.toml", `effects = "confirmed"`)
	waited := effects("--net intercontinental")
	if straight.Heard < 5 || straight.MaxDelay != 0 || straight.ConfirmedOnly != 1 {
		t.Errorf("without rollback: %+v", straight)
	}
	if reconciled.Heard != straight.Heard || reconciled.StartedLate == 0 || reconciled.Policy != result.EffectsReconcile {
		t.Errorf("reconciled: %+v, with %d to hear", reconciled, straight.Heard)
	}
	if waited.Heard != straight.Heard || waited.StartedLate != 0 || waited.MeanDelay == 0 || waited.Policy != result.EffectsConfirmed {
		t.Errorf("confirmed: %+v, with %d to hear", waited, straight.Heard)
	}
}
