package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/tools/internal/busy"
)

const (
	plantedRounds = 5
	sceneRounds   = 3
	busyProcesses = 2
	shapeCount    = "2000"
)

// repeat runs a game, has judge grade each result, and prints the game's score.
func (s *scorer) repeat(t *tally, rounds int, prepare func() (match, error), judge func(*result.Result) error) error {
	before := *t
	var m match
	for round := range cmp.Or(s.rounds, rounds) {
		var err error
		if m, err = prepare(); err != nil {
			return err
		}
		res, err := s.run(m, fmt.Sprintf("%s-%d", m.name, round+1))
		if err != nil {
			return fmt.Errorf("%s: %w", m.name, err)
		}
		t.count(m.name, judge(res))
	}
	fmt.Printf("%d/%d  %s\n", t.right-before.right, t.runs-before.runs, m.name)
	return nil
}

func (s *scorer) scorePlanted() error {
	return s.scoreGames(s.newTally("planted games", plantedPercent), faultyGames(), "")
}

func (s *scorer) scoreGames(t *tally, games []plantedGame, suffix string) error {
	for _, g := range games {
		if !s.only.MatchString(g.Name) {
			continue
		}
		program, err := s.builder.program(plantedPackage)
		if err != nil {
			return err
		}
		m := match{name: g.Name + suffix, program: program, game: g.Name, ticks: matchTicks, inputs: plantedInputs}
		err = s.repeat(t, plantedRounds, func() (match, error) { return m, nil }, func(res *result.Result) error {
			s.noteLooping(res)
			return errors.Join(grade(res, g.Want...), gradeTrend(res, g.Trend))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scorer) noteLooping(res *result.Result) {
	for _, in := range res.Incidents {
		if in.Loop != nil && (in.Cause == result.CauseCode || in.Cause == result.CauseBlocked) {
			s.longest = max(s.longest, time.Duration(in.Loop.Elapsed))
		}
	}
}

// eachScene builds the scenes that are asked for and installed, and visits them.
func (s *scorer) eachScene(scenes []scene, visit func(builtScene) error) error {
	for _, sc := range scenes {
		if !s.only.MatchString(sc.fullName()) {
			continue
		}
		if !sc.engine.installed() {
			s.skip(fmt.Sprintf("%s is not installed: %s", sc.engine.name, sc.engine.install))
			continue
		}
		built, err := s.builder.scene(sc)
		if err == nil {
			err = visit(built)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *scorer) scoreScenes(title string, scenes []scene) error {
	named, chains := s.newTally(title, scenePercent), s.newTally(title+", chain reaches the engine", scenePercent)
	return s.eachScene(scenes, func(sc builtScene) error {
		return s.repeat(named, sceneRounds, sc.slowMatch, func(res *result.Result) error {
			if sc.inEngine {
				chains.count(sc.fullName(), gradeChain(res, sc.want.Function, sc.engine.functions))
			}
			return grade(res, sc.want)
		})
	})
}

func (s *scorer) scoreClean() error {
	if err := s.scoreCleanOnce("clean games not blamed, quiet", "-quiet"); err != nil {
		return err
	}
	stop, err := busy.Start(busyProcesses)
	if err != nil {
		return err
	}
	defer stop()
	return s.scoreCleanOnce(fmt.Sprintf("clean games not blamed, beside %d busy processes", busyProcesses), "-busy")
}

func (s *scorer) scoreCleanOnce(title, suffix string) error {
	t := s.newTally(title, 100)
	if err := s.scoreGames(t, cleanGames(), suffix); err != nil {
		return err
	}
	return s.eachScene(slices.Concat(firstScenes, freshScenes), func(sc builtScene) error {
		prepare := func() (match, error) {
			m, err := sc.cleanMatch()
			m.name += "-clean" + suffix
			return m, err
		}
		return s.repeat(t, sceneRounds, prepare, func(res *result.Result) error { return grade(res) })
	})
}

// scoreShapes runs the test that puts generated cost shapes through the
// analysis. It prints its own score, and fails below its own target.
func (s *scorer) scoreShapes() error {
	const test = "TestGeneratedShapes"
	if !s.only.MatchString("shapes") {
		return nil
	}
	command := exec.Command("go", "test", "./internal/diagnose", "-run", test, "-count=1", "-v", "-shapes", shapeCount)
	command.Dir, command.Stdout, command.Stderr = s.builder.tree, os.Stdout, os.Stderr
	s.newTally(test+" passes, on "+shapeCount+" shapes", 100).count(test, command.Run())
	return nil
}
