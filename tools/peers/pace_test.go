//go:build unix

package main

import (
	"slices"
	"strings"
	"testing"
)

func entryOf(c *contender, walls ...float64) *entry {
	e := &entry{contender: c}
	for _, wall := range walls {
		e.readings = append(e.readings, reading{wall: wall})
	}
	return e
}

func TestHeatsKeepOurStylesAndEachPeersFastest(t *testing.T) {
	ours, peer, slowPeer := &contender{}, &contender{idioms: []string{"a"}}, &contender{idioms: []string{"a"}}
	kept := []*entry{entryOf(slowPeer, 900, 900), entryOf(peer, 5000, 1)} // disturbed in one heat
	for range finalists + 1 {
		kept = append(kept, entryOf(ours, 800, 800))
	}
	for range finalists - 1 {
		kept = append(kept, entryOf(peer, 2, 2))
	}
	row := trial{entries: append(slices.Clone(kept), entryOf(peer, 3, 3))}
	row.dropSlowStyles()
	if !slices.Equal(row.entries, kept) {
		t.Errorf("kept %d entries, want the first %d", len(row.entries), len(kept))
	}
}

func TestRatioHasTheIntervalOfAMedian(t *testing.T) {
	// Of 11 values, the second and the tenth are the closest with at least 95% between them.
	a, b := entryOf(nil, 11, 1, 10, 2, 9, 3, 8, 4, 7, 5, 6), entryOf(nil, slices.Repeat([]float64{1}, 11)...)
	if ratio, low, high := a.ratioTo(b); ratio != 6 || low != 2 || high != 10 {
		t.Errorf("got %v (%v to %v), want 6 (2 to 10)", ratio, low, high)
	}
}

func TestChooseTrials(t *testing.T) {
	if chosen, err := chooseTrials("paced|fighter"); err != nil || len(chosen) != 2 {
		t.Errorf("got %d rows and %v, want 2", len(chosen), err)
	}
	if _, err := chooseTrials("no such row"); err == nil || !strings.Contains(err.Error(), "paced at 60 Hz") {
		t.Errorf("got %v, want an error that lists the rows", err)
	}
}
