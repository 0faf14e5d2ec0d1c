package superpause

import (
	"errors"
	"fmt"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/blame"
)

// Culprit is the function that makes a tick slower than an ordinary one.
type Culprit struct {
	Function string
	File     string
	Line     int
	// Stack is the call chain down to Function, outermost first, without the
	// standard library.
	Stack []string
	// Excess is the time that Function adds to one iteration.
	Excess time.Duration
	// Firm is false if chance could explain the excess: loop for longer.
	Firm bool
}

// Blame compares a loop of a slow tick with a loop of an ordinary one, each
// scaled to one iteration. Both must be CPU profiles, or both wall-clock ones.
// If ordinary is nil, it names the slow tick's largest cost.
func Blame(slow, ordinary *Capture) (Culprit, error) {
	if slow == nil {
		return Culprit{}, errors.New("superpause: no capture of the slow tick")
	}
	var sides [2]blame.Side
	for i, c := range []*Capture{slow, ordinary} {
		if c == nil {
			continue
		}
		p, err := profile.ParseData(c.Profile)
		if err != nil {
			return Culprit{}, fmt.Errorf("superpause: %w", err)
		}
		sides[i] = blame.Side{Profile: p, Iterations: float64(len(c.Times))}
		if blame.IsWall(p) {
			// Goroutines that sit idle beside the tick are not its cost.
			sides[i].Keep = func(s *profile.Sample) bool { return blame.InTick(s) || !blame.Blocked(s) }
		}
	}
	if ordinary != nil && blame.IsWall(sides[0].Profile) != blame.IsWall(sides[1].Profile) {
		return Culprit{}, errors.New("superpause: cannot compare a CPU profile with a wall-clock one")
	}
	f := blame.Compare(sides[0], sides[1])
	if f.Function == "" {
		return Culprit{}, errors.New("superpause: no function takes longer in the slow tick; if it waits, loop it with Options.Wall")
	}
	return Culprit{f.Function, f.File, f.Line, f.Stack, time.Duration(f.Excess), f.Firm}, nil
}
