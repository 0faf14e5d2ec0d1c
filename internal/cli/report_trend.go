package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

// trendDir is where a trend goes without -o.
const trendDir = "rbbench-trend"

// searchDepth reaches the scenarios in history/COMMIT/ARTIFACT/rbbench-out.
const searchDepth = 4

func holds(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// search gathers the result folders under some paths, each once.
type search struct {
	results []string
	others  []string // sweeps and soaks
	seen    map[string]bool
}

func (s *search) walk(dir string, depth int) (found bool) {
	_, gate := readIndex(dir)
	switch {
	case gate:
		scenarios, _ := storedDirs(dir)
		for _, scenario := range scenarios {
			if holds(scenario, "result.json") { // an interrupt may have come first
				s.add(scenario)
			}
		}
		return true
	case holds(dir, "result.json"):
		s.add(dir)
		return true
	case holds(dir, "sweep.json"), holds(dir, "soak.json"):
		s.others = append(s.others, dir)
		return true
	case depth == 0:
		return false
	}
	entries, _ := os.ReadDir(dir) // loading an operand says what is wrong with it
	for _, e := range entries {
		if !e.Type().IsRegular() && !strings.HasPrefix(e.Name(), ".") && s.walk(filepath.Join(dir, e.Name()), depth-1) {
			found = true
		}
	}
	return found
}

// add knows a folder again under another name, such as a link named latest.
func (s *search) add(dir string) {
	name, _ := filepath.Abs(dir)
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	if !s.seen[name] {
		s.seen[name], s.results = true, append(s.results, dir)
	}
}

// findResults keeps an operand that holds nothing, for loading to explain. An
// earlier trend, which a shell's * takes in, is passed over.
func findResults(operands []string) *search {
	s := &search{seen: map[string]bool{}}
	for _, operand := range operands {
		if dir := resultDir(operand); !s.walk(dir, searchDepth) && !store.HoldsTrend(dir) {
			s.add(dir)
		}
	}
	return s
}

func (a *App) reportTrend(ctx context.Context, found *search, out string, asJSON bool) error {
	out = cmp.Or(out, trendDir)
	if err := store.CheckTrend(out); err != nil {
		return err
	}
	var trend report.Trend
	for _, dir := range found.results {
		res, err := result.LoadSummary(dir)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		trend.Add(dir, res)
	}
	if others := found.others; len(others) > 0 {
		a.progress().Notice(fmt.Sprintf("a trend takes no sweep or soak: left out %s, such as %q", wording.Count(len(others), "folder"), others[0]))
	}
	if err := report.WriteTrend(out, &trend); err != nil {
		return err
	}
	if asJSON {
		return printJSON(a.Stdout, &trend)
	}
	return a.printer(out).Trend(a.Stdout, &trend)
}
