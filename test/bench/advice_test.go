package bench

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

// modelTask is a task of a model, with its cost in microseconds.
type modelTask struct {
	name      string
	cost      int
	after     string
	exclusive string
	when      string
	split     int
}

var models = map[string][]modelTask{
	"chain":     {{name: "a", cost: 60}, {name: "b", cost: 160, after: "a"}, {name: "c", cost: 100, after: "b"}, {name: "d", cost: 40}},
	"diamond":   {{name: "a", cost: 40}, {name: "b", cost: 200, after: "a"}, {name: "c", cost: 120, after: "a"}, {name: "d", cost: 50, after: "b c"}},
	"exclusive": {{name: "a", cost: 120, exclusive: "world"}, {name: "b", cost: 100, exclusive: "world"}, {name: "c", cost: 60, exclusive: "world"}, {name: "d", cost: 30}},
	"wide": {{name: "a", cost: 20}, {name: "b", cost: 300, after: "a", split: 8}, {name: "c", cost: 90, after: "a"},
		{name: "d", cost: 70, after: "a"}, {name: "e", cost: 50, after: "a"}, {name: "f", cost: 30, after: "b c d e"}},
	"layers": {{name: "a", cost: 50}, {name: "b", cost: 80}, {name: "c", cost: 110, after: "a", exclusive: "audio"}, {name: "d", cost: 60, after: "a b"},
		{name: "e", cost: 90, after: "c d"}, {name: "f", cost: 70, after: "d", exclusive: "audio"}, {name: "g", cost: 200, after: "e", when: "render"}},
}

func writeModel(b *testing.B, tasks []modelTask) string {
	var text strings.Builder
	list := func(words string) string {
		return strings.ReplaceAll(fmt.Sprintf("%q", strings.Fields(words)), " ", ", ")
	}
	for _, t := range tasks {
		fmt.Fprintf(&text, "[[task]]\nname = %q\ncost = \"%dus\"\nafter = %s\nexclusive = %s\n", t.name, t.cost, list(t.after), list(t.exclusive))
		if t.when != "" {
			fmt.Fprintf(&text, "when = %q\n", t.when)
		}
		if t.split > 0 {
			fmt.Fprintf(&text, "split = %d\n", t.split)
		}
	}
	path := filepath.Join(b.TempDir(), "model.toml")
	must(0, os.WriteFile(path, []byte(text.String()), 0o600))
	return path
}

// follow makes the change that a piece of advice names.
func follow(tasks []modelTask, a result.Advice) []modelTask {
	tasks = slices.Clone(tasks)
	for i := range tasks {
		switch t := &tasks[i]; {
		case a.Change == "remove-exclusive" && t.exclusive == a.Resource:
			t.exclusive = ""
		case t.name != a.Task && !slices.Contains(a.With, t.name):
		case a.Change == "twice-as-fast":
			t.cost /= 2
		case a.Change == "render-only":
			t.when = "render"
		case a.Change == "remove-edge":
			t.after = strings.ReplaceAll(t.after, a.After, "")
		}
	}
	return tasks
}

// changedFighter is the fighter with one task really changed. Its heavy tasks
// are cosmetic and split, so half of one's range is half of its work.
func changedFighter() game.Workload {
	w := must(games.Named("fighter").Open())
	create := w.New
	w.Name, w.Params = "changed-fighter", append(slices.Clone(w.Params), game.Param{Name: "change"}, game.Param{Name: "task"})
	w.New = func(s game.Setup) (game.Game, error) {
		spec := game.SpecOf(must(create(s)))
		t := &spec.Tasks[slices.IndexFunc(spec.Tasks, func(t game.Task) bool { return t.Name == s.Get("task") })]
		switch whole := t.Split; {
		case s.Get("change") == "render-only":
			for i := range spec.Tasks {
				if other := &spec.Tasks[i]; other == t || other.When == game.EveryPass && slices.Contains(other.After, t.Name) {
					other.When = game.RenderOnly
				}
			}
		case s.Get("change") == "twice-as-fast" && whole != nil:
			t.Split = &game.Split{Len: func() int { return whole.Len() / 2 }, Run: whole.Run, Chunks: whole.Chunks}
		default:
			return nil, fmt.Errorf("cannot make the change %s to %s", s.Get("change"), t.Name)
		}
		return game.New(spec)
	}
	return w
}

func init() { games = append(games, changedFighter()) }

// Each of the five best predictions, and that for one worker, against the tick
// after really making the change. The changed and unchanged games take turns,
// and the prediction is scaled by the drift since it was made. Target: 10%.
func BenchmarkAdvice(b *testing.B) {
	const ticks, turn = 48, 4
	check := func(b *testing.B, source string, changed func(result.Advice) protocol.Game) {
		res := run(b, source, "--workers=2", "--ticks=80", "--pause=off", "--budget=off")
		var worst float64
		compare := func(what string, g protocol.Game, predicted int64) {
			before, after := start(b, source, 2, ticks), startGame(b, g, ticks)
			var ratios []float64
			for range ticks / turn {
				ratios = append(ratios, reported(b, after, turn)/reported(b, before, turn))
			}
			before.Discard()
			after.Discard()
			want, got := float64(predicted)/float64(res.Tick.P50), median(ratios[2:]) // without the shallow ticks
			b.Logf("%s: predicted %.3f of the tick, measured %.3f", what, want, got)
			worst = max(worst, math.Abs(want/got-1))
		}
		for _, a := range res.Advice {
			compare(strings.Join(strings.Fields(fmt.Sprint(a.Change, " ", a.Task, " ", a.After, a.Resource)), " "), changed(a), a.Tick)
		}
		compare("one worker", protocol.Game{Source: source, Workers: 1}, res.Scaling[0].Tick)
		b.ReportMetric(100*worst, "worst-%")
	}
	for _, name := range []string{"chain", "diamond", "exclusive", "wide", "layers"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check(b, writeModel(b, models[name]), func(a result.Advice) protocol.Game {
					return protocol.Game{Source: writeModel(b, follow(models[name], a)), Workers: 2}
				})
			}
		})
	}
	b.Run("fighter", func(b *testing.B) {
		for b.Loop() {
			check(b, "fighter", func(a result.Advice) protocol.Game {
				return protocol.Game{Source: "changed-fighter", Workers: 2, Settings: []game.Setting{{Name: "change", Value: a.Change}, {Name: "task", Value: a.Task}}}
			})
		}
	})
}
