package diagnose_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

var (
	shapes    = flag.Int("shapes", len(shapeKinds), "how many cost shapes to generate")
	firstSeed = flag.Uint64("first-shape", 0, "the seed of the first")
)

// leastRight is the share of the planted shapes, in percent, that must get their answer.
const leastRight = 98

// TestGeneratedShapes puts seeded games through a whole run, on an injected clock.
// Each must give its incidents and no other, and a clean one none.
func TestGeneratedShapes(t *testing.T) {
	right, all := map[string]int{}, map[string]int{}
	var planted, plantedRight, clean, blamed int
	for seed := *firstSeed; seed < *firstSeed+uint64(*shapes); seed++ {
		kind := shapeKinds[seed%uint64(len(shapeKinds))]
		g, res := runShape(t, kind, seed)
		wrong := g.grade(res)
		if wrong != "" {
			t.Logf("seed %d, %s (%d ticks at %.0f Hz, depth %d, net %t, busy %t; %.2f ms + %.2f against %.2f):%s",
				seed, kind.name, g.ticks, g.rate, g.depth, g.net, g.busy, g.calm/ms, g.added/ms, g.budget/ms, wrong)
		}
		point := int(when(wrong == "", 1))
		all[kind.name], right[kind.name] = all[kind.name]+1, right[kind.name]+point
		if len(g.want) > 0 {
			planted, plantedRight = planted+1, plantedRight+point
		} else {
			clean, blamed = clean+1, blamed+1-point
		}
	}
	for _, kind := range shapeKinds {
		if all[kind.name] > 0 {
			t.Logf("%d/%d  %s", right[kind.name], all[kind.name], kind.name)
		}
	}
	t.Logf("generated shapes: %d of %d right; clean games blamed: %d of %d", plantedRight, planted, blamed, clean)
	if plantedRight*100 < planted*leastRight || blamed > 0 {
		t.Errorf("want %d%% right, and no clean game blamed", leastRight)
	}
}

func runShape(t *testing.T, kind shapeKind, seed uint64) (g *generated, res *result.Result) {
	dir := t.TempDir()
	defer os.RemoveAll(dir)
	synctest.Test(t, func(t *testing.T) {
		made, game := generate(kind, seed)
		g = made
		j, err := game.Job(g.ticks, func(s *settings.Run) {
			s.Rollback, s.Rate, s.Seed, s.Pause, s.Budgets[0].Limit = g.depth, g.rate, seed, settings.PauseReplay, int64(g.budget)
			if g.net {
				s.Net, _ = network.Parse("wifi")
			}
		})
		if err == nil {
			res, err = run.Measure(t.Context(), j, nil, dir)
		}
		if err == nil {
			err = res.Write(dir)
		}
		if err == nil {
			_, err = result.LoadSummary(dir) // which checks every incident
		}
		if err != nil || g.net && res.Network == nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	})
	return g, res
}

// grade lists how a result differs from the right one.
func (g *generated) grade(res *result.Result) string {
	var wrong strings.Builder
	missing := slices.Clone(g.want)
	for _, in := range res.Incidents {
		got := answer{frame: noFrame, cause: in.Cause, function: in.Function, period: in.Period, afterRestore: in.AfterRestore, holder: in.Holder}
		if in.Frame != nil {
			got.frame = *in.Frame
		}
		i := slices.IndexFunc(missing, func(want answer) bool {
			off := max(got.frame-want.frame, want.frame-got.frame)
			near := off <= want.slack
			want.frame, want.slack = got.frame, 0
			return near && got == want
		})
		if i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else if in.Cause != result.CauseMachine {
			fmt.Fprintf(&wrong, "\n  unexpected %v in %d ticks from %d: %s", got, len(in.Ticks), in.Ticks[0], in.Evidence)
		}
	}
	for _, want := range missing {
		fmt.Fprintf(&wrong, "\n  missing %v; %s", want, res.Reason)
	}
	return wrong.String()
}
