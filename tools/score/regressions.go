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
	trialRounds       = 100_000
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
		for _, function := range slowedFunctions {
			// A plant's share of a tick drifts with the machine's speed, so each is sized anew.
			prepare := func() (match, error) {
				rounds, err := s.plantSize(base)
				if err != nil {
					return match{}, err
				}
				return slowed(base, function, rounds)
			}
			judge := func(res *result.Result) error { return gradeRegression(res.Comparison, function) }
			if err := s.repeat(t, regressionRounds, prepare, judge); err != nil {
				return err
			}
		}
		return nil
	})
}

// slowed builds the scene with a plant, and returns its gate against the base.
func slowed(base builtScene, function string, rounds int) (match, error) {
	out := filepath.Join(filepath.Dir(base.game), "slowed-"+function)
	m := match{
		name: base.name + "-" + function, program: base.program, ticks: base.ticks, inputs: sceneInputs,
		game: filepath.Join(out, filepath.Base(base.game)), base: base.game,
	}
	return m, runTool("make", "-s", "-B", "-C", scenesFolder, "OUT="+out, fmt.Sprintf("CPPFLAGS=-DSLOWED=%s -DROUNDS=%d", function, rounds), m.game)
}

// plantSize scales a large plant down to the slowdown.
func (s *scorer) plantSize(base builtScene) (int, error) {
	m, err := slowed(base, slowedFunctions[0], trialRounds)
	if err != nil {
		return 0, err
	}
	res, err := s.run(m, "plant-size")
	if err != nil {
		return 0, err
	}
	if change := res.Comparison.Change; change < slowdown {
		return 0, fmt.Errorf("the large plant adds only %.1f%%", 100*change)
	}
	return int(trialRounds * slowdown / res.Comparison.Change), nil
}

func gradeRegression(c *result.Comparison, function string) error {
	fmt.Printf("  measured %+.1f%% on a tick of %v\n", 100*c.Change, time.Duration(c.Changes[0].Base).Round(10*time.Microsecond))
	if c.Verdict != result.Fail || c.Function != function {
		return fmt.Errorf("the verdict is %s in %s, want %s in %s", c.Verdict, cmp.Or(c.Function, "no function"), result.Fail, function)
	}
	return nil
}

func sceneInputs(frame int) []byte { return straight.Inputs(frame, scenePlayers) }
