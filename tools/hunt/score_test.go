package main

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/result"
)

func TestOnlyThePlantedSpikeKeptInTimeIsAFind(t *testing.T) {
	planted := result.Failure{Kind: result.FailureSpike, Places: []string{"games.(*duel).shatterStage"}}
	for name, c := range map[string]struct {
		failure result.Failure
		after   time.Duration
		found   bool
		others  int
	}{
		"in its places":    {planted, time.Second, true, 0},
		"in its summary":   {result.Failure{Kind: result.FailureSpike, Summary: "30 ms in shatterStage"}, time.Second, true, 0},
		"too late":         {planted, 61 * time.Second, false, 0},
		"another function": {result.Failure{Kind: result.FailureSpike, Summary: "animate"}, time.Second, false, 1},
		"another kind":     {result.Failure{Kind: result.FailureCrash, Summary: "shatterStage"}, time.Second, false, 1},
	} {
		o := run{Time: time.Minute}.grade([]result.Failure{c.failure}, "shatterStage", c.after)
		if o.Found != c.found || len(o.Others) != c.others {
			t.Errorf("%s: found is %t with %d others; want %t with %d", name, o.Found, len(o.Others), c.found, c.others)
		}
	}
}

func TestTheTableIsMadeFromAReopenedJournal(t *testing.T) {
	p := plan{firstSeed: 1, seeds: 3, time: time.Minute}
	if err := p.choose("duel,maze", "both", false); err != nil {
		t.Fatal(err)
	}
	j := &journal{filepath.Join(t.TempDir(), "journal.jsonl"), map[run]outcome{}}
	for _, o := range []outcome{
		{run: run{"hunt", "duel", 1, time.Minute}, Found: true, After: 5 * time.Second},
		{run: run{"hunt", "duel", 2, time.Minute}},
		{run: run{"hunt", "duel", 3, time.Minute}, Found: true, After: 2 * time.Second},
		{run: run{"hunt", "maze", 1, time.Minute}},
		{run: run{"hunt", "maze", 2, time.Minute}},
		{run: run{"hunt", "maze", 3, time.Hour}, Found: true, After: time.Second},
		{run: run{"soak", "duel", 1, time.Minute}, Others: []string{"crash: panic"}},
	} {
		if err := j.add(o); err != nil {
			t.Fatal(err)
		}
	}
	j, err := openJournal(j.path)
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	printTable(&table, p, j.outcomes)
	for _, want := range []string{
		"| duel | 2/3 | 3.5 s | 5.0 s | 0/1 | 1 |",
		"| maze | 0/2 |  |  | not run | 0 |",
		"at least 1 of the 2 on 1 of 2 seeds",
		"soak-duel-1-1m0s: crash: panic",
	} {
		if !strings.Contains(table.String(), want) {
			t.Errorf("no %q in:\n%s", want, &table)
		}
	}
}
