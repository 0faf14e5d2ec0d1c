package shape

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// noisy is 300 frames that cost about 1,000, and what more adds.
func noisy(seed uint64, more func(frame int) float64) []int64 {
	random, values := rand.New(rand.NewPCG(seed, 0)), make([]int64, 300)
	for frame := range values {
		values[frame] = int64(1000 + 20*random.NormFloat64() + more(frame))
	}
	return values
}

func from(first int, cost func(since float64) float64) func(int) float64 {
	return func(frame int) float64 {
		if frame < first {
			return 0
		}
		return cost(float64(frame - first))
	}
}

func aQuarter(base, top int64) bool { return top-base >= top/4 }

func TestLevelCutsSpikesAndKeepsEdges(t *testing.T) {
	got := Level([]int64{9, 1, 1, 1, 7, 8, 1, 1, 5, 5, 5, 1, 2, 3, 3, 3, 9})
	if want := []int64{1, 1, 1, 1, 1, 1, 1, 1, 5, 5, 5, 1, 2, 3, 3, 3, 3}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
	if got := Level([]int64{4, 2}); !slices.Equal(got, []int64{2, 2}) || len(Level(nil)) != 0 {
		t.Errorf("two values give %v", got)
	}
}

func TestScatterIsThatOfTheNoise(t *testing.T) {
	for _, period := range []int{2, 3, 5, 20, 1000} {
		values := noisy(1, func(frame int) float64 { return 5000 * float64(1-min(1, frame%period)) })
		if got := Scatter(values, 150, 100); got < 14 || got > 26 {
			t.Errorf("with a spike every %d frames, the scatter is %d, want about 20", period, got)
		}
	}
}

func TestARiseIsFoundFromItsFirstFrame(t *testing.T) {
	for name, c := range map[string]struct {
		cost            func(since float64) float64
		at, slack, last int
	}{
		"a step, at once":       {func(float64) float64 { return 900 }, 100, 0, 299},
		"a step, much later":    {func(float64) float64 { return 900 }, 280, 0, 299},
		"a step in two halves":  {func(s float64) float64 { return min(s+1, 2) * 1500 }, 110, 0, 299},
		"a ramp":                {func(s float64) float64 { return 20 * (s + 1) }, 250, 5, 299},
		"a ramp that steepens":  {func(s float64) float64 { return (s + 1) * (s + 1) }, 160, 10, 299},
		"a ramp of both kinds":  {func(s float64) float64 { return 60*(s+1) + 0.7*s*s }, 200, 3, 299},
		"a ramp that levels":    {func(s float64) float64 { return 4000 * (1 - math.Exp(-(s+1)/10)) }, 130, 1, 299},
		"a decay to a fifth at": {func(s float64) float64 { return 9000 * math.Pow(0.2, max(0, s-2)/20.5) }, 104, 0, 122},
	} {
		for seed := range uint64(20) {
			r, found := NewCurve(Level(noisy(seed, from(100, c.cost))), 60).RiseAt(c.at, aQuarter)
			if !found || max(r.First-100, 100-r.First) > c.slack || r.Last != c.last || r.Base < 950 || r.Base > 1030 {
				t.Errorf("%s, seed %d: got %+v, %t", name, seed, r, found)
			}
		}
	}
}

func TestASlightStirDoesNotMoveASharpEdge(t *testing.T) {
	for _, head := range [][]float64{{60, 60, 2400, 2400, 8000, 17000}, {70, 70, 1300, 5500, 6000, 6000}, {0, 60, 1500, 3000, 9000, 12000}} {
		for at := 102; at < 106; at++ {
			cost := from(98, func(since float64) float64 { return head[min(int(since), len(head)-1)] })
			if r, found := NewCurve(Level(noisy(1, cost)), 60).RiseAt(at, aQuarter); !found || r.First != 100 {
				t.Errorf("%v from frame %d: got %+v, %t", head, at, r, found)
			}
		}
	}
}

