package server

import (
	"slices"
	"testing"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
)

func TestAProgramsWaitComesOffItsLongestCalls(t *testing.T) {
	tick := &timing.Tick{Steps: []timing.Step{{End: 100}, {End: 600}, {End: 700}, {End: 1000}}}
	for wait, want := range map[int64][]timing.Wait{
		0:   nil,
		150: {{At: 350, ForCore: 150}},
		600: {{At: 350, ForCore: 400}, {At: 850, ForCore: 200}},
	} {
		if got := spread(nil, tick, machine.Stall{ForCore: wait}); !slices.Equal(got, want) {
			t.Errorf("a wait of %d: got %v, want %v", wait, got, want)
		}
	}
}
