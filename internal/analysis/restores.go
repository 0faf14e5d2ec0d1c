package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/wording"
)

const (
	// A cost that follows every restore is blamed if it is mostShare of the tick,
	// or someShare and the tick would fit without it. Less is just a cold cache.
	mostShare, someShare = 0.5, 0.2
	// A place in the tick is heavy if it is in placeShare of the ticks that have it,
	// from its first such tick to its last, and in leastPlaced of them.
	placeShare, leastPlaced = 0.5, 6
	// The pass after a restore is a spike only at restoreSpike times the usual cost.
	restoreSpike = 2.5
)

// place is where a step is in a tick that restores: its index, or newestSave.
type place int

const newestSave place = -1

// placeOf is false for a step that has no place, or whose place is a track.
func (f *Finder) placeOf(tick int, s Step) (place, bool) {
	steps := f.steps.of(tick)
	if s.Phase == timing.Save && steps[max(0, s.Index-1)].phase() == timing.Render {
		return newestSave, true
	}
	_, hasTrack := surchargeOf(s)
	return place(s.Index), steps[0].phase() == timing.Restore && !hasTrack && (s.Phase == timing.Resimulate || s.Phase == timing.Save)
}

// heavyPlaces finds the places that are heavy whichever frame is in them. A cache
// may take several passes to fill after a restore, and a save may copy only what
// has changed, which after a restore is everything.
func (f *Finder) heavyPlaces(ticks []int) map[place]bool {
	heavyAt := map[place][]int{}
	for _, tick := range ticks {
		for _, h := range f.heavyIn(tick) {
			if at, has := f.placeOf(tick, h.Step); has && h.SeldomHeavy() {
				heavyAt[at] = append(heavyAt[at], tick)
			}
		}
	}
	places := map[place]bool{}
	for at, heavy := range heavyAt {
		all := 0
		for tick := heavy[0]; len(heavy) >= leastPlaced && tick <= heavy[len(heavy)-1]; tick++ {
			for step := range f.steps.All(tick) {
				if p, has := f.placeOf(tick, step); has && p == at {
					all++
				}
			}
			if int(placeShare*float64(all)) > len(heavy) {
				break // it is too seldom heavy, whatever the other ticks hold
			}
		}
		if len(heavy) >= max(leastPlaced, int(placeShare*float64(all))) {
			places[at] = true
		}
	}
	return places
}

// inHeavyPlace reports whether a step is heavy for where it is, and not for its frame.
func (f *Finder) inHeavyPlace(h heavyStep) bool {
	at, has := f.placeOf(h.tick, h.Step)
	// The first ticks all restore snapshot 0, so there a frame stays in its place, and
	// the rendered pass can be in any.
	if 0 < h.tick && h.tick <= f.res.Settings.Rollback && !h.AfterRestore {
		return f.places[at]
	}
	return has && f.places[at] && !h.Repeats()
}

// afterRestoreSteps returns the steps of a tick that its restore makes slower.
func (f *Finder) afterRestoreSteps(tick int) []heavyStep {
	heavy := slices.DeleteFunc(f.heavyIn(tick), func(h heavyStep) bool {
		at, _ := f.placeOf(tick, h.Step)
		return !f.inHeavyPlace(h) || at == newestSave
	})
	for step := range f.steps.All(tick) {
		if extra := f.costs.level[afterRestoreTrack][step.origin()]; step.AfterRestore && extra > 0 {
			heavy = slices.Insert(heavy, 0, heavyStep{Step: step, tick: tick, excess: extra})
		} else if f.res.Settings.Net != "" && len(f.places) == 0 && f.res.Series[tick].Depth > 0 && f.spillsOver(tick, step) {
			// A network can have too few rollbacks to show a heavy place.
			heavy = append(heavy, heavyStep{Step: step, tick: tick, excess: step.Time - f.costs.level[passTrack][max(0, step.Frame-step.Index)]})
		}
	}
	return heavy
}

func (f *Finder) afterRestoreCost(tick int) int64 { return excessOf(f.afterRestoreSteps(tick)) }

// slowAfterRestore reports whether a tick with no spike is slow for what follows
// its restore. It fits without that if it then takes under limit.
func (f *Finder) slowAfterRestore(tick int, limit int64) bool {
	heavy, extra := f.heavyIn(tick), f.afterRestoreCost(tick)
	usual := f.usualTime(tick) + excessOf(take(&heavy, f.inHeavyPlace))
	return extra > 0 && (extra >= share(usual, mostShare) || extra >= share(usual, someShare) && usual-extra < limit)
}

