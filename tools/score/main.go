// Command score runs super-pause on games with planted faults and prints how
// often it gives the right frame, cause and function. It fails below 95%.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/tools/internal/busy"
)

const (
	asProgram = "RBBENCH_SCORE_PROGRAM"
	// leastRight is the share of runs, in percent, that must be right.
	leastRight = 95
	// namedWithin is how long a repeatable spike may take to name.
	namedWithin = 4 * time.Second
)

func main() {
	busy.SpinIfAsked()
	if os.Getenv(asProgram) != "" {
		rbbench.Main(allWorkloads()...)
	}
	rounds := flag.Int("rounds", 5, "how often to run each game")
	only := flag.String("only", "", "a regular expression for the games to run")
	flag.Parse()
	log.SetFlags(0)
	pprof, err := exec.Command("go", "tool", "-n", "pprof").Output()
	if err != nil {
		log.Fatal("finding go tool pprof: ", err)
	}
	s := scorer{rounds: *rounds, only: regexp.MustCompile(*only), pprof: string(bytes.TrimSpace(pprof))}
	if err := s.score(); err != nil {
		log.Fatal(err)
	}
}

type scorer struct {
	rounds          int
	only            *regexp.Regexp
	pprof           string
	longest         time.Duration // to name a repeatable spike
	profiles, right int
	runs            int
}

func (s *scorer) score() error {
	if err := s.scoreGames(faultyGames(), ""); err != nil {
		return err
	}
	right, runs := s.right, s.runs
	stop, err := busy.Start(2)
	if err != nil {
		return err
	}
	defer stop()
	if err := s.scoreGames(cleanGames(), ", beside 2 busy processes"); err != nil {
		return err
	}
	blamed := s.runs - runs - (s.right - right)
	fmt.Printf("\nscore: %d of %d right\nclean games blamed under load: %d of %d\n", right, runs, blamed, s.runs-runs)
	fmt.Printf("longest looping to name a repeatable spike: %.1f s\nprofiles opened in go tool pprof: %d\n", s.longest.Seconds(), s.profiles)
	if right*100 < runs*leastRight || blamed > 0 || s.longest > namedWithin {
		return fmt.Errorf("below the targets: %d%% right, no clean game blamed, named within %.0f s", leastRight, namedWithin.Seconds())
	}
	return nil
}

func (s *scorer) scoreGames(games []plantedGame, note string) error {
	for _, g := range slices.DeleteFunc(games, func(g plantedGame) bool { return !s.only.MatchString(g.Name) }) {
		right := 0
		for range s.rounds {
			res, err := s.run(g.Name)
			if err != nil {
				return fmt.Errorf("%s: %w", g.Name, err)
			}
			if err := g.grade(res); err != nil {
				fmt.Printf("  %s: %v\n  %s\n", g.Name, err, res.Reason)
			} else {
				right++
			}
		}
		fmt.Printf("%d/%d  %s%s\n", right, s.rounds, g.Name, note)
		s.right, s.runs = s.right+right, s.runs+s.rounds
	}
	return nil
}

func (s *scorer) run(name string) (*result.Result, error) {
	dir, err := os.MkdirTemp("", "rbbench-score-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var inputs, log bytes.Buffer
	if err := errors.Join(writeInputs(&inputs), os.WriteFile(filepath.Join(dir, "inputs.csv"), inputs.Bytes(), 0o600)); err != nil {
		return nil, err
	}
	command := exec.Command(self, "run", name, "--inputs", "inputs.csv", "--workers", "2", "--json", "-o", "out")
	command.Dir, command.Env, command.Stderr = dir, append(os.Environ(), asProgram+"=1"), &log
	out, err := command.Output()
	res := new(result.Result)
	if err != nil || json.Unmarshal(out, res) != nil {
		return nil, fmt.Errorf("%w\n%s%s", err, &log, out)
	}
	for _, in := range res.Incidents {
		if in.Loop != nil && (in.Cause == result.CauseCode || in.Cause == result.CauseBlocked) {
			s.longest = max(s.longest, time.Duration(in.Loop.Elapsed))
		}
	}
	return res, s.openProfiles(filepath.Join(dir, "out", "profiles"))
}

func (s *scorer) openProfiles(dir string) error {
	paths, err := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range paths {
		if out, err := exec.Command(s.pprof, "-top", path).CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", path, err, out)
		}
		s.profiles++
	}
	return err
}
