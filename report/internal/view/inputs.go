package view

import (
	"fmt"
	"strings"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

const (
	// briefInputs is how many lines of inputs a summary has room for.
	briefInputs = 4
	// briefInputWidth is the characters of each. The page has them whole.
	briefInputWidth = 96
)

// Inputs are inputs by name, a line for each: "p1: jump, aim 412.5".
type Inputs []string

// InputsAt words the players' inputs in one frame.
func InputsAt(inputs []result.Input) (lines Inputs) {
	for _, in := range inputs {
		var words []string
		for _, c := range in.Controls {
			words = append(words, strings.TrimSpace(c.Name+" "+c.Value))
		}
		lines = append(lines, fmt.Sprintf("p%d: %s", in.Player+1, strings.Join(words, ", ")))
	}
	return lines
}

// InputsOver words the inputs of a match, with their frames.
func InputsOver(inputs []result.Input) Inputs {
	lines := InputsAt(inputs)
	for i, in := range inputs {
		if in.LastFrame > in.Frame {
			lines[i] = fmt.Sprintf("frames %d-%d, %s", in.Frame, in.LastFrame, lines[i])
		} else {
			lines[i] = fmt.Sprintf("frame %d, %s", in.Frame, lines[i])
		}
	}
	return lines
}

// Brief is as much of them as a summary has room for.
func (lines Inputs) Brief() (brief []string) {
	for _, line := range format.First(lines, briefInputs) {
		brief = append(brief, format.Shorten(line, briefInputWidth))
	}
	if len(lines) > briefInputs {
		brief = append(brief, "and more, which the page lists")
	}
	return brief
}

// Played is the players' inputs in the incident's frame.
func (f Finding) Played() Inputs { return InputsAt(f.Inputs) }

// Played is the players' inputs in the desync's frame.
func (d Desync) Played() Inputs { return InputsAt(d.Inputs) }

// Played is the inputs that the kept match has left.
func (f Failure) Played() Inputs { return InputsOver(f.Inputs) }
