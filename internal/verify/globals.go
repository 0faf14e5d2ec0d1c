package verify

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

const (
	maxGlobals = 20
	// followedFrames is how long a variable is given to change play.
	followedFrames = 30
	// Variables are tested for so long, but in enough runs to find one among a few.
	testingTime = 5 * time.Second
	fewestTests = 6
)

// nameVariables finds the variables and the imports of a native game that could explain a desync.
func (v *verifier) nameVariables(ctx context.Context, d *result.Desync, m *mismatch) error {
	if !slices.Contains([]result.Diagnosis{result.UnsavedState, result.Nondeterminism, result.RenderOnlyState}, d.Diagnosis) {
		return nil
	}
	file, err := job.OpenDebugInfo(v.settings)
	if err != nil {
		return nil //nolint:nilerr // such a game has none to name
	}
	defer file.Close()
	d.Imports = suspectImports(file, d.Diagnosis)
	if v.game.Game.Program != nil {
		return nil
	}
	s := &search{verifier: v, library: newLibrary(v.game.Game.Source, file), mismatch: m}
	if s.library == nil {
		return nil
	}
	v.observer.Stage("comparing the library's variables", 0)
	suspects, err := s.run(ctx, probesOf(d.Imports))
	if err != nil {
		return withoutCrash(err)
	}
	for _, found := range suspects[:min(len(suspects), maxGlobals)] {
		d.Globals = append(d.Globals, found.Global)
	}
	d.MoreGlobals = len(suspects) - len(d.Globals)
	if s.expected.sum != s.actual.sum {
		d.Imports = withoutInnocent(d.Imports, s.expected.after.Drawn, s.actual.after.Drawn)
	}
	if d.Diagnosis == result.UnsavedState && slices.ContainsFunc(suspects, func(s *suspect) bool { return s.reproduces }) {
		d.Imports, d.AlsoPossible = nil, nil
	}
	return nil
}

// withoutCrash takes a crash for no error: the desync in hand is the finding.
func withoutCrash(err error) error {
	if process.Crashed(err) || process.LacksMemory(err) {
		return nil
	}
	return err
}

// search compares a library's variables around the frame of a mismatch, and tests them by
// giving the straight run the other's values.
type search struct {
	*verifier
	library          *library
	mismatch         *mismatch
	expected, actual aroundFrame
	all              []*suspect // that differ before the frame
	pinned           []extent   // that every test first sets to their expected values
	want             []uint64   // the checksums of a test that changes nothing, from the frame on
	began            time.Time
	tests            int
}

// aroundFrame is one run's variables before and after the frame, and its checksum then.
type aroundFrame struct {
	before, after image
	sum           uint64
}

func (s *search) run(ctx context.Context, generators []string) ([]*suspect, error) {
	err := retry(func(int) (differ bool, err error) {
		if s.expected, err = s.watch(ctx, mismatch{trial: s.straight, tick: s.mismatch.frame}, generators); err == nil {
			s.actual, err = s.watch(ctx, *s.mismatch, generators)
		}
		return s.expected.sum != s.actual.sum, err
	})
	if err != nil || s.expected.sum == s.actual.sum {
		return nil, err
	}
	vectors := s.library.resizedVectors(s.expected.before, s.actual.before)
	s.actual.before = s.library.asIn(s.expected.before, s.actual.before)
	if s.all, err = s.unsaved(ctx, s.mismatch.frame, s.expected.before, s.actual.before); err != nil {
		return nil, err
	}
	if err := s.testAll(ctx); err != nil {
		return nil, err
	}
	found := slices.Concat(vectors, s.all)
	if !slices.ContainsFunc(found, func(s *suspect) bool { return s.Role == result.RoleCause }) {
		late, err := s.unsaved(ctx, s.mismatch.frame+1, s.expected.after, s.library.asIn(s.expected.after, s.actual.after))
		if err != nil {
			return nil, err
		}
		for _, l := range late {
			l.Role = result.RoleLate
			if !slices.ContainsFunc(s.all, func(e *suspect) bool {
				return e.Name == l.Name && e.Line == l.Line && withoutIndexes(e.Member) == withoutIndexes(l.Member)
			}) {
				found = append(found, l)
			}
		}
	}
	slices.SortStableFunc(found, bySuspicion)
	return found, nil
}

