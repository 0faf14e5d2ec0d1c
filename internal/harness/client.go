package harness

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/wording"
)

// planClient plans a client's match as if every wrong input changed the state.
func (j *Job) planClient() error {
	m := j.match()
	if need := m.ClientWindow(); need > plan.MaxDepth {
		j.notice("a client would need a window of %d frames, and the limit is %d, so it pauses and its inputs come late: lower rtt, lead or --rate", need, plan.MaxDepth)
	} else if m.Window < need {
		j.notice("--rollback %d is too small a window for a client's round trip and lead, so it may pause and its inputs come late: use --rollback %d or more", m.Window, need)
	}
	o, err := network.Connect(m).Plan(network.Oracle{})
	if err != nil {
		return err
	}
	return j.adopt(o)
}

// rehearseClient plays the server's side and then the client's, to learn which
// predictions need correcting. The job's inputs become those that the server
// applied.
func (j *Job) rehearseClient(ctx context.Context) error {
	if j.options.Given == nil {
		j.options.Given = new(j.inputs) // what the players pressed, for another rehearsal
	}
	m := j.match()
	m.Inputs = *j.options.Given
	session := network.Connect(m)
	if j.inputs = session.Applied; plan.FirstDifference(m.Inputs, j.inputs, 0, session.Ticks) < session.Ticks {
		j.recording = nil // its checksums are of another match
	}
	sums, err := j.playServer(ctx, session)
	if err != nil {
		return err
	}
	if err = j.playClient(ctx, session, sums); !errors.Is(err, network.ErrParted) {
		return err
	}
	const parted = "the client's state parted from the server's on the same inputs, so the checksum misses some state or the game desyncs: every wrong input is corrected, whatever it changed"
	if !slices.Contains(j.res.Notices, parted) {
		j.notice(parted)
	}
	return j.playClient(ctx, session, nil)
}

// inRehearsal runs work on a game process of one thread that has some plans.
func (j *Job) inRehearsal(ctx context.Context, plans *plan.List, work func(*child.Process) error) error {
	o := j.childOptions()
	o.Game.Plans, o.Game.Workers = filepath.Join(j.scratch, "rehearsal-"+plansFile), 1
	if err := os.WriteFile(o.Game.Plans, plans.Bytes(), 0o600); err != nil {
		return err
	}
	return inProcess(ctx, o, work)
}

// playServer returns the server's checksum after each frame.
func (j *Job) playServer(ctx context.Context, s *network.Session) (sums []uint64, err error) {
	j.env.Observer.Stage("playing the server", s.Ticks)
	err = j.inRehearsal(ctx, plan.Straight(s.Applied, s.Ticks), func(p *child.Process) error {
		const batch = 256
		for len(sums) < s.Ticks {
			t := child.Trace{To: min(len(sums)+batch, s.Ticks), Serial: true}
			if len(sums) == 0 && j.options.Net.Track != "" {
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
			j.env.Observer.Advance(len(sums))
		}
		return nil
	})
	return sums, err
}

// checkTracked refuses a field that is no number in the first frame's dump.
func (j *Job) checkTracked(dump []byte) error {
	field := j.options.Net.Track
	if len(dump) == 0 {
		return fmt.Errorf("--net: cannot track %s, as %s has no dump: give it one, or leave track out", field, j.res.Workload)
	}
	if _, isNumber := trackable(child.FieldOf(dump, field)); isNumber {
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
	return fmt.Errorf("--net: cannot track %.80q, as it is not a number in the dump of %s: %s", field, j.res.Workload, hint)
}

// trackable reads a number that is small enough to add up.
func trackable(text string) (float64, bool) {
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil && math.Abs(x) <= math.MaxFloat32
}

// playClient adopts the plans of a client that compares its states with the
// server's checksums, or without those its inputs.
func (j *Job) playClient(ctx context.Context, s *network.Session, server []uint64) error {
	j.env.Observer.Stage("finding the client's corrections", s.Ticks)
	// These plans never run. They only make room for the window's snapshots.
	depth := min(j.options.Rollback, s.Ticks)
	room := plan.Forced(plan.NewInputs(depth+1, j.inputs.Players, j.inputs.Size), depth+1, depth)
	return j.inRehearsal(ctx, room, func(p *child.Process) error {
		o, err := s.Plan(network.Oracle{Server: server, Game: &rehearsed{ctx, j, p}, Slots: slices.Contains(p.Layout.Abilities, "slots")})
		if err != nil {
			return err
		}
		return j.adopt(o)
	})
}

// rehearsed is a game process as a network.Game.
type rehearsed struct {
	ctx     context.Context
	job     *Job
	process *child.Process
}

func (r *rehearsed) Play(p *plan.Plan) ([]uint64, error) {
	r.job.env.Observer.Advance(p.Passes[0].Frame)
	return r.process.Rehearse(r.ctx, p)
}

func (r *rehearsed) Correct(p *plan.Plan) ([]uint64, network.Change, error) {
	sums, d, err := r.process.Revise(r.ctx, p, r.job.options.Net.Track)
	change := network.Change{Bytes: d.Bytes}
	before, had := trackable(d.Before)
	if after, has := trackable(d.After); had && has {
		change.Moved = after - before
	}
	return sums, change, err
}
