package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/internal/verify/inert"
	"github.com/rbbench/rbbench/result"
)

const (
	// studiedPairs of states are taken from a mismatch to the end of the match. The first
	// testedPairs that differ are loaded and played on, and so is the last.
	studiedPairs, testedPairs = 24, 3
	// In the lateTry for a difference that comes by chance, one run starts a second after the
	// other. A game may keep the time at which it started.
	lateTry = 2
	// If inert bytes need more rules, or more rounds to find, they move about in the snapshot.
	// They are less likely to if its size is fixed, and may then have more of both.
	mostInertRules, mostInertRounds = 24, 6
	mostFixedRules, mostFixedRounds = 96, 12
)

// inertBytes is what has been learnt of a game's, over the rounds of checks that leave
// out more and more of them.
type inertBytes struct {
	inert.Tally
	given []string // the user's own rules
	parts []result.Part
	types []*debuginfo.Type
	// moving says that no rules cover them, so a trial is judged by some of its frames.
	moving bool
	// tried has the ranges of the latest round. More frames may have been seen since, and
	// would give others, which no check has passed with.
	tried  []ignore.Range
	waited bool // two runs have been started a second apart
}

func (b *inertBytes) found() bool { return len(b.Shapes) > 0 }

func (b *inertBytes) ranges() []ignore.Range {
	if b.moving {
		return b.Whole(b.parts)
	} else if b.tried != nil {
		return b.tried
	}
	return b.Rules(b.parts, b.types)
}

// scattered reports whether they move, or need too many rules.
func (b *inertBytes) scattered() bool {
	count := len(b.ranges())
	return b.Moves() || count > mostFixedRules || count > mostInertRules && b.Grows()
}

// rules is all that is to be left out, as --ignore takes it.
func (b *inertBytes) rules() []string {
	rules := slices.Clone(b.given)
	for _, r := range b.ranges() {
		rules = append(rules, r.String())
	}
	return rules
}

// describe says what they look like: "padding (1 byte in every 296)".
func (b *inertBytes) describe() string {
	ranges := b.ranges()
	if len(ranges) == 1 && ranges[0].Stride > 0 {
		return fmt.Sprintf("%s (%d in every %d)", b.Shapes, ranges[0].Width, ranges[0].Stride)
	}
	return b.Shapes.String()
}

// explain makes d the finding that all differences are inert. noFresh says that snapshots
// cannot leave their process.
func (b *inertBytes) explain(d *result.Desync, noFresh bool) {
	d.Diagnosis, d.AlsoPossible, d.AfterLoad, d.Task, d.Fencepost = result.InertBytes, nil, false, "", ""
	d.Evidence = fmt.Sprintf("play is the same whatever they hold, and they look like %s. Peers that hash them would report false desyncs. In the game, %s",
		b.describe(), b.Shapes.Cures())
	if b.moving {
		d.Evidence += fmt.Sprintf(", or give it a checksum of the values alone. They move about in the snapshot, or lie in too many places, so --ignore cannot name them, and only %d frames of each check were compared", studiedPairs)
		return
	}
	d.Cure = []string{"--ignore", strings.Join(b.rules(), ",")}
	if noFresh {
		d.Cure = append(d.Cure, "--skip", settings.CheckFresh)
	}
}

// explainBehind adds to a desync that was found once they had been left out.
func (b *inertBytes) explainBehind(d *result.Desync) (warning string) {
	named := slices.ContainsFunc(d.Globals, func(g result.Global) bool { return g.Role == result.RoleCause })
	if !named && slices.Contains(b.Shapes, inert.Addresses) && (d.Diagnosis == result.Nondeterminism || d.Diagnosis == result.UnsavedState && d.AlsoPossible == nil) {
		d.AlsoPossible = append(d.AlsoPossible, "ordering by address: the snapshot holds pointers, which the game may sort or hash")
	}
	if !named && slices.Contains(b.Shapes, inert.Reordered) {
		d.AlsoPossible = append(d.AlsoPossible, "the order of a map: the snapshot has one whose order varies, and the game may loop over it")
	}
	if b.moving {
		d.Evidence += fmt.Sprintf(". It may begin before this frame, as only %d were compared", studiedPairs)
		return fmt.Sprintf("other bytes differ before the desync, and look like %s", b.describe())
	}
	return fmt.Sprintf("other bytes differ before the desync, and look like %s: they were left out, as with --ignore '%s'", b.describe(), strings.Join(b.rules(), ","))
}

// canStudy reports whether a mismatch is of bytes that can be looked into.
func (v *verifier) canStudy(m *mismatch) bool {
	return !v.has("slots") && !v.rules.Fields() && m.effects == nil && m.check != settings.CheckRecording
}

