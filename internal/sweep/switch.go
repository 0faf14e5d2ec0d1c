package sweep

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// mostStretches is how many pieces a round is cut into. Neighbouring ticks
	// are correlated, so a piece is one piece of evidence, however long.
	mostStretches = 10
	// Two processes of one game differ by about this share, or by this many
	// nanoseconds a tick, and two rounds are too few to be sure of seeing it.
	leastNoise     = 0.03
	leastNoiseTime = 2_000
	// sweepRisk is the chance that the stretches mislead about any value.
	sweepRisk = 0.05
)

// ofSwitch reports whether the key is a parameter with choices.
func (s *Sweep) ofSwitch() bool {
	name, isParameter := strings.CutPrefix(s.key, "set.")
	return isParameter && slices.ContainsFunc(s.variants[0].job.Settings.Workload.Params, func(p game.Param) bool {
		return strings.EqualFold(p.Name, name) && len(p.Choices) > 0
	})
}

// compareWithFirst sets each variant against the first, where both finished the
// same ticks.
func compareWithFirst(variants []*variant, summaries []result.Variant) {
	finished := func(v *variant) bool {
		return v.Crash == nil && v.Rounds >= fullRounds && len(v.best) == len(variants[0].best)
	}
	for i := 1; i < len(variants); i++ {
		if finished(variants[0]) && finished(variants[i]) {
			summaries[i].AgainstFirst = difference(&summaries[0], &summaries[i], variants[0].times, variants[i].times, sweepRisk/float64(len(variants)-1))
		}
	}
}

// roundTimes has each tick's time in each full round.
type roundTimes [fullRounds][]int64

// typical is the statistic by which ticks are compared. On a network the median
// tick seldom rolls back.
func typical(v *result.Variant, s result.Stats) (ns int64, statistic string) {
	if v.Settings.Net != "" {
		return max(s.Mean, 1), "mean"
	}
	return max(s.P50, 1), "p50"
}

// difference weighs the change between two variants against two independent
// kinds of noise: the scatter of stretches that ran in turn, and the gap between
// the rounds' fresh processes.
func difference(first, v *result.Variant, firstTimes, times roundTimes, risk float64) *result.Difference {
	logRatio := func(from, to result.Stats) float64 {
		a, _ := typical(first, from)
		b, _ := typical(first, to)
		return math.Log(float64(b) / float64(a))
	}
	var ratios, rounds []float64
	for round := range times {
		ticks := len(times[round])
		n := min(max(ticks/sweepBlock, 1), mostStretches)
		for i := range n {
			stretch := func(all []int64) result.Stats { return result.Summarize(all[i*ticks/n : (i+1)*ticks/n]) }
			ratios = append(ratios, logRatio(stretch(firstTimes[round]), stretch(times[round])))
		}
		rounds = append(rounds, stat.Mean(ratios[len(ratios)-n:], nil))
	}
	from, statistic := typical(first, first.Tick)
	to, _ := typical(first, v.Tick)
	paired, deviation := stat.MeanStdDev(ratios, nil)
	n := float64(len(ratios))
	scatter := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(1-risk/2) * deviation / math.Sqrt(n)
	processes := max(slices.Max(rounds)-slices.Min(rounds), leastNoise, math.Log1p(leastNoiseTime/float64(min(from, to))))
	noise := math.Hypot(scatter, processes)

	// The change is that of the table's figures, and the stretches must bear it out.
	const finite = 30 // the largest logarithm of a ratio that is stored
	change := logRatio(first.Tick, v.Tick)
	low, high := min(change, paired)-noise, min(max(change, paired)+noise, finite)
	return &result.Difference{
		Statistic: statistic, Time: to - from, Change: math.Expm1(change), Low: math.Expm1(low), High: math.Expm1(high),
		WithinNoise: low <= 0 && high >= 0, SameChecksum: v.FinalChecksum == first.FinalChecksum,
	}
}

// switchAnswer says what each value buys against the first. It is empty unless
// all were compared with it.
func switchAnswer(s *result.Sweep, name string) string {
	first, others := &s.Variants[0], s.Variants[1:]
	if len(others) == 0 || slices.ContainsFunc(others, func(v result.Variant) bool { return v.AgainstFirst == nil }) {
		return ""
	}
	var clauses, alike, parted []string
	for _, v := range others {
		switch d := v.AgainstFirst; {
		case d.WithinNoise:
			alike = append(alike, v.Value)
		case d.Time < 0:
			clauses = append(clauses, fmt.Sprintf("%s saves %s (%.1f%%)", v.Value, wording.Duration(-d.Time), -100*d.Change))
		default:
			clauses = append(clauses, fmt.Sprintf("%s costs %s more (%.1f%%)", v.Value, wording.Duration(d.Time), 100*d.Change))
		}
		if !v.AgainstFirst.SameChecksum {
			parted = append(parted, v.Value)
		}
	}
	if len(alike) > 0 {
		clauses = append(clauses, "the difference at "+strings.Join(alike, ", ")+" is within the noise")
	}
	checksums := "the final checksums are equal"
	if len(parted) > 0 {
		checksums = "the final checksum differs at " + strings.Join(parted, ", ") + ", so the gameplay is not the same"
	}
	ns, statistic := typical(first, first.Tick)
	return fmt.Sprintf("against %s %s (%s tick %s), %s; %s",
		name, first.Value, strings.Replace(statistic, "p50", "median", 1), wording.Duration(ns), strings.Join(clauses, ", "), checksums)
}
