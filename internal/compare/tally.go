package compare

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/wording"
)

const (
	// A pair whose threads waited for a core for over quietShare of the time is judged
	// by its calls' own times. Below that, enough ticks ran undisturbed.
	quietShare = 0.03
	// Costs of sharing within alikeSharing of each other differ by chance, so both sides
	// get their mean. A lock that costs less still shows in the steps that were shared.
	alikeSharing = 1.1
	// busyShare is the run-queue delay, as a share of the time, above which an
	// undecided comparison is put down to the machine.
	busyShare = 0.1
)

// tally is what the pairs have shown so far.
type tally struct {
	threshold float64
	workers   int // that can run at once
	quota     cgroup.Quota
	sides     [2]process.Info
	pairs     *budget.Pairs
	stretches stretches
	names     []string // of the quantities
	checksums [2]uint64
	// steps has each step's best time in the whole matches.
	steps         [2]*analysis.Steps
	total, waited int64
	throttled     int64
	sharing       [2]float64 // the latest analysis.SharingCost that was known
	estimated     int        // pairs that were put through the model of the scheduler
}

// matchTasks matches the two builds' tasks by name.
func (t *tally) matchTasks(sides [2]process.Info) {
	t.sides, t.names = sides, []string{budget.Tick, budget.Restore, budget.Save}
	for _, task := range slices.Concat(sides[head].Layout.Tasks, sides[base].Layout.Tasks) {
		if name := "task." + task.Name; !slices.Contains(t.names, name) {
			t.names = append(t.names, name)
		}
	}
	t.pairs = budget.NewPairs(t.names, t.threshold)
}

// add reads a pair's logs.
func (t *tally) add(p played) error {
	if t.pairs == nil {
		t.matchTasks(p.sides)
	}
	runs, err := t.digest(p)
	if err != nil {
		return err
	}
	ticks := [2][]budget.PairedTick{t.paired(runs[base], p.from), t.paired(runs[head], p.from)}
	if !p.isWhole() {
		t.pairs.AddStretch(p.from, ticks[base], ticks[head])
		return nil
	}
	t.pairs.Add(ticks[base], ticks[head])
	t.checksums = p.checksums
	var total time.Duration
	for _, tick := range runs[base].Series {
		total += time.Duration(tick.Total)
	}
	t.stretches.learn(p, total)
	for side, run := range runs {
		if t.steps[side] == nil {
			t.steps[side] = &run.Steps
		} else {
			t.steps[side] = t.steps[side].Folded(&run.Steps)
		}
	}
	return nil
}

// digest returns both sides' times as measured or, if the machine was busy, as they
// would have been with free cores.
func (t *tally) digest(p played) (runs [2]*analysis.Run, err error) {
	var total, waited int64
	err = inTurn(func(side int) (err error) {
		if runs[side], err = analysis.Digest(p.logs[side], p.sides[side].Layout); err != nil {
			return err
		}
		if got := len(runs[side].Series); got != p.to {
			return fmt.Errorf("it logged %d of %d ticks", got, p.to)
		}
		for _, tick := range runs[side].Series[p.from:] {
			total, waited = total+tick.Total, waited+tick.RunQueue
			t.throttled += tick.Throttled
		}
		return nil
	})
	t.total, t.waited = t.total+total, t.waited+waited
	if err != nil || !p.waits || float64(waited) <= quietShare*float64(total) {
		return runs, err
	}
	err = inTurn(func(side int) error {
		cost, err := analysis.SharingCost(p.logs[side], p.sides[side].Layout, t.workers)
		t.sharing[side] = cmp.Or(cost, t.sharing[side])
		return err
	})
	// Until tasks have been seen to run side by side, the model would hide a lock between them.
	sharing := t.sharing
	if err != nil || sharing[base] == 0 || sharing[head] == 0 {
		return runs, err
	}
	if max(sharing[base], sharing[head]) < alikeSharing*min(sharing[base], sharing[head]) {
		mean := (sharing[base] + sharing[head]) / 2
		sharing = [2]float64{mean, mean}
	}
	modelled := false
	err = inTurn(func(side int) error {
		u, err := analysis.DigestUndisturbed(p.logs[side], p.sides[side].Layout, t.workers, sharing[side])
		if err == nil {
			runs[side], modelled = u.Run, modelled || u.Modelled
		}
		return err
	})
	if modelled && t.workers > 1 {
		t.estimated++
	}
	return runs, err
}

// paired lists a run's ticks from one on, with their times by quantity.
func (t *tally) paired(run *analysis.Run, from int) []budget.PairedTick {
	ticks := make([]budget.PairedTick, len(run.Series)-from)
	for i, tick := range run.Series[from:] {
		ticks[i] = budget.PairedTick{Times: make([]int64, len(t.names)), RunQueue: tick.RunQueue, GC: tick.GC}
	}
	for _, column := range run.Times() {
		if quantity := slices.Index(t.names, column.Name); quantity >= 0 {
			for i, time := range column.Values[from:] {
				ticks[i].Times[quantity] = time
			}
		}
	}
	return ticks
}

// slowestStretch returns the stretch in which the head lost most, or the whole match
// if stretches cannot stand for it.
func (t *tally) slowestStretch() stretch {
	if t.stretches.count == 0 || t.pairs.NeedsWholeMatch() {
		return t.stretches.whole()
	}
	was, is, losses := t.steps[base].Floor(), t.steps[head].Floor(), make([]int64, t.stretches.count)
	for i := range losses {
		for from, to := t.stretches.bounds(i); from < to; from++ {
			losses[i] += is[from] - was[from]
		}
	}
	return t.stretches.at(slices.Index(losses, slices.Max(losses)))
}

// describeLoad ends the reason of an undecided comparison, if the game was throttled or
// the machine busy.
func (t *tally) describeLoad() string {
	if float64(t.throttled) > quietShare*float64(t.total) {
		return ", where " + wording.Throttled(t.quota.CPUs()) + ": " + wording.QuotaCure
	}
	if float64(t.waited) <= busyShare*float64(t.total) {
		return ""
	}
	load := fmt.Sprintf(" on a busy machine (run-queue delay %d%% of the time)", 100*t.waited/t.total)
	if t.sides[head].Waits && !t.sides[base].Waits {
		load += ": a base built with this release of rbbench would be compared more finely"
	}
	return load
}
