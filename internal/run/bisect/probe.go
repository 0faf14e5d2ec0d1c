package bisect

import (
	"context"
	"slices"
	"time"

	"github.com/rbbench/rbbench/result"
)

// Probe is one measurement.
type Probe struct {
	Question Question `json:"question"`
	Answer   Answer   `json:"answer"`
}

// Question asks for a measurement of the commit Head.
type Question struct {
	Kind     Kind   `json:"kind"`
	Scenario string `json:"scenario,omitempty"`
	Head     string `json:"head"`
	// These are for a comparison. Without MaxTime, it may take all of --max-time.
	Base      string        `json:"base,omitempty"`
	Threshold float64       `json:"threshold,omitempty"`
	MaxTime   time.Duration `json:"max_time_ns,omitempty"`
	// Budget names the only one to judge.
	Budget string `json:"budget,omitempty"`
}

// Kind is what a question asks for.
type Kind string

// The kinds.
const (
	Compare Kind = "compare" // with Base, and nothing else
	Judge   Kind = "judge"   // by Budget, or else by all the budgets
	Confirm Kind = "confirm" // a whole gate against Base, with profiles and a report
)

// Answer has Skip, which may be of the base, or what its question asked for.
type Answer struct {
	Skip       *Skip              `json:"skip,omitempty"`
	Comparison *result.Comparison `json:"comparison,omitempty"`
	// Checks lacks a budget on something that the commit does not have.
	Checks   []result.Check `json:"checks,omitempty"`
	Function string         `json:"function,omitempty"`
	Result   string         `json:"result,omitempty"` // a folder in the output folder
}

// whole reports whether a stored probe has what the search will read of it.
func (p Probe) whole() bool {
	q, a := p.Question, p.Answer
	if a.Skip != nil {
		return a.Skip.Commit == q.Head || a.Skip.Commit == q.Base
	}
	return q.Kind == Judge || a.Comparison != nil
}

// prober answers questions. An error ends the search.
type prober func(context.Context, Question) (Answer, error)

// journal answers from an earlier search's probes for as long as it is asked the
// same questions in the same order. So a question that is repeated to make sure
// is measured again.
type journal struct {
	probes  []Probe
	asked   int
	measure prober
	save    func([]Probe) error
}

func (j *journal) ask(ctx context.Context, q Question) (Answer, error) {
	if j.asked < len(j.probes) && j.probes[j.asked].Question == q {
		j.asked++
		return j.probes[j.asked-1].Answer, nil
	}
	a, err := j.measure(ctx, q)
	if ctx.Err() != nil { // what an interrupt cut short is no answer
		return a, ctx.Err()
	} else if err != nil {
		return a, err
	}
	j.probes = append(slices.Clip(j.probes[:j.asked]), Probe{q, a})
	j.asked++
	return a, j.save(j.probes)
}
