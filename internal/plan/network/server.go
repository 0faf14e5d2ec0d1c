package network

import (
	"time"

	"github.com/rbbench/rbbench/internal/plan"
)

// inputPacket holds a client's inputs for the frames from from up to to.
type inputPacket struct{ from, to int }

// statePacket stands for the server's state after the frames before known, and
// the inputs that led to it.
type statePacket struct {
	known int
	// ahead is how far the client's newest input was beyond the frames that had
	// been run. It is the buffer's fill, but goes on below empty and above full.
	ahead int
}

// server runs a frame every period once its buffer has the lead, and from then
// on waits for nobody. The other players' inputs are always on time.
type server struct {
	*Match
	inbox  *link[inputPacket]
	outbox *link[statePacket]
	period time.Duration
	next   time.Duration // when it next wakes

	buffer  jitterBuffer
	heard   int // one past the client's newest input
	applied plan.Inputs

	fills, underruns []int64      // by frame
	missed           map[int]bool // frames whose inputs have still not come
	late, overruns   int
}

func newServer(m *Match) *server {
	return &server{
		Match: m, inbox: newLink[inputPacket](m.Spec, m.period(), m.Seed, 1), outbox: newLink[statePacket](m.Spec, m.period(), m.Seed, 0),
		period: m.serverPeriod(), buffer: newJitterBuffer(m.Spec.Buffer),
		applied: m.Inputs.AtRest(m.Ticks), missed: map[int]bool{},
	}
}

func (m *Match) serverPeriod() time.Duration {
	return time.Duration(float64(m.period()) * (1 + m.Spec.Drift))
}

func (s *server) wake() {
	now := s.next
	s.next += s.period
	for f, found := s.inbox.receive(now); found; f, found = s.inbox.receive(now) {
		s.unpack(f.packet)
	}
	// A client sends no further than its window, so a longer lead would never come.
	if s.buffer.next > 0 || s.heard >= min(s.Spec.Lead, s.Window+1) {
		ahead := s.heard - s.buffer.next
		s.runFrame()
		s.outbox.send(now, statePacket{known: s.buffer.next, ahead: ahead})
	}
}

func (s *server) unpack(p inputPacket) {
	for frame := p.from; frame < min(p.to, s.Ticks); frame++ {
		switch fate := s.buffer.put(frame, s.ownInput(frame)); {
		case fate == tooLate && s.missed[frame]:
			delete(s.missed, frame)
			s.late++
		case fate == tooEarly && frame >= s.heard: // a copy is not counted again
			s.overruns++
		}
	}
	// The client plays on after the last frame, so that the buffer does not
	// seem to drain there.
	for frame := max(p.from, s.Ticks); frame < p.to; frame++ {
		s.buffer.put(frame, nil)
	}
	s.heard = max(s.heard, p.to)
}

// ownInput is what the client's player pressed.
func (m *Match) ownInput(frame int) []byte {
	if m.Inputs.Players == 0 {
		return nil
	}
	return m.Inputs.Player(frame, 0)
}

func (s *server) runFrame() {
	frame, fill := s.buffer.next, s.buffer.fill
	input, found := s.buffer.take()
	if frame >= s.Ticks {
		return
	}
	own := len(s.ownInput(frame))
	copy(s.applied.Frame(frame), input)
	copy(s.applied.Frame(frame)[own:], s.Inputs.Frame(frame)[own:])
	s.fills, s.underruns = append(s.fills, int64(fill)), append(s.underruns, 0)
	if !found {
		s.underruns[frame], s.missed[frame] = 1, true
	}
}
