package verify

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/verify/inert"
)

// errNeedsWholeMatch ends the checks of part of a match, in which inert bytes have turned up.
var errNeedsWholeMatch = errors.New("inert bytes must be known for the whole match")

// round is one making of all the checks.
type round struct {
	*verifier
	outcomes outcomes
}

func makeRound(ctx context.Context, s subject) (r round, err error) {
	if r.verifier, err = newVerifier(s); err == nil {
		r.outcomes, err = r.runChecks(ctx)
	}
	return r, err
}

// checkAll makes the checks, and explains any that fail. While the differences prove to be
// inert, it leaves those bytes out and checks again, as a desync may lie behind them.
func checkAll(ctx context.Context, s subject) (*Report, error) {
	first, err := makeRound(ctx, s)
	if err != nil {
		return &first.Report, err
	}
	b := &inertBytes{given: s.game.Game.Ignore}
	if first.outcomes.decisive() == nil && s.suspected {
		if _, err := first.repeatLater(ctx, b); err != nil {
			return &first.Report, err
		}
	}
	if first.outcomes.decisive() == nil {
		err := first.warn(ctx)
		return &first.Report, cmp.Or(err, first.listChecks(first.outcomes))
	}
	s.observer.Stage("locating the desync", 0)
	last, harmful, err := lookBehind(ctx, first, b)
	if err != nil {
		return &first.Report, err
	}
	noFresh := last.leaveOutFresh(b)
	if harmful == nil && last.crashed() { // under a check that the inert bytes had cut short
		return &last.Report, last.listChecks(last.outcomes)
	} else if harmful == nil {
		return first.reportInert(ctx, last, b, noFresh)
	}
	err = last.diagnose(ctx, harmful)
	if b.found() {
		last.Warnings, last.Ignore = append(last.Warnings, b.explainBehind(last.Desync)), last.game.Game.Ignore
	}
	return &last.Report, cmp.Or(err, last.listChecks(last.outcomes))
}

// lookBehind returns the last round that it made, and that one's mismatch if it is not inert.
func lookBehind(ctx context.Context, first round, b *inertBytes) (r round, harmful *mismatch, err error) {
	r = first
	for n := 0; n < mostInertRounds || n < mostFixedRounds && !b.Grows(); n++ {
		r.leaveOutFresh(b)
		if r.outcomes.decisive() != nil {
			harmful, err = r.examine(ctx, b)
		} else if harmful, err = r.repeatLater(ctx, b); r.outcomes.decisive() == nil {
			return r, nil, err
		}
		if harmful != nil || err != nil {
			return r, harmful, err
		}
		if r.partial {
			return r, nil, errNeedsWholeMatch
		} else if b.scattered() {
			break
		}
		b.tried = b.ranges()
		s := first.subject
		s.game.Game.Ignore, s.observer, s.output = b.rules(), job.Quiet, nil
		if r, err = makeRound(ctx, s); err != nil {
			return r, nil, err
		}
	}
	if r.leaveOutFresh(b); r.outcomes.decisive() == nil {
		return r, nil, nil
	}
	b.moving = true
	first.leaveOutFresh(b)
	for _, check := range settings.Checks {
		if m := first.outcomes[check].first; m != nil && check != settings.CheckRecording && harmful == nil && err == nil {
			_, harmful, err = first.study(ctx, m, b)
		}
	}
	first.moving = b
	return first, harmful, err
}

// examine returns the round's decisive mismatch, or nil if that begins with inert bytes.
func (r round) examine(ctx context.Context, b *inertBytes) (*mismatch, error) {
	studied := r.outcomes.decisive()
	learnt, harmful, err := r.study(ctx, studied, b)
	// In a game with uninitialised bytes, a difference that never returns is most likely one more.
	if learnt || err != nil || harmful == nil && slices.Contains(b.Shapes, inert.Padding) {
		return nil, err
	}
	if err := r.setAsideDumpOnly(ctx, r.outcomes); err != nil {
		return nil, err
	}
	m, err := r.settle(ctx, r.outcomes)
	if err == nil && (m.check != studied.check || m != studied && b.found()) {
		learnt, _, err = r.study(ctx, m, b)
	}
	if learnt || err != nil {
		return nil, err
	}
	return m, nil
}

// repeatLater compares two straight runs that start a second apart, for a round that has
// passed. If nothing yet explains why a timed run differed, it compares many more, as an
// uninitialised byte may differ in one process of ten. Any difference fails the round's repeat
// check, and is returned unless it is inert.
func (r round) repeatLater(ctx context.Context, b *inertBytes) (*mismatch, error) {
	m, o := &mismatch{trial: r.straight}, r.outcomes[settings.CheckRepeat]
	if o.skipped || !r.canStudy(m) || b.waited {
		return nil, nil
	}
	b.waited = true
	learnt, harmful, err := r.studyOnce(ctx, m, b, lateTry)
	if !learnt && harmful == nil && err == nil && r.suspected && !b.found() {
		learnt, harmful, err = r.study(ctx, m, b)
	}
	if learnt {
		o.first = m
		return nil, unlessCrash(err)
	}
	o.first = harmful
	return harmful, unlessCrash(err)
}

// leaveOutFresh takes back a failure of that check if the snapshots hold addresses, which
// mean nothing in another process. It reports whether it has done so.
func (r round) leaveOutFresh(b *inertBytes) bool {
	const why = "the snapshots hold addresses, so they cannot leave their process"
	o := r.outcomes[settings.CheckFresh]
	if slices.Contains(b.Shapes, inert.Addresses) && (o.first != nil || o.crash != nil) {
		*o = outcome{what: why, skipped: true}
	}
	return o.what == why
}

func (r round) crashed() bool {
	return slices.ContainsFunc(settings.Checks, func(check string) bool { return r.outcomes[check].crash != nil })
}

// reportInert shows the first round's mismatch, all of whose differences proved inert.
func (r round) reportInert(ctx context.Context, last round, b *inertBytes, noFresh bool) (*Report, error) {
	r.leaveOutFresh(b)
	m := r.outcomes.decisive()
	d := r.open(m)
	d.AfterLoad = false
	err := r.locate(ctx, d, m)
	b.explain(d, noFresh)
	r.Ignore = b.rules()
	if err == nil && !b.moving {
		err = last.warn(ctx)
		r.Warnings = append(r.Warnings, last.Warnings...)
	}
	return &r.Report, cmp.Or(err, r.listChecks(r.outcomes))
}
