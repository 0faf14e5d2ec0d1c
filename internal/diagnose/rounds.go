package diagnose

import (
	"context"
	"time"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause"
)

// This file decides for how long each tick is looped, and under which profiler.

const (
	// loopCap bounds the looping for one incident, its ordinary tick included.
	loopCap = 3300 * time.Millisecond
	// shortestRound is several times what it costs to start a profile, and to read it.
	shortestRound = 100 * time.Millisecond
	// wallGlance is a wall profile that only has to show whether a tick waits much.
	wallGlance = 5 * wallPeriod
	// Fewer than leastIterations may all be unlike the rest, however many samples they give.
	leastIterations = 5

	// An ordinary tick is sampled until its time is known to one part in wholePrecision. That
	// takes 200 samples, which show what it runs. A tick of next to nothing need only be known
	// to one part in slightPrecision of the excess.
	wholePrecision, slightPrecision = 14, 500
	// The steps that are taken off the heavy ones must be known to one part in usualPrecision
	// of the excess.
	usualPrecision = 20
	// An ordinary tick hardly waits, so its wall profile is shorter by this factor.
	ordinaryWallDivisor = 4
)

// loopOrdinary gives a case the loop of its ordinary tick. Going back to that tick takes a
// new process, so it is looped for as long as any later round will need.
func (p *profiler) loopOrdinary(ctx context.Context, c *profiledCase) error {
	if !c.HasOrdinaryTick() {
		return nil
	}
	l := p.ordinary
	if l == nil || l.tick != c.Ordinary || l.confirm != c.slow.confirm {
		l = &looped{tick: c.Ordinary, confirm: c.slow.confirm}
	}
	least := p.round / 4
	if err := p.loopUpTo(ctx, l, superpause.CPU, least); err != nil {
		return err
	}
	if total := time.Duration(min(float64(l.cpuTime)*c.samplesWanted(l), float64(2*p.round))); total > l.cpuTime {
		if err := p.loopUpTo(ctx, l, superpause.CPU, total); err != nil {
			return err
		}
	}
	if err := p.loopUpTo(ctx, l, superpause.Wall, max(min(wallGlance, p.round/2), l.cpuTime/ordinaryWallDivisor)); err != nil {
		return err
	}
	p.ordinary = l
	p.compareWith(c, l)
	return nil
}

// samplesWanted is how many times its present samples the loop of an ordinary tick needs.
func (c *profiledCase) samplesWanted(ordinary *looped) float64 {
	excess, whole := float64(max(1, c.Excess)), blame(only(ordinary.cpu, inStep), nil).Totals
	if whole.Excess == 0 { // with no sample, all of the tick is in doubt
		whole.Error = float64(ordinary.better())
	}
	usualError := whole.Error
	if len(c.Heavy) > 0 && len(c.Usual) > 0 {
		usualError = blame(only(ordinary.cpu, c.in(c.Usual)), nil).Totals.Error * float64(len(c.Heavy)) / float64(len(c.Usual))
	}
	// An error falls with the root of the number of samples.
	over := max(whole.Error/max(whole.Excess/wholePrecision, excess/slightPrecision), usualError/(excess/usualPrecision))
	return over * over
}

// firstRounds loops the slow tick for long enough to tell what to do with it. For a heavy
// step that is half a round, and a glance at the wall clock.
func (p *profiler) firstRounds(ctx context.Context, c *profiledCase) error {
	cpuTime, wallTime := p.round/2, min(wallGlance, p.round)
	switch {
	// A collection or a busy machine comes and goes, which the number of samples says nothing of.
	case c.Suspect || c.Cause == result.CauseGC || p.isLongCollection(c) || len(c.Heavy) == 0 && c.Cause == result.CauseUnknown:
		cpuTime, wallTime = p.round, p.round
	case len(c.Heavy) == 0 || p.unconfirmed: // the profiles themselves are what is wanted
		wallTime = p.round / 2
	}
	if p.JIT { // which must have time to optimize the slow tick
		cpuTime = p.round
	}
	if err := p.loop(ctx, c.slow, superpause.CPU, cpuTime); err != nil {
		return err
	}
	if c.unsampled() {
		wallTime = p.round
	}
	return p.loop(ctx, c.slow, superpause.Wall, wallTime)
}

// untilFirm loops on until more samples would not change the answer, or time is up.
func (p *profiler) untilFirm(ctx context.Context, c *profiledCase, live bool) error {
	var leader string
	var led time.Duration // for so much looping
	for {
		f := c.weigh(c.slow.cpu, c.slow.wall)
		kind, causeKnown := p.nextProfiler(c, f)
		if causeKnown && f.cause == result.CauseGC && len(c.Heavy) > 0 && (p.JIT || c.forcedCollection().Function != "") {
			c.Evidence += "; most of the excess is garbage collection"
			return p.allocationSites(ctx, c)
		}
		if f.Function != leader {
			leader, led = f.Function, 0
		}
		// Rounds grow, so that an answer that takes long is not tested too often.
		sofar := c.slow.timeUnder(kind)
		next, long := max(shortestRound, min(sofar/4, p.round)), sofar >= 2*p.round
		// Functions that are about tied never settle, so leading for a whole round will do.
		firm := causeKnown && f.Firm && (long && led >= p.round || c.settled(f))
		hopeless := c.unsampled() && f.cause != result.CauseBlocked
		if live || firm || hopeless || causeKnown && c.slow.elapsed+c.ordinary.elapsed+next > loopCap {
			c.conclude(f)
			return nil
		}
		if err := p.loop(ctx, c.slow, kind, next); err != nil {
			return err
		}
		led += next
	}
}

// nextProfiler picks the profiler that would tell most. Until the cause is known, which
// takes a round of each at most, that is the one that has had less time.
func (p *profiler) nextProfiler(c *profiledCase, f finding) (_ superpause.Kind, causeKnown bool) {
	// A collection may be one that the game asks for, and work on its own threads is waited
	// for somewhere. Only the wall profile shows either.
	inDoubt := !f.clear || f.cause != result.CauseBlocked && f.collecting >= mentionShare || f.delegated && !f.waits.Firm
	switch l := c.slow; {
	case inDoubt && l.wallTime < p.round && l.wallTime <= l.cpuTime:
		return superpause.Wall, false
	case inDoubt && l.cpuTime < p.round:
		return superpause.CPU, false
	case f.cause == result.CauseBlocked:
		return superpause.Wall, true
	}
	return superpause.CPU, true
}

// settled reports whether a finding's function and chain would stay as they are. On a busy
// machine the samples must also say how long the tick takes, so it never is.
func (c *profiledCase) settled(f finding) bool {
	return !c.Suspect && f.slow.Iterations >= leastIterations && superpause.Settled(f.slow, f.usual)
}
