package peers

import (
	"testing"

	"github.com/rbbench/rbbench/replay"
)

// outline is of 100 frames from first, with one snapshot there.
func outline(first int, state byte, input func(frame int) int) Outline {
	r := &replay.Recording{FirstFrame: first, Players: 1, InputSize: 1, Clip: &replay.Clip{Snapshots: []replay.Snapshot{{Parts: [][]byte{{state}}}}}}
	for frame := range 100 {
		r.Passes = append(r.Passes, replay.Pass{Frame: frame, Inputs: []byte{byte(input(first + frame))}, Confirmed: frame, HasConfirmed: true})
	}
	return OutlineOf(r)
}

func TestOnlyClipsOfOneMatchArePeers(t *testing.T) {
	play, idle := func(frame int) int { return frame / 10 }, func(int) int { return 0 }
	for name, c := range map[string]struct {
		a, b Outline
		want int
	}{
		"unaligned snapshots":         {outline(0, 1, play), outline(37, 2, play), 1},
		"negative frames":             {outline(-500, 1, play), outline(-480, 2, play), 1},
		"states that differ":          {outline(0, 1, play), outline(0, 2, play), 2},
		"inputs that part":            {outline(0, 1, play), outline(0, 1, func(frame int) int { return min(5, play(frame)) }), 2},
		"other seconds":               {outline(0, 1, play), outline(100, 1, play), 0},
		"another match, same start":   {outline(0, 1, play), outline(0, 1, func(frame int) int { return frame / 7 }), 0},
		"idle players in two matches": {outline(0, 1, idle), outline(0, 2, idle), 0},
		"idle players in one":         {outline(0, 1, idle), outline(0, 1, idle), 1},
	} {
		if got, back := c.a.Likelihood(c.b), c.b.Likelihood(c.a); got != c.want || back != c.want {
			t.Errorf("%s: got %d and %d, want %d", name, got, back, c.want)
		}
	}
}