func TestARampSeldomBeginsInTheGamesOwnWandering(t *testing.T) {
	ramp := from(100, func(s float64) float64 { return 40*(s+1) + 1.5*s*s })
	early := 0
	for seed := range uint64(20) {
		values := noisy(seed, func(frame int) float64 {
			return ramp(frame) + 60*float64(min(1, frame/55)) + 25*math.Sin(float64(frame-95)/3)
		})
		r, found := NewCurve(Level(values), 60).RiseAt(135, aQuarter)
		if !found || r.First > 105 {
			t.Errorf("seed %d: got %+v, %t", seed, r, found)
		}
		if r.First < 100 {
			early++
		}
	}
	if early > 2 {
		t.Errorf("%d of 20 begin before their cause", early)
	}
}

func TestARiseIsMeasuredAgainstThePlayJustBefore(t *testing.T) {
	levels := func(frame int) float64 { return []float64{3000, 3000, 0, 3500, 3500, 3500}[frame/50] }
	if r, found := NewCurve(Level(noisy(1, levels)), 60).RiseAt(200, aQuarter); !found || r.First != 150 || r.CalmFrom < 100 || r.Base > 1030 {
		t.Errorf("got %+v, %t", r, found)
	}
	if r, found := NewCurve(Level(noisy(1, levels)), 60).RiseAt(90, aQuarter); found {
		t.Errorf("flat play has the rise %+v", r)
	}
}

func TestAnOpeningIsMeasuredAgainstThePlayAfter(t *testing.T) {
	for last, want := range map[int]bool{20: true, 100: true, 200: false} {
		c := NewCurve(Level(noisy(1, func(frame int) float64 { return 2000 - from(last+1, func(float64) float64 { return 2000 })(frame) })), 60)
		if r, found := c.Opening(7, aQuarter); found != want || found && (r.First != 0 || r.Last != last) {
			t.Errorf("heavy until frame %d: got %+v, %t", last, r, found)
		}
	}
}

func TestPeriods(t *testing.T) {
	at := func(frames ...int) func(int) float64 {
		return func(frame int) float64 { return 800 * float64(min(1, slices.Index(frames, frame)+1)) }
	}
	for name, c := range map[string]struct {
		more                 func(int) float64
		start, period, first int
	}{
		"all through":            {at(10, 110, 210), 110, 100, 10},
		"not on frame 0":         {at(90, 180, 270), 270, 90, 90},
		"for a while":            {at(100, 110, 120, 130, 140), 120, 10, 100},
		"three by chance":        {at(100, 110, 120), 110, 0, 0},
		"two":                    {at(100, 200), 100, 0, 0},
		"one is hidden":          {at(20, 60, 100, 180, 220, 260), 220, 40, 20},
		"beside another":         {at(5, 55, 70, 105, 140, 155, 205, 210, 255, 280), 140, 70, 70},
		"growing":                {func(f int) float64 { return float64(1-min(1, f%30)) * float64(400+5*f) }, 270, 30, 0},
		"every fourth is taller": {func(f int) float64 { return 800 * float64(2-min(1, f%30)-min(1, f%120)) }, 30, 30, 30},
		"those taller ones":      {func(f int) float64 { return 800 * float64(2-min(1, f%30)-min(1, f%120)) }, 120, 120, 0},
		"three among many":       {at(10, 17, 45, 61, 98, 110, 133, 139, 170, 188, 210, 247, 259, 291), 110, 0, 0},
		"a giant on the way":     {func(f int) float64 { return at(30, 90, 150, 210, 270)(f) + 20*at(150)(f) }, 150, 0, 0},
	} {
		var period, first int
		if r := NewPeaks(noisy(1, c.more)).Recurring(c.start, 1, 100); r != nil {
			period, first = r.Period, r.Starts[0]
		}
		if period != c.period || first != c.first {
			t.Errorf("%s: got period %d from %d", name, period, first)
		}
	}
}