// watch runs a trial to a pass, for which it makes a tick of its own.
func (s *search) watch(ctx context.Context, m mismatch, generators []string) (seen aroundFrame, err error) {
	m.plans = editedPlans(m.plans, m.tick, func(p plan.Plan) []plan.Plan {
		pass := m.step
		if p.Restore != plan.NoRestore {
			pass--
		}
		p.ConfirmTo = p.ConfirmFrom
		own := plan.Plan{Restore: plan.NoRestore, Passes: p.Passes[pass : pass+1], ConfirmFrom: p.ConfirmFrom, ConfirmTo: p.ConfirmFrom}
		p.Passes = p.Passes[:pass]
		return []plan.Plan{p, own}
	})
	p, err := s.playTo(ctx, m.trial, m.tick+1)
	if err != nil {
		return seen, err
	}
	defer p.Discard()
	if seen.before, err = s.library.read(ctx, p); err != nil {
		return seen, err
	}
	reply, err := p.Trace(ctx, m.trace(m.tick+2, nil))
	if err != nil {
		return seen, err
	}
	seen.sum = reply.Sums[0]
	seen.after, err = s.library.read(ctx, p, generators...)
	return seen, err
}

// playTo returns a process that has played the ticks before one.
func (s *search) playTo(ctx context.Context, t trial, tick int) (*process.Session, error) {
	p, _, err := s.start(ctx, t)
	if err != nil {
		return nil, err
	}
	if _, err := p.Trace(ctx, t.trace(tick, nil)); err != nil {
		p.Discard()
		return nil, err
	}
	return p, nil
}

// unsaved lists what differs in two images from before a frame, and is not restored by a load.
func (s *search) unsaved(ctx context.Context, frame int, expected, actual image) ([]*suspect, error) {
	if bytes.Equal(expected.bytes, actual.bytes) {
		return nil, nil
	}
	left := slices.Clone(actual.bytes)
	// If the game cannot load over the other run's values, all of them stay suspects.
	if err := withoutCrash(s.forgetRestored(ctx, frame, expected, image{left, actual.GlobalValues})); err != nil {
		return nil, err
	}
	return s.library.suspects(expected, actual, left), nil
}

// forgetRestored saves a straight run, overwrites its variables and loads it. The bytes that
// come back are given their expected values in actual.
func (s *search) forgetRestored(ctx context.Context, frame int, expected, actual image) error {
	t, last := s.straight, max(frame-1, 0)
	t.plans = editedPlans(t.plans, last, func(p plan.Plan) []plan.Plan {
		if frame == 0 {
			return []plan.Plan{{Restore: 0}}
		}
		p.Passes[0].Save, p.ConfirmTo = true, p.ConfirmFrom
		return []plan.Plan{p, {Restore: frame, ConfirmFrom: p.ConfirmFrom, ConfirmTo: p.ConfirmFrom}}
	})
	p, err := s.playTo(ctx, t, frame)
	if err != nil {
		return err
	}
	defer p.Discard()
	own, err := s.library.read(ctx, p)
	if err != nil {
		return err
	}
	own = s.library.asIn(expected, own)
	// A run that does not repeat may have either value, and must be given the other.
	var wrong, right []extent
	for _, e := range differingWords(expected.bytes, actual.bytes) {
		if bytes.Equal(own.bytes[e.from:e.to], actual.bytes[e.from:e.to]) {
			right = append(right, e)
		} else {
			wrong = append(wrong, e)
		}
	}
	if err := s.library.write(ctx, p, actual, wrong); err != nil {
		return err
	}
	if err := s.library.write(ctx, p, expected, right); err != nil {
		return err
	}
	if _, err := p.Trace(ctx, t.trace(frame+1, nil)); err != nil {
		return err
	}
	loaded, err := s.library.read(ctx, p)
	if err != nil {
		return err
	}
	loaded = s.library.asIn(expected, loaded)
	for _, e := range slices.Concat(wrong, right) {
		for at := e.from; at < e.to; at++ {
			if at%wordSize == 0 && s.library.leavesLibrary(actual, at) {
				at += wordSize - 1 // which was not written
			} else if loaded.bytes[at] == own.bytes[at] {
				actual.bytes[at] = expected.bytes[at]
			}
		}
	}
	return nil
}

// differingWords is differingBytes, widened to aligned words so that no address is cut.
func differingWords(a, b []byte) []extent {
	list := differingBytes(a, b)
	for i, e := range list {
		list[i] = extent{e.from &^ (wordSize - 1), min((e.to+wordSize-1)&^(wordSize-1), len(a))}
	}
	return list
}

