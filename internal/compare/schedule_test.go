package compare

import (
	"testing"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

func TestLostParallelismIsExplained(t *testing.T) {
	layout := func(chunks int, edges ...scheduler.Edge) *timing.Layout {
		l := &timing.Layout{Tasks: []result.Task{{Name: "ai", Chunks: 1}, {Name: "cloth", Chunks: chunks}}}
		l.Edges[timing.Render] = edges
		return l
	}
	for _, c := range []struct {
		head  *timing.Layout
		cloth float64 // its change
		want  string
	}{
		{layout(8, scheduler.Edge{From: 0, To: 1}), 0.01, ": the tasks take no longer, but now cloth runs after ai"},
		{layout(1), 0, ": the tasks take no longer, but now cloth runs in 1 piece"},
		{layout(8, scheduler.Edge{From: 0, To: 1}), 0.5, ""},
		{layout(8), 0, ""},
	} {
		compared := &result.Comparison{Changes: []result.Change{
			{Name: "tick", Base: 1000, Head: 1500, Change: 0.5}, {Name: "task.cloth", Base: 900, Head: 900, Change: c.cloth},
		}}
		if got := lostParallelism(compared, layout(8), c.head); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}
