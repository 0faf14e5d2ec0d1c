package page

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// A hunt's pictures are stretched to any width, so their lines are SVG and their words HTML.
// All places are in percent, from the left and from the top.

// mark is some words at a place.
type mark struct {
	X, Y float64
	Text string
}

// huntChart is the worst tick over time. Both axes are logarithmic.
type huntChart struct {
	Search, Random []string // a path for each shard
	Times, Costs   []mark
	Finds          []mark
	Budget         *mark
}

// axis is logarithmic.
type axis struct{ least, most float64 }

func (a axis) at(value int64) float64 {
	return math.Round(1e4*math.Log(min(max(float64(value), a.least), a.most)/a.least)/math.Log(a.most/a.least)) / 100
}

// round lists at most so many of the round values on it.
func (a axis) round(most int) (values []int64) {
	for _, digits := range [][]float64{{1, 1.5, 2, 3, 5, 7}, {1, 2, 5}, {1, 3}, {1}} {
		values = nil
		for power := 1.0; power <= a.most; power *= 10 {
			for _, digit := range digits {
				if value := power * digit; value >= a.least && value <= a.most {
					values = append(values, int64(value))
				}
			}
		}
		if len(values) <= most {
			break
		}
	}
	return values
}

// newHuntChart returns nil if there is nothing to draw.
func newHuntChart(s *result.Soak) *huntChart {
	const margin, earliest = 1.25, float64(10 * time.Millisecond)
	x, y, limit := axis{earliest, 10 * earliest}, axis{math.Inf(1), 0}, s.Shards[0].Settings.Budget
	first := math.Inf(1)
	for _, shard := range s.Shards {
		if shard.Hunt == nil {
			return nil
		}
		x.most = max(x.most, float64(shard.Elapsed))
		for _, p := range shard.Hunt.Growth {
			if p.Worst > 0 {
				first = min(first, float64(p.At))
				y = axis{min(y.least, float64(cmp.Or(p.Random, p.Worst))/margin), max(y.most, float64(max(p.Worst, limit))*margin)}
			}
		}
	}
	if y.most == 0 {
		return nil
	}
	x.least = min(max(first, x.least, x.most/1000), x.most/2)
	if limit > 0 {
		y.least = min(y.least, float64(limit)/margin)
	}
	step := func(path *string, at, cost int64) {
		if cost > 0 && *path == "" {
			*path = fmt.Sprintf("M%g %.2f", x.at(at), 100-y.at(cost))
		} else if cost > 0 {
			*path += fmt.Sprintf("H%gV%.2f", x.at(at), 100-y.at(cost))
		}
	}
	c := &huntChart{Search: make([]string, len(s.Shards)), Random: make([]string, len(s.Shards))}
	for i, shard := range s.Shards {
		for _, p := range shard.Hunt.Growth {
			step(&c.Search[i], p.At, p.Worst)
			step(&c.Random[i], p.At, p.Random)
		}
	}
	const mostMarks = 7
	for _, at := range x.round(mostMarks) {
		c.Times = append(c.Times, mark{X: x.at(at), Text: fmt.Sprintf("%g s", time.Duration(at).Seconds())})
	}
	for _, cost := range y.round(mostMarks) {
		c.Costs = append(c.Costs, mark{Y: 100 - y.at(cost), Text: fmt.Sprintf("%g ms", float64(cost)/1e6)})
	}
	for i, f := range s.Failures {
		c.Finds = append(c.Finds, mark{X: x.at(f.After), Text: fmt.Sprint(i + 1)})
	}
	if limit > 0 {
		c.Budget = &mark{Y: 100 - y.at(limit), Text: "budget " + wording.Duration(limit)}
	}
	return c
}

// inputRoll is a match's inputs, a row for each control of each player.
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
