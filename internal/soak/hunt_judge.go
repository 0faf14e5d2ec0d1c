package soak

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/soak/search"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// searched is the style of a hunt's matches.
	searched = "searched"
	// A match is played at full depth for about fullPlay, and for leastTicks and a few windows at
	// least. What comes before that joins the lead-in.
	fullPlay   = 400 * time.Millisecond
	leastTicks = 30
	// A check plays its match in about checkPlays processes.
	checkPlays = 10
)

// matchOf goes on as a search's match ends for one more window, in which its last frames are rolled back.
func (h *Hunt) matchOf(found search.Match) match {
	m, played := h.usual, found.Inputs.Frames()
	m.style, m.frames = searched, max(played+m.depth+1, 2*m.depth+2)
	m.inputs = found.Inputs.AtRest(m.frames).StartingWith(found.Inputs.Bytes())
	for frame := played; frame < m.frames && played > 0; frame++ {
		copy(m.inputs.Frame(frame), m.inputs.Frame(played-1))
	}
	m.pace = found.Pace
	m.lastTicks = max(leastTicks+4*m.depth, found.Lately+2*m.depth+1, int(float64(fullPlay)/max(1, found.Pace*float64(m.depth+1))))
	return m
}

func (h *Hunt) hasSpareTime() bool { return float64(h.spent) < spareShare*float64(h.elapsed()) }

// checkIsDue leaves the search its first seconds, and the suspects their turn.
func (h *Hunt) checkIsDue() bool {
	const undisturbed = 5 * time.Second
	return float64(h.spent) < spareShare*float64(h.elapsed()-undisturbed)
}

// judgeSuspects goes on after the deadline only for what may decide the verdict, such as a hang
// that took until then to show.
func (h *Hunt) judgeSuspects(ctx context.Context, last bool) error {
	for ctx.Err() == nil && (time.Now().Before(h.deadline) || h.search.HasPending() && tally(h.res.Failures, true) == "") {
		suspect := h.search.NextSuspect(h.hasSpareTime() && !last, last)
		if suspect == nil {
			break
		}
		began, known := h.elapsed(), len(h.res.Failures)
		if err := h.judge(ctx, suspect); err != nil {
			return err
		}
		if len(h.res.Failures) == known {
			h.spent += h.elapsed() - began
		}
	}
	return nil
}

func (h *Hunt) judge(ctx context.Context, suspect *search.Suspect) error {
	m := h.matchOf(suspect.Match)
	switch suspect.Reason {
	case search.Crashed:
		return h.judgeCrash(ctx, m, suspect)
	case search.Differed:
		if h.options.NoVerify || h.notedInert { // which differ all the time
			return nil
		}
		// It may have begun anywhere, so as much is rolled back as there is time for.
		m.lastTicks = max(m.lastTicks, int(float64(h.options.Time)/4/(m.pace*checkPlays*float64(m.depth+1))))
		return h.check(ctx, m)
	case search.SlowOnce, search.Slow:
		h.notes.Stage("timing a match with a tick of about "+wording.Duration(int64(suspect.Tick)), 0)
		if suspect.Reason == search.Slow && m.hasSlowLeadIn() {
			break
		}
		// One play clears most, at a third of the cost.
		times, err := h.timeAgain(ctx, m, plan.Start{}, nil)
		if longest := longestOf(times); err == nil && longest <= settings.TickBudget(h.options.Budgets) {
			h.search.Cleared(suspect, longest)
			return nil
		}
	}
	a, err := h.time(ctx, suspect.Match)
	if err == nil && len(h.findings(a)) == 0 {
		h.search.Cleared(suspect, longestOf(leastTimes(a.res)))
	}
	return err
}

// judgeCrash plays each kind of crash in full only once.
func (h *Hunt) judgeCrash(ctx context.Context, m match, suspect *search.Suspect) error {
	f := ofCrash(&suspect.Crash.Crash).Failure
	isSame := func(known result.Failure) bool { return same(known, f) }
	if i := slices.IndexFunc(h.res.Failures, isSame); i >= 0 {
		h.res.Failures[i].Count++
		return nil
	} else if slices.ContainsFunc(h.crashes, isSame) && !h.hasSpareTime() {
		return nil
	}
	before := h.failureCount()
	h.crashes = append(h.crashes, f)
	if err := h.check(ctx, m); err != nil || ctx.Err() != nil || h.failureCount() > before {
		return err
	}
	if suspect.Crash.Phase == result.PhaseConfirm && h.search.SkipConfirmations() {
		h.notes.Notice("a confirmation task failed when the search went back behind it, as no match does, so the search leaves those tasks out")
	} else {
		h.notes.Noticef("the game failed in the search, and not when the same match was played afresh, so it may keep state outside its snapshots: %s",
			cmp.Or(f.Task, "it")+" ended with "+f.Cause)
	}
	return nil
}

