package main

import (
	"fmt"
	"io"
	"slices"
	"time"
)

// tally is one command's runs on one game.
type tally struct {
	runs   int
	finds  []time.Duration // sorted
	others []string
}

// printTable shows the plan's games and seeds, for both commands if the journal has them.
func printTable(w io.Writer, p plan, outcomes map[run]outcome) {
	fmt.Fprintf(w, "| Game | `hunt` found | Median | Slowest | `soak` found | Other failures |\n|---|---|---|---|---|---|\n")
	var others []string
	for _, g := range p.games {
		hunt, soak := p.tally("hunt", g.Name, outcomes), p.tally("soak", g.Name, outcomes)
		median, slowest := "", ""
		if n := len(hunt.finds); n > 0 {
			median, slowest = seconds((hunt.finds[(n-1)/2]+hunt.finds[n/2])/2), seconds(hunt.finds[n-1])
		}
		fmt.Fprintf(w, "| %s | %s | %s | %s | %s | %d |\n", g.Name, hunt.found(), median, slowest, soak.found(), len(hunt.others)+len(soak.others))
		others = slices.Concat(others, hunt.others, soak.others)
	}
	fmt.Fprintf(w, "\nEach run had %s. The times are of the runs that found the spike.\n", seconds(p.time))
	if good, seeds := p.goodSeeds(outcomes); seeds > 0 && len(p.games) > 1 {
		fmt.Fprintf(w, "`hunt` found at least %d of the %d on %d of %d seeds.\n", len(p.games)-1, len(p.games), good, seeds)
	}
	if len(others) > 0 {
		fmt.Fprint(w, "\nOther failures:\n\n")
	}
	for _, other := range others {
		fmt.Fprintf(w, "    %s\n", other)
	}
}

func (p plan) tally(command, game string, outcomes map[run]outcome) tally {
	var t tally
	for n := range p.seeds {
		o, done := outcomes[run{command, game, p.firstSeed + n, p.time}]
		if done {
			t.runs++
		}
		if o.Found {
			t.finds = append(t.finds, o.After)
		}
		for _, other := range o.Others {
			t.others = append(t.others, o.name()+": "+other)
		}
	}
	slices.Sort(t.finds)
	return t
}

func (t tally) found() string {
	if t.runs == 0 {
		return "not run"
	}
	return fmt.Sprintf("%d/%d", len(t.finds), t.runs)
}

// goodSeeds counts the seeds on which hunt played every game, and those of them
// on which it missed at most one.
func (p plan) goodSeeds(outcomes map[run]outcome) (good, seeds int) {
	for n := range p.seeds {
		played, found := 0, 0
		for _, g := range p.games {
			o, done := outcomes[run{"hunt", g.Name, p.firstSeed + n, p.time}]
			if done {
				played++
			}
			if o.Found {
				found++
			}
		}
		if played == len(p.games) {
			seeds++
			if found >= played-1 {
				good++
			}
		}
	}
	return good, seeds
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.1f s", d.Seconds()) }
