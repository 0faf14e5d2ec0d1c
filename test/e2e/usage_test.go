package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
)

func init() {
	register(game.Workload{Name: "cyclic", New: func(game.Setup) (game.Game, error) { return cyclic{new(counter)}, nil }})
}

// cyclic has two tasks that wait for each other.
type cyclic struct{ *counter }

func (c cyclic) Tasks() []game.Task {
	return []game.Task{
		{Name: "hen", After: []string{"egg"}, Run: c.Step},
		{Name: "egg", After: []string{"hen"}, Run: c.Step},
	}
}

func TestBadUsageExitsBeforeAnyWork(t *testing.T) {
	s := newSandbox(t)
	s.write("file", "not a recording")
	s.write("broken.toml", "[[task]]\nname = 'input\n")
	s.write("cycle.toml", "[[task]]\nname = 'hen'\ncost = '1us'\nafter = ['egg']\n[[task]]\nname = 'egg'\ncost = '1us'\nafter = ['hen']\n")
	for line, wants := range map[string][]string{
		"":                         {"Usage"},
		"rnu":                      {`"rnu"`, "run"},
		"run --tick 5":             {"--ticks"},
		"run -out=x":               {"write --out"},
		"run --ticks":              {"--ticks"},
		"run --ticks 0":            {"--ticks", "from 1"},
		"run --rollback -1":        {"--rollback", "from 0"},
		"run --rate NaN":           {"--rate"},
		"gate --budget fast":       {"--budget", "fast"},
		"run --pause never":        {"--pause", "replay, live, off"},
		"run --set fault":          {"key=value"},
		"run --set colour=red":     {"colour"},
		"run counter fighter":      {"[WORKLOAD]"},
		"run figther":              {`"figther"`, "fighter"},
		"run -o file/out":          {"file/out", "-o"},
		"run broken.toml":          {"broken.toml:2"},
		"run cycle.toml":           {"cycle.toml", "hen", "egg"},
		"run cyclic":               {"hen", "egg"},
		"run missing.toml":         {"missing.toml"},
		"run --inputs missing.csv": {"missing.csv"},
		"inspect file":             {"file"},
		"report nowhere":           {"nowhere"},
	} {
		p := s.run(line).wantExit(2)
		wantText(t, p.stderr.String(), wants...)
		if _, err := os.Stat(s.path(defaultOut)); err == nil || p.stdout.String() != "" || strings.Contains(p.stderr.String(), "measuring") {
			t.Fatalf("%q did some work:\n%s\n%s", line, &p.stderr, &p.stdout)
		}
	}
	wantEmpty(t, s.temp)
}

func TestHelp(t *testing.T) {
	s := newSandbox(t)
	wantText(t, s.run("--help").wantExit(0).stdout.String(), "run", "gate", "report", "inspect", "list")
	wantText(t, s.run("help gate").wantExit(0).stdout.String(), "Examples", "--budget")
}
