package soak

import (
	"cmp"
	"context"
	"os"
	"slices"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/soak/search"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/result"
)

const (
	// Another match is measured if its tick should be longer than the worst by this factor.
	worseBy = 1.03
	// Its tick is profiled in a hunt of profiledFrom or more, which takes about profileTime.
	profiledFrom, profileTime = 20 * time.Second, 2 * time.Second
	// setUpTime is about what a process takes beside its frames.
	setUpTime = 100 * time.Millisecond
)

// worstTick is the longest that has been measured.
type worstTick struct {
	*attempt
	tick int
	time int64
}

// reserve is the time that the end of the hunt should take.
func (h *Hunt) reserve() (d time.Duration) {
	const plays = budget.Quorum + 1 // and the survey of its snapshots
	tick, pace, frames := h.search.WorstSize()
	if h.mayBeWorst(tick) {
		way := time.Duration(pace * float64(frames))
		ticks := min(way*time.Duration(h.usual.depth+1), max(fullPlay, time.Duration(tick*leastTicks)))
		d = way + plays*(setUpTime+min(way, slowLeadIn)+ticks)
	}
	if d > 0 && h.worthProfiling(tick) || h.profilesWorst() {
		d += profileTime
	}
	return min(d, h.options.Time/3)
}

func (h *Hunt) mayBeWorst(predicted float64) bool {
	return predicted > 0 && (h.worst == nil || predicted*cmp.Or(h.scale, 1) > worseBy*float64(h.worst.time))
}

// worthProfiling reports whether a tick stands out enough to have a culprit.
func (h *Hunt) worthProfiling(tick float64) bool {
	const overUsual = 1.5
	return h.options.Time >= profiledFrom && h.options.Pause != settings.PauseOff && tick > overUsual*h.search.UsualTick()*cmp.Or(h.scale, 1)
}

func (h *Hunt) profilesWorst() bool {
	return h.worst != nil && len(h.worst.spikes()) == 0 && h.worthProfiling(float64(h.worst.time))
}

func (h *Hunt) measureWorst(ctx context.Context) error {
	found := h.search.Worst()
	if !h.mayBeWorst(found.Tick) {
		return nil
	}
	h.notes.Stage("timing the worst match", 0)
	_, err := h.time(ctx, found)
	return err
}

// noteWorst keeps an attempt if it has the longest tick so far, and otherwise removes its folder.
func (h *Hunt) noteWorst(ctx context.Context, a *attempt, found search.Match) (err error) {
	times := leastTimes(a.res)
	beats := func() bool {
		return len(times) > 0 && !a.broken() && (h.worst == nil || longestOf(times) > h.worst.time)
	}
	// Replays cover only the ticks that were over a budget.
	plays := 1
	for _, r := range a.res.Replays {
		if len(times) == 0 {
			break
		} else if _, timed := r.At(slices.Index(times, longestOf(times))); timed {
			plays++
		}
	}
	for ; plays < budget.Quorum && beats() && err == nil; plays++ {
		times, err = h.timeAgain(ctx, a.match, a.shortcut, times)
	}
	if found.Tick > 0 && len(times) > 0 {
		h.scale = max(h.scale, float64(longestOf(times))/found.Tick)
		h.search.Measured(found, longestOf(times))
	}
	if err != nil || !beats() {
		return cmp.Or(ctx.Err(), os.RemoveAll(a.dir)) // any other failure is left to the checks that can explain it
	}
	if h.worst != nil {
		err = os.RemoveAll(h.worst.dir)
	}
	h.worst = &worstTick{a, slices.Index(times, longestOf(times)), longestOf(times)}
	return err
}

// leastTimes returns each tick's least time in a run and its replays, less any wait for a core.
func leastTimes(res *result.Result) []int64 {
	var times []int64
	for _, t := range res.Series {
		times = append(times, lessWait(t.Total, t.RunQueue))
	}
	for _, r := range res.Replays {
		for tick := range times {
			if t, timed := r.At(tick); timed {
				times[tick] = min(times[tick], lessWait(t.Total, t.RunQueue))
			}
		}
	}
	return times
}

// lessWait takes the wait for a core off a tick. That is summed over the game's threads, and so
// may be the whole of a tick that had work to do all the same.
func lessWait(tick, waited int64) int64 {
	const leastShare = 4 // one part in so many is kept
	return max(tick-waited, tick/leastShare)
}

func longestOf(times []int64) int64 { return slices.Max(append(slices.Clip(times), 0)) }

// timeAgain plays a match in a fresh process, and lowers its ticks' times, if it has any yet.
func (h *Hunt) timeAgain(ctx context.Context, m match, shortcut plan.Start, times []int64) ([]int64, error) {
	m.depth = h.timedDepth()
	j, err := h.jobOf(m, true, h.scratch)
	if err == nil {
		j, err = j.Rehearse(ctx, true)
	}
	if err != nil {
		return times, err
	}
	j.Shortcut = shortcut
	err = j.TimedProcess().With(ctx, func(p *process.Session) error {
		play := job.Timed(j.Stored(), j.Match.Plans.Ticks)
		play.Times = true
		reply, err := p.Play(ctx, play)
		for tick := 0; err == nil && tick < len(reply.Times); tick++ {
			if took := lessWait(reply.Times[tick].Tick, reply.Times[tick].RunQueue); tick < len(times) {
				times[tick] = min(times[tick], took)
			} else {
				times = append(times, took)
			}
		}
		return err
	})
	return times, err
}

// profileWorst names the function of a worst tick that is no spike.
func (h *Hunt) profileWorst(ctx context.Context) {
	w := h.worst
	if !h.profilesWorst() {
		return
	}
	h.notes.Stage("profiling the worst tick", 0)
	ctx, cancel := context.WithDeadline(ctx, h.deadline.Add(profileTime))
	defer cancel()
	if stored, err := h.reopen(ctx, w.attempt); err == nil {
		if in, err := diagnose.Pause(ctx, stored, w.tick); err == nil { // the tick stands without its profile
			w.res.Slowest = in
		}
	}
}

func (h *Hunt) keepWorst() error {
	w := h.worst
	if w == nil {
		return nil
	}
	kept := &result.WorstTick{Time: w.time, Frame: w.res.Settings.FrameOf(w.tick), Kept: size(w.match), Inputs: h.listed(w.match), Dir: store.WorstDir, Reproduce: []string{}}
	nearest := w.res.Slowest
	for _, in := range w.spikes() {
		if nearest == nil || in.Worst > nearest.Worst {
			nearest = in
		}
	}
	if nearest != nil {
		kept.Function = nearest.Function
	}
	if !w.unrecorded() {
		kept.Reproduce, kept.Recording = command.Run(h.settingsOf(w.attempt), w.res.Checks), w.res.Settings.Inputs
	}
	if w.res.Noise.Contended {
		h.notes.Notice("the machine was busy, so the worst tick's time is only an estimate: hunt on an idle machine")
	}
	h.res.Worst = kept
	return h.store(w.attempt, kept.Dir)
}
