package timing

import (
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// Layout describes a game: what the indexes in its spans stand for.
type Layout struct {
	Abilities []string      `json:"abilities"`
	Tasks     []result.Task `json:"tasks"` // without their statistics
	Parts     []result.Part `json:"parts"`
	// Edges are the orderings enforced among the tasks of each phase.
	Edges [Phases][]scheduler.Edge `json:"edges"`
}

// FixUp names the span that follows the parts in a restore.
const FixUp = "fix-up"

// Name returns the task or part that a span of a phase stands for.
func (l *Layout) Name(phase Phase, index int) string {
	switch {
	case !phase.OnParts() && index < len(l.Tasks):
		return l.Tasks[index].Name
	case phase.OnParts() && index < len(l.Parts):
		return l.Parts[index].Name
	case phase == Restore:
		return FixUp
	}
	return ""
}

// Width is the number of different indexes in the spans of a phase.
func (l *Layout) Width(phase Phase) int {
	if phase.OnParts() {
		return len(l.Parts) + 1
	}
	return len(l.Tasks)
}
