package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/tools/score/straight"
)

const (
	// slowdown is the planted regression, as a share of a tick.
	slowdown = 0.05
	// trialRounds makes a plant so large that its cost is easily measured.
	trialRounds       = 1_000_000
	regressionTicks   = 200
	regressionRounds  = 2
	regressionPercent = 90
)

// slowedFunctions are those of scenes/chipmunk/patrol.c that can take a plant.
var slowedFunctions = []string{"move_bodies", "look_around", "spread_noise", "fly_sparks", "rank_threats"}

// scoreRegressions slows each function of a library in turn, and has the gate name it.
func (s *scorer) scoreRegressions() error {
	t := s.newTally(fmt.Sprintf("regressions of %.0f%% in a library caught and named", 100*slowdown), regressionPercent)
	return s.eachScene([]scene{{engine: chipmunk, name: "patrol", ticks: regressionTicks}}, func(base builtScene) error {
		rounds, err := plantSize(base)
		if err != nil {
			return err
		}
		for _, function := range slowedFunctions {
			head, err := slowed(base, function, rounds)
			if err != nil {
				return err
			}
			m := match{name: "patrol-" + function, program: head.program, game: head.game, base: base.game, ticks: head.ticks, inputs: sceneInputs}
			judge := func(res *result.Result) error { return gradeRegression(res.Comparison, function) }
			if err := s.repeat(t, regressionRounds, func() (match, error) { return m, nil }, judge); err != nil {
				return err
			}
		}
		return nil
	})
}

// slowed builds the scene with a plant.
func slowed(sc builtScene, function string, rounds int) (builtScene, error) {
	out := filepath.Join(filepath.Dir(sc.game), fmt.Sprint("slowed-", function))
	sc.game = filepath.Join(out, filepath.Base(sc.game))
	return sc, runTool("make", "-s", "-B", "-C", scenesFolder, "OUT="+out, fmt.Sprintf("CPPFLAGS=-DSLOWED=%s -DROUNDS=%d", function, rounds), sc.game)
}

// plantSize finds the rounds that add the slowdown to a pass, by plain timers.
func plantSize(base builtScene) (int, error) {
	large, err := slowed(base, slowedFunctions[0], trialRounds)
	if err != nil {
		return 0, err
	}
	usual, err := base.meanPass()
	if err != nil {
		return 0, err
	}
	slow, err := large.meanPass()
	return int(trialRounds * slowdown * float64(usual) / float64(max(1, slow-usual))), err
}

func (sc builtScene) meanPass() (time.Duration, error) {
	t, err := sc.measure(budgetRuns, middle)
	var sum time.Duration
	for _, frame := range t.straight {
		sum += frame.Step + frame.Save
	}
	return sum / time.Duration(max(1, len(t.straight))), err
}

func gradeRegression(c *result.Comparison, function string) error {
	fmt.Printf("  measured %+.1f%% on a tick of %v\n", 100*c.Change, time.Duration(c.Changes[0].Base).Round(10*time.Microsecond))
	if c.Verdict != result.Fail || c.Function != function {
		return fmt.Errorf("the verdict is %s in %s, want %s in %s", c.Verdict, cmp.Or(c.Function, "no function"), result.Fail, function)
	}
	return nil
}

func sceneInputs(frame int) []byte { return straight.Inputs(frame, scenePlayers) }
