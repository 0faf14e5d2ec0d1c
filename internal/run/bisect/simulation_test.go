package bisect

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rbbench/rbbench/result"
)

// change is what a simulated commit does to the game, for good.
type change struct {
	cost    float64 // as a fraction of the tick
	spike   int     // a tick that it makes slow, and by how much, if not 0
	breaks  bool    // the budget
	unbuilt bool    // this commit alone does not build
}

// world is a repository and a lab, with no git and no processes.
type world struct {
	commits map[string]Commit
	changes map[string]change
	chance  *rand.Rand
	// noise is the standard deviation of a pair's ratio, and layout that of a
	// build's own speed.
	noise, layout float64
	speeds        map[string]float64
	// lie is how many questions are answered before one says that the builds are alike; -1 for never.
	lie   int
	asked []Question
}

const (
	pairTime   = time.Second
	testBudget = "tick.max"
)

func name(i int) string { return fmt.Sprint("c", i) }

// newWorld has the commits c0 to cN in a line.
func newWorld(seed uint64, last int, changes map[string]change) *world {
	w := &world{commits: map[string]Commit{}, changes: changes, chance: rand.New(rand.NewPCG(seed, 1)), noise: 0.002, speeds: map[string]float64{}, lie: -1}
	w.add(name(0))
	for i := 1; i <= last; i++ {
		w.add(name(i), name(i-1))
	}
	return w
}

func (w *world) add(hash string, parents ...string) {
	w.commits[hash] = Commit{Hash: hash, Parents: parents}
}

// ancestors begins with the commit itself, and has nearer ones first.
func (w *world) ancestors(hash string) []string {
	list := []string{hash}
	for i := 0; i < len(list); i++ {
		for _, parent := range w.commits[list[i]].Parents {
			if !slices.Contains(list, parent) {
				list = append(list, parent)
			}
		}
	}
	return list
}

func (w *world) Line(ctx context.Context, from, to string) ([]Commit, error) {
	if from == to {
		return []Commit{w.commits[to]}, nil
	}
	for _, parent := range w.commits[to].Parents {
		if line, _ := w.Line(ctx, from, parent); line != nil {
			return append(line, w.commits[to]), nil
		}
	}
	return nil, nil
}

func (w *world) Fork(_ context.Context, a, b string) (string, error) {
	ofA, ofB := w.ancestors(a), w.ancestors(b)
	return ofB[slices.IndexFunc(ofB, func(hash string) bool { return slices.Contains(ofA, hash) })], nil
}

// game is the sum of a commit's history.
func (w *world) game(hash string) (loss float64, spikes []int, broken bool) {
	if _, built := w.speeds[hash]; !built {
		w.speeds[hash] = w.layout * w.chance.NormFloat64()
	}
	for _, ancestor := range w.ancestors(hash) {
		c := w.changes[ancestor]
		loss, broken = loss+lossOf(c.cost), broken || c.breaks
		if c.spike != 0 {
			spikes = append(spikes, c.spike)
		}
	}
	return loss + w.speeds[hash], spikes, broken
}

func (w *world) answer(_ context.Context, q Question) (a Answer, _ error) {
	lying := len(w.asked) == w.lie
	w.asked = append(w.asked, q)
	for _, hash := range []string{q.Base, q.Head} {
		if w.changes[hash].unbuilt {
			return Answer{Skip: &Skip{Commit: hash, Cause: NoBuild}}, nil
		}
	}
	if _, _, broken := w.game(q.Head); q.Kind == Judge || q.Budget != "" {
		a.Checks = []result.Check{{Name: testBudget, Verdict: result.Pass}}
		if broken && !lying {
			a.Checks[0].Verdict = result.Fail
		}
	}
	if q.Kind != Judge {
		if lying {
			q.Head = q.Base
		}
		a.Comparison = w.compare(q)
	}
	return a, nil
}

// compare adds noisy pairs until the interval clears the threshold, as the gate does.
func (w *world) compare(q Question) *result.Comparison {
	const leastPairs, mostPairs, errors = 4, 200, 3.5
	base, old, _ := w.game(q.Base)
	head, spikes, _ := w.game(q.Head)
	c := &result.Comparison{Verdict: result.Inconclusive, Reason: "simulated", Threshold: q.Threshold, Base: q.Base, SameWork: true}
	for _, tick := range spikes {
		if !slices.Contains(old, tick) {
			c.Spikes = append(c.Spikes, result.Spike{Tick: tick, Ticks: []int{tick}, Head: int64(tick)})
		}
	}
	slices.SortFunc(c.Spikes, func(a, b result.Spike) int { return b.Tick - a.Tick })
	for sum := 0.0; c.Verdict == result.Inconclusive && len(c.Pairs) < mostPairs && (q.MaxTime == 0 || c.Elapsed < int64(q.MaxTime)); {
		sum, c.Pairs, c.Elapsed = sum+head-base+w.noise*w.chance.NormFloat64(), append(c.Pairs, result.Pair{}), c.Elapsed+int64(pairTime)
		n := float64(len(c.Pairs))
		margin := errors * w.noise / math.Sqrt(n)
		c.Change, c.Low, c.High = changeOf(sum/n), changeOf(sum/n-margin), changeOf(sum/n+margin)
		switch {
		case n < leastPairs:
		case c.Low > q.Threshold || len(c.Spikes) > 0:
			c.Verdict = result.Fail
		case c.High <= q.Threshold:
			c.Verdict = result.Pass
		}
	}
	return c
}

// search looks from c0 to a commit, at the default threshold.
func (w *world) search(ctx context.Context, bad string, probe prober, scenarios ...scenario) (*Bisection, error) {
	line, _ := w.Line(ctx, name(0), bad)
	if len(scenarios) == 0 {
		scenarios = []scenario{{threshold: 0.03, budgeted: true}}
	}
	s := search{Bisection: &Bisection{Good: line[0], Bad: w.commits[bad]}, history: w, probe: probe, log: io.Discard}
	return s.Bisection, s.run(ctx, line, scenarios)
}
