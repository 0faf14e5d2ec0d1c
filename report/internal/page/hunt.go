package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/result"
)

// inputRoll is a match's inputs, a row for each control of each player. It is
// stretched to any width, so its places are in percent.
type inputRoll struct {
	Rows        []inputRow
	First, Last int     // frames
	Event       float64 // where the failure is
	Frame       int
}

type inputRow struct {
	Name   string
	player int
	// Held covers the frames in which it is away from rest, and Below those of them in which
	// its value is negative.
	Held, Below string
}

// newInputRoll returns nil for a match with no inputs. frame is that of what they led to.
func newInputRoll(inputs []result.Input, frame int) *inputRoll {
	const mostRows = 40
	if len(inputs) == 0 {
		return nil
	}
	r := &inputRoll{First: inputs[0].Frame, Last: inputs[0].Frame, Frame: frame}
	for _, in := range inputs {
		r.Last = max(r.Last, in.Frame, in.LastFrame, frame)
	}
	at := func(frame int) float64 { return 100 * float64(frame-r.First) / float64(r.Last-r.First+1) }
	r.Event = max(0, math.Round(100*at(frame))/100)
	for _, in := range inputs {
		box := fmt.Sprintf("M%.3f 0H%.3fV1H%.3[1]fz", at(in.Frame), at(max(in.Frame, in.LastFrame)+1))
		for _, c := range in.Controls {
			name := fmt.Sprintf("p%d %s", in.Player+1, c.Name)
			i := slices.IndexFunc(r.Rows, func(row inputRow) bool { return row.Name == name })
			if i < 0 && len(r.Rows) == mostRows {
				continue
			} else if i < 0 {
				i, r.Rows = len(r.Rows), append(r.Rows, inputRow{Name: name, player: in.Player})
			}
			if strings.HasPrefix(c.Value, "-") {
				r.Rows[i].Below += box
			} else {
				r.Rows[i].Held += box
			}
		}
	}
	slices.SortStableFunc(r.Rows, func(a, b inputRow) int { return cmp.Compare(a.player, b.player) })
	return r
}
