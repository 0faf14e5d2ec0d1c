package order

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

func TestBisectFindsThePairThroughLegalOrders(t *testing.T) {
	l := &timing.Layout{Tasks: slices.Repeat([]result.Task{{Chunks: 2}}, 12)}
	l.Edges[timing.Render] = []scheduler.Edge{{From: 0, To: 3}, {From: 3, To: 9}, {From: 11, To: 4}, {From: 4, To: 5}}
	reader, writer := Call{9, 1}, Call{4, 0}
	isBad := func(calls []Call) bool {
		for _, e := range l.Edges[timing.Render] {
			for chunks := range 4 {
				if slices.Index(calls, Call{e.From, chunks / 2}) >= slices.Index(calls, Call{e.To, chunks % 2}) || len(calls) != 24 {
					t.Fatalf("%v breaks %v", calls, e)
				}
			}
		}
		return slices.Index(calls, reader) < slices.Index(calls, writer)
	}
	found := 0
	for frame := range 50 {
		if bad := Shuffled(l, 1, frame); isBad(bad) {
			found++
			if early, late := Bisect(Declared(l), bad, isBad); early != reader || late != writer {
				t.Errorf("frame %d: got %v before %v", frame, early, late)
			}
		}
	}
	if found < 5 {
		t.Errorf("only %d of 50 shuffles swapped the pair", found)
	}
}
