package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
)

const (
	outputFile = "game-output.txt"
	// chattyLines is how many lines the chatty game prints as it starts.
	chattyLines = 3000
)

func init() {
	w := games[0]
	w.Name, w.Description = "chatty", "prints a long log"
	w.New = func(s game.Setup) (game.Game, error) {
		for n := range chattyLines {
			fmt.Printf("log line %d.\n", n+1)
		}
		return newCounter(s)
	}
	register(w)
}

func TestAGamesOutputIsKeptInTheResult(t *testing.T) {
	t.Parallel()
	for line, shown := range map[string]int{
		"run chatty" + untimed:                           50,
		"run chatty --game-output terminal" + untimed:    chattyLines,
		"gate chatty --config quiet.toml" + untimed:      0,
		"verify chatty":                                  50,
		"sweep chatty --rollback 0,1 --game-output file": 0,
	} {
		t.Run(line, func(t *testing.T) {
			s := newSandbox(t)
			s.write("quiet.toml", "game_output = 'file'\n")
			terminal := s.run(line + " --ticks 10").wantExit(0).stderr.String()
			if n := strings.Count(terminal, "log line"); n != shown || strings.Contains(terminal, outputFile) != (shown == 50) {
				t.Errorf("%d lines were shown, want %d:\n%.2000s", n, shown, terminal)
			}
			if n := strings.Count(string(s.read(defaultOut, outputFile)), "log line"); n != chattyLines {
				t.Errorf("%d lines were kept", n)
			}
			s.run("run --ticks 10" + untimed).wantExit(0)
			if _, err := os.Stat(s.path(defaultOut, outputFile)); err == nil {
				t.Error("a silent game's result has the file")
			}
		})
	}
}

func TestACrashShowsTheGamesLastLines(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{"panic", "exit", "fatal --game-output file"} {
		t.Run(flags, func(t *testing.T) {
			s := newSandbox(t)
			p := s.run("run chatty" + untimed + "--set fault=" + flags).wantExit(1)
			last := fmt.Sprintf("log line %d.", chattyLines-2)
			if n := strings.Count(p.stderr.String()+p.stdout.String(), last); n != 1 {
				t.Errorf("%q was shown %d times", last, n)
			}
			wantText(t, string(s.read(defaultOut, outputFile)), last)
		})
	}
}
