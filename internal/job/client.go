package job

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/wording"
)

// asClient plans a client's match as if every wrong input changed the state.
func (m Match) asClient(s settings.Run, notes *Notes) (Match, error) {
	modelled := m.modelled(s)
	if need := modelled.ClientWindow(); need > plan.MaxDepth {
		notes.Noticef("a client would need a window of %d frames, and the limit is %d, so it pauses and its inputs come late: lower rtt, lead or --rate", need, plan.MaxDepth)
	} else if m.Depth < need {
		notes.Noticef("--rollback %d is too small a window for a client's round trip and lead, so it may pause and its inputs come late: use --rollback %d or more", m.Depth, need)
	}
	o, err := network.Connect(modelled).Plan(network.Oracle{})
	if err != nil {
		return m, err
	}
	return m.withOutcome(s, o)
}

// rehearseClient plays the server's side and then the client's, to learn which
// predictions need correcting. The match's inputs become those that the server
// applied.
func (j Job) rehearseClient(ctx context.Context) (Match, error) {
	m := j.Match
	session := network.Connect(m.modelled(j.Settings))
	if plan.FirstDifference(m.Inputs, session.Applied, 0, session.Ticks) < session.Ticks {
		if m.Recording != nil && m.Recording.Clip != nil {
			j.Notes.Notice("this network changes the clip's inputs, so the run is of another match and does not say whether the spike comes back: leave out --net for that")
		}
		m.Recording = nil // its checksums are of another match
	}
	m.Pressed, m.Inputs = new(m.Inputs), session.Applied
	sums, err := j.playServer(ctx, session)
	if err != nil {
		return m, err
	}
	o, err := j.playClient(ctx, session, sums)
	if errors.Is(err, network.ErrDiverged) {
		j.Notes.Notice("the client's state parted from the server's on the same inputs, so the checksum misses some state or the game desyncs: every wrong input is corrected, whatever it changed")
		o, err = j.playClient(ctx, session, nil)
	}
	if err != nil {
		return m, err
	}
	return m.withOutcome(j.Settings, o)
}

// onOneThread is the job's game with other plans, for a rehearsal.
func (j Job) onOneThread(plans *plan.List) process.Options {
	o := j.Process()
	o.Plans, o.Game.Workers = plans, 1
	return o
}

// playServer returns the server's checksum after each frame.
func (j Job) playServer(ctx context.Context, s *network.Session) (sums []uint64, err error) {
	j.Notes.Stage("playing the server", s.Ticks)
	err = j.onOneThread(plan.Straight(s.Applied, s.Ticks)).With(ctx, func(p *process.Session) error {
		const batch = 256 // ticks between two steps of the progress bar
		for len(sums) < s.Ticks {
			t := protocol.Trace{To: min(len(sums)+batch, s.Ticks), Serial: true}
			if len(sums) == 0 && j.Settings.Net.Track != "" {
				t.To, t.Probe = 1, &engine.Probe{State: true}
			}
			reply, err := p.Trace(ctx, t)
			if err == nil && t.Probe != nil {
				err = j.checkTracked(reply.Inspection.Dump)
			}
			if err != nil {
				return err
			}
			sums = append(sums, reply.Sums...)
			j.Notes.Advance(len(sums))
		}
		return nil
	})
	return sums, err
}

// checkTracked refuses a field that is no number in the first frame's dump.
func (j Job) checkTracked(dump []byte) error {
	field := j.Settings.Net.Track
	if len(dump) == 0 {
		return fmt.Errorf("--net: cannot track %s, as %s has no dump: give it one, or leave track out", field, j.Settings.Workload.Name)
	}
	if _, isNumber := trackable(protocol.FieldOf(dump, field)); isNumber {
		return nil
	}
	var numbers []string
	for name, value := range (ignore.Rules{}).Kept(dump) {
		if _, isNumber := trackable(string(value)); isNumber {
			numbers = append(numbers, string(name))
		}
	}
	if alike := slices.DeleteFunc(slices.Clone(numbers), func(name string) bool {
		return !strings.HasSuffix(strings.ToLower(name), "."+strings.ToLower(field))
	}); len(alike) > 0 {
		numbers = alike
	}
	const listed = 8
	hint := "it has none, so leave track out"
	if meant, found := wording.Closest(field, numbers); found {
		hint = fmt.Sprintf("did you mean %q?", meant)
	} else if len(numbers) > 0 {
		hint = "want one such as " + strings.Join(numbers[:min(len(numbers), listed)], ", ")
	}
	return fmt.Errorf("--net: cannot track %.80q, as it is not a number in the dump of %s: %s", field, j.Settings.Workload.Name, hint)
}

// trackable reads a number that is small enough to add up.
func trackable(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && math.Abs(x) <= math.MaxFloat32
}

// playClient plans a client that compares its states with the server's
// checksums, or without those its inputs.
func (j Job) playClient(ctx context.Context, s *network.Session, server []uint64) (o network.Outcome, err error) {
	j.Notes.Stage("finding the client's corrections", s.Ticks)
	// These plans never run. They only make room for the window's snapshots.
	depth := min(j.Match.Depth, s.Ticks)
	room := plan.Forced(plan.NewInputs(depth+1, s.Applied.Players, s.Applied.Size), depth+1, depth)
	err = j.onOneThread(room).With(ctx, func(p *process.Session) (err error) {
		game := &rehearsed{ctx, p, j.Notes, j.Settings.Net.Track}
		o, err = s.Plan(network.Oracle{Server: server, Game: game, Slots: slices.Contains(p.Layout.Abilities, "slots")})
		return err
	})
	return o, err
}

// rehearsed is a game process as a network.Game. It runs plans that are not
// among the process's own, untimed.
type rehearsed struct {
	ctx      context.Context
	process  *process.Session
	observer Observer
	tracked  string // a field of the dump, or empty
}

func (r *rehearsed) Play(p *plan.Plan) ([]uint64, error) {
	r.observer.Advance(p.Passes[0].Frame)
	reply, err := r.process.Trace(r.ctx, protocol.Trace{Serial: true, Rehearsal: &protocol.Rehearsal{Plan: p}})
	if err != nil {
		return nil, err
	}
	return reply.Sums, nil
}

func (r *rehearsed) Correct(p *plan.Plan) (_ []uint64, change network.Change, _ error) {
	reply, err := r.process.Trace(r.ctx, protocol.Trace{Serial: true, Rehearsal: &protocol.Rehearsal{Plan: p, Compare: true, Field: r.tracked}})
	if err != nil {
		return nil, change, err
	}
	for _, changed := range reply.Inspection.Parts {
		change.Bytes += len(changed)
	}
	was, is, _ := strings.Cut(string(reply.Inspection.Dump), "\n")
	before, had := trackable(was)
	if after, has := trackable(is); had && has {
		change.Moved = after - before
	}
	return reply.Sums, change, nil
}
