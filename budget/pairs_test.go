package budget

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/result"
)

const ms = 1e6

// machine has all that makes real ones hard: a drift that neighbouring ticks
// share, a speed for each process, and stalls.
type machine struct {
	random  *rand.Rand
	process float64 // the deviation of a process's speed
	stalls  float64 // their share of ticks
	// stretches are played when they may be, with other costs if afterShortcut is set.
	stretches     bool
	afterShortcut func(side, tick int) float64
}

func (m machine) pair(cost func(side, tick int) float64) (pair [2][]PairedTick) {
	speed := [2]float64{math.Exp(m.process * m.random.NormFloat64()), math.Exp(m.process * m.random.NormFloat64())}
	var drift float64
	for tick := range 120 {
		drift = 0.98*drift + 0.03*m.random.NormFloat64()
		for side := range pair {
			time := cost(side, tick) * speed[side] * math.Exp(drift+0.01*m.random.NormFloat64())
			if m.random.Float64() < m.stalls {
				time += 4 * ms * m.random.ExpFloat64()
			}
			pair[side] = append(pair[side], PairedTick{Times: []int64{int64(time)}})
		}
	}
	return pair
}

// trials counts the verdicts of comparisons that stop as soon as they can.
func trials(n int, m machine, sameWork bool, cost func(side, tick int) float64) (verdicts map[result.Verdict]int, last result.Comparison) {
	m.random, verdicts = rand.New(rand.NewPCG(1, 2)), map[result.Verdict]int{}
	for range n {
		c := NewPairs([]string{"tick"}, 0.03)
		for range 24 {
			pair := m.pair(cost)
			if from := 30 * (len(c.stretches) % 4); m.stretches && !c.NeedsWholeMatch() {
				if m.afterShortcut != nil {
					pair = m.pair(m.afterShortcut)
				}
				c.AddStretch(from, pair[baseSide][from:from+30], pair[headSide][from:from+30])
			} else {
				c.Add(pair[baseSide], pair[headSide])
			}
			last = c.Judge(sameWork)
			if last.Verdict != result.Inconclusive {
				break
			}
		}
		verdicts[last.Verdict]++
	}
	return verdicts, last
}

func slower(by float64) func(side, tick int) float64 {
	return func(side, _ int) float64 { return 2 * ms * (1 + by*float64(side)) }
}

var noisy = machine{process: 0.007, stalls: 0.1}

func TestEqualBuildsPass(t *testing.T) {
	if v, _ := trials(100, noisy, true, slower(0)); v[result.Fail] > 0 || v[result.Pass] < 98 {
		t.Errorf("verdicts %v", v)
	}
}

func TestFivePercentIsCaught(t *testing.T) {
	v, last := trials(100, noisy, true, slower(0.05))
	if v[result.Fail] < 95 || v[result.Pass] > 0 || last.Low > 0.05 || last.High < 0.05 {
		t.Errorf("verdicts %v, the last %+v", v, last)
	}
}

// The worst case for early stopping: the truth sits on the threshold, so any
// verdict at all is an interval that missed it.
func TestStoppingEarlyKeepsTheRisk(t *testing.T) {
	if v, _ := trials(100, noisy, true, slower(0.03)); float64(v[result.Fail]+v[result.Pass]) > 100*risk*1.5 {
		t.Errorf("verdicts %v", v)
	}
}

func TestASlowStretchOfTheMatchIsCaught(t *testing.T) {
	v, _ := trials(20, machine{process: 0.003}, true, func(side, tick int) float64 {
		if side == headSide && tick >= 84 {
			return 2.4 * ms
		}
		return 2 * ms
	})
	if v[result.Fail] != 20 {
		t.Errorf("verdicts %v", v)
	}
}

func TestACostInEveryFifthTickIsCaught(t *testing.T) {
	v, last := trials(20, machine{process: 0.003, stalls: 0.03}, true, func(side, tick int) float64 {
		if side == headSide && tick%5 == 0 {
			return 250_000
		}
		return 100_000
	})
	if v[result.Fail] != 20 || last.Change < 0.2 || last.Change > 0.35 {
		t.Errorf("verdicts %v, the last %+v", v, last)
	}
}

func spikeAt(base, head int) func(side, tick int) float64 {
	return func(side, tick int) float64 {
		if at := [2]int{base, head}[side]; at <= tick && tick < at+3 {
			return 6 * ms
		}
		return 2 * ms
	}
}

func TestSpikes(t *testing.T) {
	v, last := trials(30, noisy, true, spikeAt(-9, 50))
	if v[result.Fail] != 30 || !slices.Equal(last.Spikes[0].Ticks, []int{50, 51, 52}) {
		t.Errorf("a new spike: verdicts %v, the last %+v", v, last)
	}
	if v, _ := trials(30, noisy, true, spikeAt(50, 50)); v[result.Pass] != 30 {
		t.Errorf("an old spike: verdicts %v", v)
	}
	if v, _ := trials(30, noisy, false, spikeAt(20, 50)); v[result.Pass] != 30 {
		t.Errorf("a spike that moved with the match: verdicts %v", v)
	}
}

func TestATinyTickCannotFail(t *testing.T) {
	if v, _ := trials(5, machine{}, true, func(side, _ int) float64 { return 2000 + 1000*float64(side) }); v[result.Pass] != 5 {
		t.Errorf("verdicts %v", v)
	}
}

func TestStretchesGiveTheVerdictOfTheWholeMatch(t *testing.T) {
	within := func(from, to int, by float64) func(side, tick int) float64 {
		return func(side, tick int) float64 {
			if from <= tick && tick < to {
				return slower(by)(side, tick)
			}
			return 2 * ms
		}
	}
	for name, c := range map[string]struct {
		cost, afterShortcut func(side, tick int) float64
		want                result.Verdict
		change              float64
	}{
		"equal builds":                  {slower(0), nil, result.Pass, 0},
		"slower throughout":             {slower(0.06), nil, result.Fail, 0.06},
		"much slower in one stretch":    {within(90, 120, 0.22), nil, result.Fail, 0.055},
		"a little slower in one":        {within(0, 30, 0.04), nil, result.Pass, 0.01},
		"slower as rollbacks add up":    {slower(0.08), slower(0), result.Fail, 0.08},
		"slower only after a shortcut":  {slower(0), slower(0.08), result.Pass, 0},
		"a spike of one tick, in noise": {within(100, 101, 2), nil, result.Fail, 0},
	} {
		m := noisy
		m.stalls, m.stretches, m.afterShortcut = 0.03, true, c.afterShortcut
		v, last := trials(20, m, true, c.cost)
		if v[c.want] < 19 || v[c.want]+v[result.Inconclusive] < 20 || c.afterShortcut == nil && math.Abs(last.Change-c.change) > 0.015 {
			t.Errorf("%s: verdicts %v, the last %+v", name, v, last)
		}
	}
}

func TestTheIntervalHoldsAtEveryLook(t *testing.T) {
	const runs = 600
	random, missed := rand.New(rand.NewPCG(3, 4)), 0
	for range runs {
		var estimates []estimate
		for range 60 {
			estimates = append(estimates, estimate{times: [2]float64{ms, ms}, logRatio: 0.02 * random.NormFloat64()})
			if c := changeOf("tick", estimates); c.Low > 0 || c.High < 0 {
				missed++
				break
			}
		}
	}
	if missed > runs*risk || missed < runs*risk/3 {
		t.Errorf("%d of %d runs had an interval that missed", missed, runs)
	}
}