// takeRestores takes, out of ticks with no spike, those that are slow for what
// follows their restore.
func (f *Finder) takeRestores(level *[]int) []int {
	restores := take(level, func(tick int) bool { return f.slowAfterRestore(tick, share(f.budget, onBudget)) })
	if len(restores) > 0 && len(f.places) > 0 {
		// Noise hides a heavy place in some ticks, which are not slow without it.
		restores = append(restores, take(level, func(tick int) bool { return f.usualTime(tick) < share(f.budget, onBudget) })...)
	}
	if len(restores) > len(*level) {
		// That a few ticks would only just fit does not put the game on its budget.
		restores = append(restores, take(level, func(tick int) bool { return f.slowAfterRestore(tick, f.budget) })...)
	}
	return restores
}

// afterRestore makes a case of ticks that are slow in what follows their restore. It
// is nil if none of them is.
func (f *Finder) afterRestore(ticks []int) *Case {
	restoring := slices.DeleteFunc(slices.Clone(ticks), func(tick int) bool { return f.afterRestoreCost(tick) <= 0 })
	if len(restoring) == 0 {
		return nil
	}
	if later := slices.DeleteFunc(slices.Clone(restoring), func(tick int) bool { return tick <= 2*f.res.Settings.Rollback }); len(later) > 0 && len(f.places) > 0 {
		restoring = later // the first frames were seldom in any other place
	}
	// The deepest have the most passes to compare with.
	depth := f.res.Series[slices.MaxFunc(restoring, func(a, b int) int { return cmp.Compare(f.res.Series[a].Depth, f.res.Series[b].Depth) })].Depth
	c := wholeTick(f.typical(take(&restoring, func(tick int) bool { return f.res.Series[tick].Depth == depth })))
	all := f.afterRestoreSteps(c.Tick)
	peak := slices.MaxFunc(all, byExcess)
	heavy := take(&all, func(h heavyStep) bool { return sameKind(h.Phase, peak.Phase) })
	for _, h := range heavy {
		c.Heavy = append(c.Heavy, h.Step)
	}
	c.Ticks, c.AfterRestore, c.Excess, c.Phase = ticks, true, excessOf(heavy), peak.Phase.Name()
	c.passCount, c.Ordinary = passCount{len(ticks), len(ticks)}, c.Tick
	c.Usual = f.steps.where(c.Tick, func(s Step) bool { return sameKind(s.Phase, peak.Phase) && !slices.Contains(c.Heavy, s) })
	if plain := slices.DeleteFunc(slices.Clone(c.Usual), func(s Step) bool { return s.Phase == timing.Render }); len(plain) > 0 {
		c.Usual = plain
	}
	usual, step := f.costs.level[trackOf(peak.Step)][peak.origin()], "pass"
	if peak.Phase == timing.Save {
		step = "save"
	}
	c.Evidence = fmt.Sprintf("a %s takes %s when it follows a restore, whichever frame it is of, and otherwise %s",
		step, wording.Duration(usual+peak.excess), wording.Duration(usual))
	return c
}

// gatherRestores makes one case of the cost after restores. That varies with what
// the frame does, so a pass where it is somewhat more is no spike. After a shallow
// rollback, some of it can also fall in the new frames.
func (f *Finder) gatherRestores(cases []*Case, ticks []int) []*Case {
	restores := f.afterRestore(ticks)
	restores.Absorb(take(&cases, func(c *Case) bool {
		if c.Frame == nil || c.Repeats() && f.res.Settings.Net == "" || c.Excess >= share(restores.Excess, restoreSpike) {
			return false
		}
		// The run's first pass finds a cache as empty as a restore leaves it.
		if c.Tick == 0 && isPass(c.Heavy[0].Phase) && !c.Repeats() {
			return true
		}
		return c.Period == 0 && f.spillsOver(c.Tick, c.Heavy[0]) || c.Heavy[0].AfterRestore && !c.Repeats()
	})...)
	return append(cases, restores)
}

// spillsOver reports whether a pass and all those between it and the last restore
// are about as slow as the first of them. It looks no more than a window back.
func (f *Finder) spillsOver(tick int, step Step) bool {
	from := tick
	for from > max(0, tick-f.res.Settings.Rollback) && f.res.Series[from].Depth == 0 {
		from--
	}
	var passes []Step
	for t := from; t <= tick; t++ {
		passes = append(passes, f.steps.where(t, func(s Step) bool { return isPass(s.Phase) && (t < tick || s.Index <= step.Index) })...)
	}
	if !isPass(step.Phase) || !passes[0].AfterRestore {
		return false
	}
	// Several such passes in a row make a level, so the usual time is from before them.
	usual, extra := f.costs.level[passTrack][max(0, passes[0].Frame-1)], f.costs.level[afterRestoreTrack][passes[0].Frame]
	return extra > usual && !slices.ContainsFunc(passes, func(s Step) bool {
		return s.Time-usual < share(extra, heavyPassShare) || s.Time-usual > share(extra, restoreSpike)
	})
}