// study compares a trial's states with a straight run's from a mismatch on, and adds what is
// inert to b. It returns whether it added any, and the first pass that differs in more. It
// returns neither if the trial does not differ again.
func (v *verifier) study(ctx context.Context, m *mismatch, b *inertBytes) (learnt bool, harmful *mismatch, err error) {
	if !v.canStudy(m) {
		return false, m, nil
	}
	err = retry(func(n int) (done bool, err error) {
		learnt, harmful, err = v.studyOnce(ctx, m, b, n)
		return learnt || harmful != nil, err
	})
	if process.Crashed(err) || process.LacksMemory(err) {
		return learnt, m, nil
	}
	return learnt, harmful, err
}

func (v *verifier) studyOnce(ctx context.Context, m *mismatch, b *inertBytes, try int) (learnt bool, harmful *mismatch, err error) {
	j := &inert.Judge{
		Start: func(ctx context.Context, plans *plan.List) (*process.Session, error) {
			p, _, err := v.start(ctx, trial{plans: plans})
			return p, err
		},
		LoadDisturbs: sync.OnceValues(func() (bool, error) { return v.differsUnder(ctx, plan.Reloaded(v.Inputs, v.frames)) }),
		Inputs:       v.Inputs, Frames: v.frames, Parts: v.Layout.Parts, Rules: v.rules,
	}
	defer j.Close()
	pair := inert.Pair{ByChance: try > 0 || m.check == settings.CheckRepeat || m.check == settings.CheckUnobserved, Loaded: m.parts != nil || m.plans.Deepest() > 0}
	var runs [2]*process.Session
	trials := [2]trial{v.straight, m.trial}
	for i := range runs {
		if i > 0 && try == lateTry {
			time.Sleep(time.Second)
		}
		if runs[i], _, err = v.start(ctx, trials[i]); err != nil {
			return false, nil, err
		}
		defer runs[i].Discard()
		// A save may wipe out what starting up left on the stack, so every other try does without.
		if pair.ByChance && try%2 == 0 {
			reply, err := runs[i].Trace(ctx, protocol.Trace{Peek: &engine.Probe{NoDump: true}})
			if err != nil {
				return false, nil, err
			}
			pair.First[i] = reply.Inspection.Parts
		}
	}
	places, tested, brief := v.passesToStudy(m), 0, inert.Brief
	for n, at := range places {
		var seen [2]*engine.Inspection
		for i, probe := range []struct{ tick, step int }{{at.frame, 0}, {at.tick, at.step}} {
			reply, err := runs[i].Trace(ctx, trials[i].trace(probe.tick+1, &engine.Probe{Step: probe.step, State: true, NoDump: true, Checksum: true}))
			if err != nil {
				return learnt, nil, err
			}
			seen[i] = reply.Inspection
		}
		if pair.Since = at.frame; n > 0 {
			pair.Since = places[n-1].frame + 1
		}
		pair.Frame, pair.A, pair.B = at.frame, j.StateOf(runs[0], seen[0].Parts), j.StateOf(runs[1], seen[1].Parts)
		b.Observe(seen[0].Parts, seen[1].Parts)
		if j.Equal(pair) {
			if harmful == nil && seen[0].Checksum != seen[1].Checksum {
				harmful = at // the game's checksum sees more than it saves, unless the bytes agree by chance
			}
			continue
		}
		j.Types = b.typesOf(v.settings, v.Layout.Parts, seen[0].Parts)
		effort := inert.Thorough
		if tested >= testedPairs && n < len(places)-1 {
			effort = brief
		}
		found, err := j.Decide(ctx, pair, effort)
		if found == nil {
			return learnt, at, err
		}
		b.Add(found)
		b.tried = nil
		learnt, tested = true, tested+1
		if b.moving || b.scattered() {
			brief = inert.Briefest
		} else if j.Rules, err = ignore.Parse(b.rules()); err != nil {
			return false, nil, err
		}
	}
	if learnt {
		harmful = nil
	}
	return learnt, harmful, nil
}

// typesOf reads the parts' layouts once. Whoever shows the desync says if they do not fit.
func (b *inertBytes) typesOf(s settings.Run, parts []result.Part, saved [][]byte) []*debuginfo.Type {
	if b.types == nil {
		var sized []job.SavedPart
		for i, part := range parts {
			sized = append(sized, job.SavedPart{Name: part.Name, Size: len(saved[i])})
		}
		b.parts = parts
		b.types, _ = job.PartTypes(s, sized...)
	}
	return b.types
}

// passesToStudy returns a mismatch, and later passes of its trial that must match the
// straight run, each of a later frame than the one before.
func (v *verifier) passesToStudy(m *mismatch) []*mismatch {
	places, line := []*mismatch{m}, newLineage(m.plans, v.Inputs)
	every := max(1, (v.frames-m.frame+studiedPairs-2)/(studiedPairs-1))
	for line.cursor.Tick <= m.plans.Ticks {
		tick, last := line.cursor.Tick, places[len(places)-1]
		for i, s := range slices.Backward(line.next()) {
			due := s.frame >= last.frame+every || s.frame == v.frames-1 && s.frame > last.frame
			if tick > last.tick && due && s.trueInputs && !s.load && s.frame < v.frames {
				places = append(places, &mismatch{trial: m.trial, tick: tick, step: i, frame: s.frame})
				break
			}
		}
	}
	return places
}
