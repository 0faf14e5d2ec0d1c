package network

import "github.com/rbbench/rbbench/internal/plan"

// predictor fills in the inputs that a peer lacks, by repeating the last ones
// that it has.
type predictor struct {
	truth, used plan.Inputs
	side        int
	known       int // the frames before it were final in the last tick
}

func newPredictor(truth plan.Inputs, ticks, side int) predictor {
	return predictor{truth: truth, used: truth.AtRest(ticks), side: side}
}

// news is what a peer knows at a frame, once it has the other's inputs before
// received.
func (p *predictor) news(frame, received int, anyInput bool) plan.News {
	n := plan.News{Inputs: p.used, Known: min(received, frame+1), Wrong: frame, Revisit: frame}
	if arrived := min(n.Known, frame); p.known < arrived {
		if wrong := p.firstWrong(arrived); wrong < arrived {
			n.Wrong = wrong
		}
		if anyInput {
			n.Revisit = p.known
		}
	}
	// After right predictions, this rewrites the same ones.
	for f := p.known; f <= frame; f++ {
		for player := range p.truth.Players {
			from := f
			if remote := (player == 0) != (p.side == 0); remote {
				from = min(f, n.Known-1)
			}
			if from >= 0 {
				copy(p.used.Player(f, player), p.truth.Player(from, player))
			}
		}
	}
	p.known = n.Known
	return n
}

// firstWrong returns the first frame before end that was predicted wrongly, or
// else end.
func (p *predictor) firstWrong(end int) int {
	return plan.FirstDifference(p.truth, p.used, p.known, end)
}
