package soak

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/store/swap"
	"github.com/rbbench/rbbench/internal/verify"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

const (
	// maxFailures bounds the disk that a badly broken game can fill.
	maxFailures = 50
	// A failure may be shrunk for a quarter of the soak, up to mostShrinking. A hunt's tries
	// are quicker, and it gives each failure only one part in huntShrinking of its time.
	mostShrinking, huntShrinking = time.Minute, 12
	// A fault that strikes by chance keeps spareFrames more frames to strike in,
	// and a smaller match must show it chanceRepeats times running.
	spareFrames, chanceRepeats = 120, 3
	// mostListed is how many of a kept match's inputs a reader would still go through.
	// A hunt's page draws them, and so has room for mostDrawn.
	mostListed, mostDrawn = 40, 2000
)

// record counts an attempt's failures, and shrinks and keeps the new ones.
func (s *Soak) record(ctx context.Context, a *attempt) error {
	for _, f := range s.findings(a) {
		i := slices.IndexFunc(s.res.Failures, func(known result.Failure) bool {
			// A desync whose locating was cut short is most likely one already known.
			return same(known, f.Failure) || a.res.Interrupted && known.Kind == f.Kind
		})
		switch {
		case i >= 0:
			s.res.Failures[i].Count++
		case len(s.res.Failures) >= maxFailures && (!f.Fails || slices.ContainsFunc(s.res.Failures, func(f result.Failure) bool { return f.Fails })):
			s.notes.Noticef("only the first %d distinct failures are kept", maxFailures)
		default:
			s.notes.Stage(fmt.Sprintf("new %s: %q", f.Kind, f.Summary), 0)
			after := s.elapsed()
			small, shown := s.shrink(ctx, a, f)
			shown.After = int64(after)
			if err := s.keep(a, small, shown.Failure); err != nil {
				return err
			}
		}
	}
	return nil
}

// shrink returns the smallest attempt that showed the same failure in full.
func (s *Soak) shrink(ctx context.Context, a *attempt, f finding) (*attempt, finding) {
	if spread(f.Failure) {
		return a, f
	}
	k, needed := shrinker{}, f.tick+1+a.depth
	if d := a.desync(); d != nil && d.Check != "" {
		spare, repeats := a.depth, 1
		if d.Diagnosis == result.Nondeterminism || d.Diagnosis == result.MissingDependency || d.Diagnosis == result.Undiagnosed {
			spare, repeats, k.keepPace = spareFrames, chanceRepeats, true
		}
		needed, k.fails = f.tick+1+spare, s.stillDiffers(d.Check, a.res.Settings.Ignore, spare, repeats)
	} else if s.hunt != nil && s.hunt.search != nil && f.Kind == result.FailureSpike {
		k.fails = s.hunt.stillSlow(a)
	} else {
		k.fails = s.stillShows(a.timed, f.Failure)
	}
	share := s.options.Time / 4
	if s.hunt != nil && s.hunt.search != nil {
		k.fails, share = s.hunt.atHumanPace(a.match, k.fails), s.options.Time/huntShrinking
	}
	// Half of what is left is for making the small match's result.
	bounded, cancel := context.WithTimeout(ctx, min(share, mostShrinking, time.Until(s.deadline)/2))
	defer cancel()
	// Shrinking can slide into another fault. The mere cut is then the fallback.
	var smallest match
	if a.unrecorded() { // a command can only make up the inputs again
		smallest = a.upTo(needed)
		smallest.style, smallest.asCommand = human, true
		if job.BotPlays(s.options.Run) {
			smallest.style = byBot
		}
	} else {
		smallest = k.shrink(bounded, a.match, needed)
	}
	candidates := []match{smallest, a.upTo(needed)}
	// A match that cannot reach its depth would never pass, even with the fault fixed.
	if reachable := smallest; reachable.frames <= reachable.depth && s.options.Net == nil {
		reachable.depth = reachable.frames - 1
		candidates = slices.Insert(candidates, 0, reachable)
	}
	for _, m := range candidates {
		// A hunt has no time to play a slow match in full again for a few frames less.
		little := m.hasSlowLeadIn() && m.frames > a.frames*9/10 && m.active() > a.active()/2
		if size(m) == size(a.match) || little || ctx.Err() != nil {
			continue
		}
		small, err := s.attempt(ctx, m, a.timed)
		if err != nil || small.res.Interrupted || s.profile(ctx, small) != nil || ctx.Err() != nil {
			continue
		}
		for _, shown := range s.findings(small) {
			if same(shown.Failure, f.Failure) {
				return small, shown
			}
		}
	}
	return a, f
}

