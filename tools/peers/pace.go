//go:build unix

package main

import (
	"cmp"
	"fmt"
	"slices"
	"time"
)

// A style is an idiom, and how it prepares for the deadline of a paced run.
// rbbench has one way, Pool.SleepUntil. The others are tried in many.
type style struct {
	idiom string
	// lead is how early the caller wakes. It hands the other worker a task that spins
	// until the deadline, and spins itself. With no lead, it just sleeps.
	lead     time.Duration
	pin      bool // each worker keeps to a CPU of its own
	rehearse bool // the caller first warms its caches on the graph, with the work left out
}

// fromOutside is the idiom whose caller is a third thread. It has no core to spin on.
const fromOutside = "run"

var (
	cppLeads = []time.Duration{200 * time.Microsecond, 400 * time.Microsecond, time.Millisecond}
	// goLead allows for time.Sleep, which is up to 1 ms late.
	goLead = 2 * time.Millisecond
)

// After heats rounds, each contender goes on with only its fastest few styles.
const (
	heats     = 2
	finalists = 3
)

func (s style) String() string {
	text := s.idiom
	if s.lead > 0 {
		text += fmt.Sprintf(", awake %v early", s.lead)
	}
	if s.pin {
		text += ", pinned"
	}
	if s.rehearse {
		text += ", rehearsed"
	}
	return text
}

// numbers returns the LEAD, PIN and REHEARSE of a request.
func (s style) numbers() []int {
	bit := map[bool]int{true: 1}
	return []int{int(s.lead), bit[s.pin], bit[s.rehearse]}
}

// styles returns the ways in which a contender takes part with one idiom.
func (t *trial) styles(c *contender, idiom string) []style {
	styles := []style{{idiom: idiom}}
	switch {
	case t.period == 0 || idiom == fromOutside:
	case idiom == channels:
		styles = append(styles, style{idiom: idiom, lead: goLead})
	case c.cpp:
		for _, lead := range cppLeads {
			styles = append(styles,
				style{idiom: idiom, lead: lead},
				style{idiom: idiom, lead: lead, pin: true},
				style{idiom: idiom, lead: lead, pin: true, rehearse: true})
		}
	}
	return styles
}

// dropSlowStyles keeps all of rbbench's entries and the other contenders' finalists.
func (t *trial) dropSlowStyles() {
	bySpeed := slices.SortedFunc(slices.Values(t.entries), func(a, b *entry) int { return cmp.Compare(a.bestWall(), b.bestWall()) })
	seen, slow := map[*contender]int{}, map[*entry]bool{}
	for _, e := range bySpeed {
		seen[e.contender]++
		slow[e] = e.contender.idioms != nil && seen[e.contender] > finalists
	}
	t.entries = slices.DeleteFunc(t.entries, func(e *entry) bool { return slow[e] })
}

// bestWall is that of the entry's best round, so that one disturbed heat does not drop it.
func (e *entry) bestWall() float64 {
	return slices.MinFunc(e.readings, func(a, b reading) int { return cmp.Compare(a.wall, b.wall) }).wall
}
