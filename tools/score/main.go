// Command score measures how often rbbench names the right frame, cause and
// function. README.md describes its parts, and how to add a scene.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/tools/internal/busy"
	"github.com/rbbench/rbbench/tools/score/straight"
)

// asProgram is set in a process that is to be rbbench with the planted games.
const asProgram = "RBBENCH_SCORE_PROGRAM"

var parts = map[string]func(*scorer) error{
	"planted":     (*scorer).scorePlanted,
	"clean":       (*scorer).scoreClean,
	"engines":     func(s *scorer) error { return s.scoreScenes("real-engine scenes", firstScenes) },
	"fresh":       func(s *scorer) error { return s.scoreScenes("fresh real-engine scenes", freshScenes) },
	"more":        func(s *scorer) error { return s.scoreScenes("more real-engine scenes", moreScenes) },
	"regressions": (*scorer).scoreRegressions,
	"shapes":      (*scorer).scoreShapes,
	"answers":     (*scorer).checkAnswers,
}

func main() {
	busy.SpinIfAsked()
	straight.TimeIfAsked()
	if os.Getenv(asProgram) != "" {
		rbbench.Main(allWorkloads()...)
	}
	log.SetFlags(0)
	s := new(scorer)
	picked := flag.String("parts", "planted,clean,engines,fresh,regressions,shapes", "the parts to score, or answers to check the scenes' answers with timers and perf")
	flag.TextVar(&s.only, "only", regexp.MustCompile(""), "a regular `expression` for the games and scenes to run")
	flag.IntVar(&s.rounds, "rounds", 0, "how often to run each game (default 5 for planted games, 3 for scenes)")
	flag.StringVar(&s.keep, "keep", "", "keep each run's inputs, result and command in this `folder`")
	flag.StringVar(&s.builder.tree, "tree", "", "score the rbbench in this checkout's `folder`, as its files are now")
	flag.BoolVar(&s.everyFrame, "frames", false, "with -parts answers, print the times of every frame")
	flag.BoolVar(&s.unprivileged, "unprivileged", false, "run rbbench as a user who is not root, with perf_event_open refused")
	flag.Parse()
	if err := s.score(strings.Split(*picked, ",")); err != nil {
		log.Fatal(err)
	}
}

type scorer struct {
	only         regexp.Regexp
	rounds       int
	keep         string
	everyFrame   bool
	unprivileged bool
	builder      builder
	summary
}

func (s *scorer) score(picked []string) error {
	if i := slices.IndexFunc(picked, func(name string) bool { return parts[name] == nil }); i >= 0 {
		return fmt.Errorf("there is no part %q: want planted, clean, engines, fresh, more, regressions, shapes or answers", picked[i])
	}
	if _, err := os.Stat(scenesFolder); err != nil {
		return errors.New("run the score in the repository's root, as make score does")
	}
	for _, name := range picked {
		fmt.Printf("\n== %s\n", name)
		if err := parts[name](s); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	fmt.Println()
	return s.print(os.Stdout)
}