// stillDiffers runs only the check that failed, and does not locate. ignore covers any inert
// bytes that the desync lay behind.
func (s *Soak) stillDiffers(check string, ignore []string, spare, repeats int) func(context.Context, match) (int, bool) {
	return func(ctx context.Context, m match) (needed int, failed bool) {
		j, err := s.jobOf(m, false, s.scratch)
		if err == nil {
			j, err = j.Rehearse(ctx, false)
		}
		if err != nil {
			return 0, false
		}
		j.Settings.Ignore = ignore
		for range repeats {
			frame, differs, err := verify.Differs(ctx, j, check)
			if err != nil || !differs {
				return 0, false
			}
			needed = max(needed, m.untimed()+frame+1+spare)
		}
		return needed, true
	}
}

// stillShows makes the whole attempt again, but takes no profiles.
func (s *Soak) stillShows(timed bool, f result.Failure) func(context.Context, match) (int, bool) {
	return func(ctx context.Context, m match) (int, bool) {
		a, err := s.attempt(ctx, m, timed)
		if err != nil {
			return 0, false
		}
		defer os.RemoveAll(a.dir)
		for _, shown := range s.findings(a) {
			if same(shown.Failure, f) {
				return shown.tick + 1 + m.depth, true
			}
		}
		return 0, false
	}
}

// listed words a match's inputs by the game's frames, or is nil if they are too many to read.
// Of a hunt's, it has the last.
func (s *Soak) listed(m match) []result.Input {
	inputs, origin := m.inputs.Named(0, m.frames, math.MaxInt), m.start.Origin()
	if s.hunt != nil {
		inputs = inputs[max(0, len(inputs)-mostDrawn):]
	} else if len(inputs) > mostListed {
		return nil
	}
	for i := range inputs {
		if inputs[i].Frame += origin; inputs[i].LastFrame > 0 {
			inputs[i].LastFrame += origin
		}
	}
	return inputs
}

func size(m match) result.MatchSize { return result.MatchSize{Frames: m.frames, Inputs: m.active()} }

// keep stores small as the result folder of a failure that found first showed.
func (s *Soak) keep(found, small *attempt, f result.Failure) error {
	f.Count, f.Seed, f.Rollback, f.Style = 1, small.seed, small.depth, small.style
	f.Found, f.Kept, f.Dir = size(found.match), size(small.match), nextDir(s.res, f.Kind)
	if !small.asCommand {
		f.Inputs = s.listed(small.match)
	}
	switch d := small.desync(); {
	case small.unrecorded() && small.style != human && small.style != byBot:
		s.notes.Notice("no recording can hold this game's inputs, so a failure that needs special ones has no command: run the soak again to see it")
		f.Reproduce = []string{}
		if d != nil {
			d.Reproduce = nil
		}
	case d != nil && len(d.Reproduce) > 0:
		f.Reproduce, f.Recording = d.Reproduce, d.Recording
	default:
		f.Reproduce, f.Recording = s.arguments(small), small.res.Settings.Inputs
	}
	if err := s.store(small, f.Dir); err != nil {
		return err
	}
	s.res.Failures = append(s.res.Failures, f)
	s.notes.Stage(fmt.Sprintf("kept %s: %q", f.Dir, f.Summary), 0)
	return nil
}

// store makes an attempt the result in one of the soak's folders.
func (s *Soak) store(a *attempt, folder string) error {
	dir := filepath.Join(s.dir, folder)
	// A copy, since one match can show several failures.
	if err := os.CopyFS(dir, os.DirFS(a.dir)); err != nil {
		return err
	}
	a.res.Settings.InputsPath = "" // it was in a scratch folder
	if err := a.res.Write(dir); err != nil {
		return err
	}
	if err := report.Write(dir, a.res); err != nil {
		s.notes.Noticef("%s is kept without its report (%v): the report command can render it later", folder, swap.Cause(err))
	}
	return nil
}

// arguments make an attempt again, once its recording is added.
func (s *Soak) arguments(a *attempt) []string {
	if a.timed {
		return command.Gate(s.settingsOf(a), a.res.Checks)
	}
	return command.Verify(s.settingsOf(a), s.options.Skip)
}

func (s *Soak) settingsOf(a *attempt) result.Settings {
	o := a.portable
	o.InputsPath, o.Pause = "", s.options.Pause // the soak took the profiles afterwards
	return o
}

// nextDir names the folder of one more failure.
func nextDir(res *result.Soak, kind result.FailureKind) string {
	n := 1
	for _, f := range res.Failures {
		if f.Kind == kind {
			n++
		}
	}
	return fmt.Sprintf("failures/%s-%d", kind, n)
}
