package superpause

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/superpause/internal/blame"
)

// Culprit is the function that makes a tick slower than an ordinary one.
type Culprit struct {
	Function string
	File     string
	Line     int
	// Stack is the game's calls down to Function, outermost first.
	Stack []string
	// Event is the outermost caller in Stack that runs only when Function does, if the
	// source shows one. It stays the same when another of its calls is the heaviest.
	Event string
	// Chain leads from Function to where the time goes. Its source lines have
	// numbers and shares, but no text.
	Chain []result.Link
	// Excess is the time that Function adds to one iteration.
	Excess time.Duration
	// Firm is false if chance could explain the excess: loop for longer.
	Firm bool
	// Unnamed says that Function is only an offset in a stripped library.
	Unnamed bool
	// Task is the value of the label "task" under which Function takes most time.
	Task string
	// Costs are the functions that add most by themselves, largest first.
	Costs []result.Cost
	// Totals are given even if no function is to blame.
	Totals Totals
}

// Totals compare two captures as wholes, for one iteration. They are in
// nanoseconds, or for a heap profile in bytes.
type Totals struct {
	Ordinary float64 // all of the ordinary capture
	Excess   float64 // what the slow capture has beyond that
	Error    float64 // the standard error of Excess
	// Collecting and SystemCalls are parts of Excess.
	Collecting, SystemCalls float64
}

// ErrNoCulprit says that the slow tick's profile has nothing beyond the other's.
var ErrNoCulprit = errors.New("superpause: no function takes longer in the slow tick; if it waits, loop it with Options.Wall")

// Blame compares a loop of a slow tick with a loop of an ordinary one, each
// scaled to one iteration. Both must be CPU profiles, or both wall-clock ones.
// If ordinary is nil, it names the slow tick's largest cost.
//
// It names the function that a programmer would open: the game's own, and not a
// dependency's, a dispatcher or a one-line helper. To tell those apart, it reads
// the source files that the profiles name, if they are there.
func Blame(slow, ordinary *Capture) (Culprit, error) { return blameBy(blame.Compare, slow, ordinary) }

// BlameChange is [Blame] for two builds doing the same work. It names the function
// that changed, even a helper or one inside a dependency, and gives no Chain.
func BlameChange(head, base *Capture) (Culprit, error) { return blameBy(blame.Changed, head, base) }

// Settled reports whether two captures have samples enough, so that looping for longer
// is unlikely to change the Function or the Chain that [Blame] gives. It asks more than
// Firm, which says only that the function's excess is real. It stays false while two
// functions are about tied.
func Settled(slow, ordinary *Capture) bool {
	a, b, err := sides(slow, ordinary)
	return err == nil && blame.Settled(a, b)
}

func blameBy(compare func(slow, ordinary blame.Side) blame.Finding, slow, ordinary *Capture) (Culprit, error) {
	a, b, err := sides(slow, ordinary)
	if err != nil {
		return Culprit{}, err
	}
	f := compare(a, b)
	c := Culprit{
		Function: f.Function, File: f.File, Line: f.Line, Stack: f.Stack, Event: f.Event, Chain: f.Chain, Excess: time.Duration(f.Excess), Firm: f.Firm,
		Unnamed: blame.IsOffset(f.Function), Costs: f.Costs, Totals: Totals{f.Ordinary, f.Total, f.Error, f.Collecting, f.SystemCalls},
	}
	if c.Function == "" {
		return c, ErrNoCulprit
	}
	c.Task = taskOf(a.Profile, c.Function)
	return c, nil
}

// Diff returns the profile of the slow tick minus that of the ordinary one,
// each scaled to one iteration.
func Diff(slow, ordinary *Capture) ([]byte, error) {
	a, b, err := sides(slow, ordinary)
	if err != nil {
		return nil, err
	}
	if a.Profile == nil || b.Profile == nil {
		return nil, errors.New("superpause: a difference needs two profiles")
	}
	p, err := blame.Diff(a, b)
	if err != nil {
		return nil, err
	}
	return encode(p)
}

func sides(slow, ordinary *Capture) (a, b blame.Side, err error) {
	if slow == nil {
		return a, b, errors.New("superpause: no capture of the slow tick")
	}
	a, errSlow := slow.side()
	b, errOrdinary := ordinary.side()
	if a.Profile != nil && b.Profile != nil && blame.IsWall(a.Profile) != blame.IsWall(b.Profile) {
		return a, b, errors.New("superpause: cannot compare a CPU profile with a wall-clock one")
	}
	return a, b, cmp.Or(errSlow, errOrdinary)
}

func taskOf(p *profile.Profile, function string) string {
	times := map[string]int64{"": 0}
	for _, s := range p.Sample {
		if task := s.Label["task"]; len(task) > 0 && blame.Calls(s, function) {
			times[task[0]] += s.Value[1]
		}
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(times)), func(a, b string) int { return cmp.Compare(times[a], times[b]) })
}
