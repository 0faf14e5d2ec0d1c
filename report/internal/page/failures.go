package page

import (
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// failureCard is a failed budget on the page.
type failureCard struct {
	view.FailedBudget
	ID       string
	Flames   flameSet
	Listings listings
}

func newFailureCard(r *result.Result, f view.FailedBudget, place int, flames *flameDrawer, sources *lister) failureCard {
	graph := flameGraph{Name: "CPU", Caption: fmt.Sprintf("What %s covers in tick %d", f.Check.Name, f.Tick), path: f.Profile, whole: "its time"}
	if f.Waits {
		graph.Name = "Wall clock"
	}
	if slices.ContainsFunc(r.Incidents, func(in result.Incident) bool { return in.DiffProfile == f.Profile }) { // its evidence is an incident's
		graph.Name, graph.Caption, graph.Difference, graph.whole = "Difference from an ordinary tick", "What the incident adds to a tick", true, "the excess"
	}
	graph.scale.Total = f.Profiled
	return failureCard{
		FailedBudget: f, ID: fmt.Sprint("failure-", place+1), Flames: flames.draw(f.Function, !graph.Difference, graph),
		Listings: listings{"Where the time goes", "shares of " + wording.Duration(f.Profiled), sources.chain(f.Chain, f.Profiled)},
	}
}

// Cards returns the failed budgets that have evidence of their own.
func (p resultPage) Cards() []failureCard {
	return slices.DeleteFunc(slices.Clone(p.Failures), func(f failureCard) bool { return !f.Found })
}

// CardOf returns the card of one of a failed budget's incidents.
func (p resultPage) CardOf(f view.Finding) card {
	return p.Findings[slices.IndexFunc(p.Findings, func(c card) bool { return c.Tick == f.Tick && c.Label == f.Label })]
}
