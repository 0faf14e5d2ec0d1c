package network

// jitterBuffer holds a client's inputs on the server until their frames come.
// Each slot names its frame, so one that the ring has come round to is never
// taken for a new input.
type jitterBuffer struct {
	slots []slot
	next  int // the frame that the server runs next
	fill  int
}

type slot struct {
	frame int
	held  bool
	input []byte
}

// arrival is what became of an input.
type arrival int

const (
	inTime arrival = iota
	tooLate
	tooEarly
)

func newJitterBuffer(size int) jitterBuffer { return jitterBuffer{slots: make([]slot, size)} }

func (b *jitterBuffer) put(frame int, input []byte) arrival {
	switch {
	case frame < b.next:
		return tooLate
	case frame >= b.next+len(b.slots):
		return tooEarly
	}
	if s := &b.slots[frame%len(b.slots)]; !s.holds(frame) {
		*s, b.fill = slot{frame, true, input}, b.fill+1
	}
	return inTime
}

// take moves on by a frame, whether or not its input has come.
func (b *jitterBuffer) take() (input []byte, found bool) {
	s := &b.slots[b.next%len(b.slots)]
	found = s.holds(b.next)
	if found {
		input, b.fill = s.input, b.fill-1
	}
	b.next++
	return input, found
}

func (s *slot) holds(frame int) bool { return s.held && s.frame == frame }