// testAll gives the suspects their roles, as far as time allows.
func (s *search) testAll(ctx context.Context) error {
	testable := slices.DeleteFunc(slices.Clone(s.all), func(each *suspect) bool {
		return slices.ContainsFunc(each.extents, func(e extent) bool { return s.library.leavesLibrary(s.actual.before, e.from&^(wordSize-1)) })
	})
	if len(testable) == 0 {
		return nil
	}
	s.began = time.Now()
	s.want = s.Sums[s.mismatch.frame:min(s.mismatch.frame+followedFrames, len(s.Sums))]
	if s.mismatch.check == settings.CheckRepeat {
		if err := s.makeRepeatable(ctx); err != nil || len(s.want) == 0 {
			return withoutCrash(err)
		}
	}
	return s.test(ctx, testable)
}

// test halves a group of suspects for as long as it changes play.
func (s *search) test(ctx context.Context, group []*suspect) error {
	if s.tests++; s.tests > fewestTests && time.Since(s.began) > testingTime {
		return nil
	}
	changed, err := s.try(ctx, group)
	cast := func(role result.Role) {
		for _, each := range group {
			each.Role = role
		}
	}
	switch {
	case withoutCrash(err) != nil:
		return err
	case err == nil && !changed:
		cast(result.RoleHarmless)
		return nil
	case err == nil && len(group) == 1:
		cast(result.RoleCause)
		return nil
	case len(group) == 1:
		return nil
	}
	for half := range slices.Chunk(group, (len(group)+1)/2) {
		if err := s.test(ctx, half); err != nil {
			return err
		}
	}
	if !slices.ContainsFunc(group, func(s *suspect) bool { return s.Role != result.RoleHarmless }) {
		cast("") // they matter only together
	}
	return nil
}

// makeRepeatable is for a game whose straight runs differ. Every test then starts from the
// expected values, and is followed only for as long as two runs from those agree.
func (s *search) makeRepeatable(ctx context.Context) error {
	s.pinned = differingWords(s.expected.before.bytes, s.actual.before.bytes)
	first, _, err := s.playWith(ctx, nil)
	if err != nil {
		return err
	}
	second, _, err := s.playWith(ctx, nil)
	agreed := 0
	for err == nil && agreed < len(first) && first[agreed] == second[agreed] && first[0] == s.expected.sum {
		agreed++
	}
	s.want = first[:agreed]
	return err
}

// try reports whether a straight run goes wrong once some suspects have their actual values.
func (s *search) try(ctx context.Context, group []*suspect) (changed bool, err error) {
	sums, after, err := s.playWith(ctx, group)
	if err != nil || slices.Equal(sums, s.want) {
		return false, err
	}
	if len(group) == 1 {
		group[0].reproduces, group[0].spread = sums[0] == s.actual.sum, s.wrongIn(after)
	}
	return true, nil
}

// playWith gives a straight run some suspects' actual values. It returns the checksums from
// the frame on and, for a single suspect, the variables after the frame.
func (s *search) playWith(ctx context.Context, group []*suspect) (sums []uint64, after image, err error) {
	frame := s.mismatch.frame
	p, err := s.playTo(ctx, s.straight, frame)
	if err != nil {
		return nil, after, err
	}
	defer p.Discard()
	if err := s.library.write(ctx, p, s.expected.before, s.pinned); err != nil {
		return nil, after, err
	}
	if err := s.library.write(ctx, p, s.actual.before, extentsOf(group)); err != nil {
		return nil, after, err
	}
	first, err := p.Trace(ctx, s.straight.trace(frame+1, nil))
	if err == nil && len(group) == 1 {
		after, err = s.library.read(ctx, p)
	}
	if err != nil {
		return nil, after, err
	}
	if group != nil && first.Sums[0] != s.want[0] { // there is no need to play on from a wrong state
		return first.Sums, after, nil
	}
	rest, err := p.Trace(ctx, s.straight.trace(frame+len(s.want), nil))
	if err != nil {
		return nil, after, err
	}
	return append(first.Sums, rest.Sums...), after, nil
}

// wrongIn counts the suspects that are not as expected after the frame.
func (s *search) wrongIn(after image) (n int) {
	after = s.library.asIn(s.expected.after, after)
	for _, each := range s.all {
		if slices.ContainsFunc(each.extents, func(e extent) bool {
			return !bytes.Equal(after.bytes[e.from:e.to], s.expected.after.bytes[e.from:e.to])
		}) {
			n++
		}
	}
	return n
}
