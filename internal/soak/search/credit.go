package search

import (
	"slices"

	"github.com/rbbench/rbbench/internal/plan/controls"
)

const (
	// One trial's part in the credit of a guide, and in that of them all.
	guideCredit, commonCredit = 0.15, 0.02
	// One control in evenOdds is picked without regard to credit.
	evenOdds = 4
)

// shares divides 1 among the controls that some inputs work. It is nil without a layout.
func (h *hands) shares(inputs []byte) []float32 {
	if h.layout == nil {
		return nil
	}
	touched := slices.Clone(h.rest)
	for at, b := range inputs {
		touched[at%h.size] |= b
	}
	shares, used := make([]float32, len(h.layout.Fields)), float32(0)
	for i, f := range h.layout.Fields {
		if f.Get(touched) != f.Rest() {
			shares[i], used = 1, used+1
		}
	}
	for i := range shares {
		shares[i] /= max(used, 1)
	}
	return shares
}

// giveCredit credits the controls at the end of some inputs with reaching new cells of some
// guides, and perhaps with a surprise.
func (s *Search) giveCredit(inputs []byte, reached []*guide, surprised bool) {
	const presses = 2
	h := s.hands
	used := h.shares(inputs[max(0, len(inputs)-presses*h.gap*s.width):])
	if surprised {
		h.keys = addCredit(h.keys, used, guideCredit)
	}
	for _, g := range reached {
		g.credit = addCredit(g.credit, used, guideCredit)
		h.credit = addCredit(h.credit, used, commonCredit*s.watch.worth(g.axes[0])/float32(len(reached)))
	}
}

// addCredit moves credit a part of the way to some shares.
func addCredit(credit, shares []float32, part float32) []float32 {
	if credit == nil && shares != nil {
		credit = make([]float32, len(shares))
	}
	for i, share := range shares {
		credit[i] += part * (share - credit[i])
	}
	return credit
}

// draw returns an index by its weight's square, which favours the few that matter over those
// that were only there too. It is -1 if all are 0.
func (h *hands) draw(weights []float32) int {
	var total float32
	for _, w := range weights {
		total += w * w
	}
	left := h.random.Float32() * total
	for i, w := range weights {
		if left -= w * w; left < 0 {
			return i
		}
	}
	return -1
}

// fields picks a few controls, or all. Keeping to a few lets play go on for long without the
// one that would spoil it.
func (h *hands) fields() (fields []controls.Field) {
	if h.layout == nil {
		return nil
	}
	all, counts := h.layout.Fields, []int{1, 1, 2, 2, 3, 3, 4, 6}
	for range counts[h.random.IntN(len(counts))] {
		at := -1
		if h.oneIn(2) {
			at = h.draw(h.favoured)
		} else if h.oneIn(2) {
			at = h.draw(h.keys)
		}
		if at < 0 {
			at = h.draw(h.credit)
		}
		if at < 0 || h.oneIn(evenOdds) {
			at = h.random.IntN(len(all))
		}
		fields = append(fields, all[at])
	}
	return fields
}
