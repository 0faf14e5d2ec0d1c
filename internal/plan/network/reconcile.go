package network

import (
	"errors"

	"github.com/rbbench/rbbench/internal/plan"
)

// Oracle answers what only the game can. Its zero value knows nothing.
type Oracle struct {
	// Server has the checksum after each frame of the applied inputs. Without
	// it, any other input counts as another state. It needs a Game.
	Server []uint64
	// Game is a fresh instance to play the client's side on, with room for
	// two snapshots more than the window. Without it, no correction is measured.
	Game Game
	// Slots says that the game has no bytes to count.
	Slots bool
}

// Game runs plans that save after every pass.
type Game interface {
	// Play returns the checksum after each pass.
	Play(p *plan.Plan) ([]uint64, error)
	// Correct is Play for a plan that ends on the frame where the game stands,
	// and also says how that frame's state changed.
	Correct(p *plan.Plan) ([]uint64, Change, error)
}

// Change is what a correction did to the present state.
type Change struct {
	Bytes int
	Moved float64 // the tracked field
}

// ErrDiverged says that the client's and the server's checksums were equal, and
// then differed although their inputs did not.
var ErrDiverged = errors.New("states with the same checksum parted on the same inputs")

// reconciler follows the client's predictions, and corrects those that the
// server's states contradict.
type reconciler struct {
	*Session
	Oracle
	// used holds the inputs of each frame's last pass. One that was wrong but
	// did no harm stays, since the snapshots around it were made with it.
	used   plan.Inputs
	sums   []uint64 // after each frame of those
	agreed int      // the state before this frame is the server's

	played plan.Plan // the last that Game ran
}

// Plan plans the client's ticks.
func (s *Session) Plan(oracle Oracle) (Outcome, error) {
	m, o := s.client.Match, s.outcome()
	r := reconciler{Session: s, Oracle: oracle, used: m.Inputs.AtRest(s.Ticks), sums: make([]uint64, s.Ticks)}
	timeline, log := plan.NewTimeline(m.Inputs.Players, m.Inputs.Size, m.Window, m.Saving), newCorrections(s.Ticks)
	for frame, known := range s.client.knownByTick {
		acked, wrong := min(known, frame), frame
		if first := plan.FirstDifference(s.Applied, r.used, r.agreed, acked); first < acked && r.same(acked) {
			o.Network.Client.Harmless++
		} else if first < acked {
			wrong = first
		}
		r.predict(wrong, frame+1, known)
		change, err := r.correct(wrong, frame, acked)
		r.agreed = min(known, frame+1)
		if err == nil {
			err = r.advance(frame)
		}
		if err != nil {
			return o, err
		}
		if tick := timeline.Tick(plan.News{Inputs: r.used, Known: known, Wrong: wrong, Revisit: frame}); wrong < frame {
			log.add(frame, len(tick.Passes)-1, change)
		}
	}
	wrong := plan.FirstDifference(s.Applied, r.used, r.agreed, s.Ticks)
	r.predict(wrong, s.Ticks, s.Ticks)
	if _, err := r.correct(wrong, s.Ticks, s.Ticks); err != nil {
		return o, err
	}
	o.Plans, o.Network.Causes = timeline.Finish(r.used, wrong), timeline.Causes
	o.Columns = append(o.Columns, log.describe(m.Spec, oracle, o.Network.Client)...)
	return o, nil
}

// same reports whether the state before a frame is known to be the server's.
func (r *reconciler) same(frame int) bool {
	return r.Server != nil && (frame == 0 || r.sums[frame-1] == r.Server[frame-1])
}

// predict fills in the inputs of some frames: the server's before known, and
// after that the client's own with the others' last.
func (r *reconciler) predict(from, to, known int) {
	for frame := from; frame < to; frame++ {
		if last := min(frame, known-1); last >= 0 {
			copy(r.used.Frame(frame), r.Applied.Frame(last))
		}
		if frame >= known {
			copy(r.used.Frame(frame), r.client.ownInput(frame))
		}
	}
}

// correct has the game run the frames from wrong up to end again, if there are
// any. The state before acked must then be the server's.
func (r *reconciler) correct(wrong, end, acked int) (change Change, err error) {
	if r.Game != nil && wrong < end {
		var sums []uint64
		r.played.Resimulate(r.used, wrong, end, 0)
		r.played.Restore, r.played.Keep = wrong, true
		sums, change, err = r.Game.Correct(&r.played)
		copy(r.sums[wrong:], sums)
	}
	if err == nil && r.Server != nil && !r.same(acked) {
		err = ErrDiverged
	}
	return change, err
}

// advance has the game run a new frame.
func (r *reconciler) advance(frame int) error {
	if r.Game == nil {
		return nil
	}
	r.played.Advance(r.used, frame, frame, r.agreed)
	sums, err := r.Game.Play(&r.played)
	copy(r.sums[frame:], sums)
	return err
}
