package controls

import "github.com/rbbench/rbbench/game"

// hand works an axis, a range or a choice, as a row of moves: it travels to a value,
// and stays there for a while.
type hand struct {
	Field
	moves                  deck
	from, to               float64
	began, arrives, leaves int // frames
}

// move is where a hand goes next.
type move int

const (
	toMin move = iota
	toMax
	anywhere
	nearby
	jump // anywhere, at once
)

var (
	// A stick is mostly pushed all the way.
	axisMoves = []move{toMin, toMax, toMin, toMax, anywhere, anywhere}
	// A cursor mostly makes small corrections.
	rangeMoves = []move{toMin, toMax, jump, anywhere, anywhere, nearby, nearby, nearby}

	flick, pushed, letGo = span{0.03, 0.1}, span{0.15, 0.9}, span{0.1, 0.6}
	glide, dwell         = span{0.15, 0.7}, span{0, 0.4}
)

const (
	// One push of an axis in flickOdds follows the last without a rest.
	flickOdds = 3
	// nearShare is how far, of its whole range, a small correction goes at most.
	nearShare = 0.1
	// A choice stays for longestChoice seconds at most, and for less if it takes that
	// to have them all in about choiceRound.
	longestChoice, choiceRound = 1.5, 8.0
)

func newHand(f Field) hand { return hand{Field: f, to: f.Rest()} }

// next returns the value in a frame. It is called for each in turn.
func (h *hand) next(c clock, frame int) float64 {
	if frame >= h.leaves {
		h.from = h.to
		travel, stay := h.choose(c)
		h.began, h.arrives = frame-1, frame-1+c.frames(travel)
		h.leaves = h.arrives + c.frames(stay)
	}
	if frame >= h.arrives {
		return h.to
	}
	t := float64(frame-h.began) / float64(h.arrives-h.began)
	return between(h.from, h.to, t*t*(3-float64(2*t))) // which sets off and stops gently
}

// choose sets the next value.
func (h *hand) choose(c clock) (travel, stay span) {
	switch h.Kind {
	case game.Choice:
		h.to = h.Min + float64(h.moves.deal(c, len(h.Choices)))
		return span{}, span{betweenPresses.least, min(longestChoice, choiceRound/float64(len(h.Choices)))}
	case game.Axis:
		if h.from != h.Rest() && c.IntN(flickOdds) > 0 {
			h.to = h.Rest()
			return flick, letGo
		}
		h.to = h.target(c, axisMoves[h.moves.deal(c, len(axisMoves))])
		return flick, pushed
	}
	m := rangeMoves[h.moves.deal(c, len(rangeMoves))]
	if h.to = h.target(c, m); m == jump || h.leaves == 0 { // it starts anywhere
		return span{}, dwell
	}
	return glide, dwell
}

func (h *hand) target(c clock, m move) float64 {
	switch m {
	case toMin:
		return h.Min
	case toMax:
		return h.Max
	case nearby:
		return between(h.from, between(h.Min, h.Max, c.Float64()), nearShare)
	}
	return between(h.Min, h.Max, c.Float64())
}

// between is the value a share t of the way from a to b. It does not overflow for
// far bounds. The conversions keep a processor from fusing the operations, so that a
// seed gives the same inputs everywhere.
func between(a, b, t float64) float64 {
	return min(max(float64(a*(1-t))+float64(b*t), min(a, b)), max(a, b))
}