func (h *Hunt) failureCount() (n int) {
	for _, f := range h.res.Failures {
		n += f.Count
	}
	return n
}

// check looks for a desync or a crash in a match, and deals with what it shows.
func (h *Hunt) check(ctx context.Context, m match) error {
	h.notes.Stage(fmt.Sprintf("checking a match of %s", wording.Count(m.frames, "frame")), 0)
	a, err := h.attempt(ctx, m, h.options.NoVerify)
	if err != nil || a.res.Interrupted && !a.broken() {
		return err
	}
	defer os.RemoveAll(a.dir)
	if a.res.Crash != nil && a.res.Crash.Tick < 0 && h.search == nil {
		h.unstarted++
	} else if !a.broken() {
		h.noteInert(a.res.Desync)
	}
	return h.record(ctx, a)
}

// time plays a match at full depth, and deals with what it shows.
func (h *Hunt) time(ctx context.Context, found search.Match) (*attempt, error) {
	a, err := h.attempt(ctx, h.matchOf(found), true)
	if err != nil || a.res.Interrupted && !a.broken() {
		return a, cmp.Or(err, ctx.Err())
	}
	if a.res.Verdict == result.Inconclusive && len(h.options.Budgets) > 0 {
		h.shard.Undecided++
		h.unmeasured = cmp.Or(h.unmeasured, whyUnmeasured(a.res.Checks, a.res.ClockStep > 0))
	} else if !a.broken() {
		h.shard.Timed++
	}
	if err := h.profile(ctx, a); err != nil && ctx.Err() == nil { // a confirmed spike outlasts an interruption
		return a, err
	}
	h.predicted = found.Tick
	defer func() { h.predicted = 0 }()
	if err := h.record(ctx, a); err != nil {
		return a, err
	}
	return a, h.noteWorst(ctx, a, found)
}

// spareCheck takes turns to verify a match from the edge of the search, and to learn what the
// worst one really takes.
func (h *Hunt) spareCheck(ctx context.Context) (err error) {
	began := h.elapsed()
	const leastCharge = 200 * time.Millisecond // so that a check that was not needed is not due again at once
	defer func() { h.spent += max(leastCharge, h.elapsed()-began) }()
	if h.checks++; h.checks%3 != 0 && !h.options.NoVerify {
		ctx, cancel := context.WithDeadline(ctx, h.deadline.Add(-h.reserve()))
		defer cancel()
		if err := h.check(ctx, h.matchOf(h.search.Newest(time.Duration(spareShare/2*float64(h.options.Time)/checkPlays)))); ctx.Err() == nil {
			return err
		}
		return nil // it was only cut short
	}
	return h.measureWorst(ctx)
}

// stillSlow tells whether a smaller match is slow from a play without rollback, which takes a
// fraction of the time. The smallest is then played in full.
func (h *Hunt) stillSlow(a *attempt) func(context.Context, match) (int, bool) {
	// It may come down to clearShare of the budget, but not so far as to be another spike.
	const clearShare, leastShare, mostShare = 1.3, 0.7, 0.97
	measured := float64(longestOf(leastTimes(a.res)))
	enough := cmp.Or(h.predicted, measured) * min(max(clearShare*float64(a.res.Settings.Budget)/measured, leastShare), mostShare)
	return func(ctx context.Context, m match) (int, bool) {
		// The end of ctx would end the searcher.
		tick, frames, err := h.search.Try(context.WithoutCancel(ctx), m.inputs, enough)
		return frames + m.depth + 1, err == nil && tick >= enough
	}
}

// atHumanPace keeps shrinking from bringing presses closer together than a person could.
func (h *Hunt) atHumanPace(found match, fails func(context.Context, match) (int, bool)) func(context.Context, match) (int, bool) {
	allowed := h.search.Haste(found.inputs)
	return func(ctx context.Context, m match) (int, bool) {
		if h.search.Haste(m.inputs) > allowed {
			return 0, false
		}
		return fails(ctx, m)
	}
}
