package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/store/swap"
)

// searchDepth reaches the scenarios in history/COMMIT/ARTIFACT/rbbench-out.
const searchDepth = 4

func holds(dir, name string) bool {
	swap.Recover(dir)
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// folderOf forgives naming a summary, such as result.json, in place of its folder.
func folderOf(path, summary string) string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.Base(path) == summary {
		return filepath.Dir(path)
	}
	return path
}

func resultDir(path string) string { return folderOf(path, "result.json") }

// holding lists the folders in dir that have a summary.
func holding(dir, summary string) (dirs []string) {
	entries, _ := os.ReadDir(dir) // loading dir says what is wrong with it
	for _, e := range entries {
		if inner := filepath.Join(dir, e.Name()); holds(inner, summary) {
			dirs = append(dirs, inner)
		}
	}
	return dirs
}

// storedDirs returns the result folders that a path stands for, and whether
// they are scenarios.
func storedDirs(path string) (dirs []string, scenarios bool) {
	top := resultDir(path)
	if x, found := store.ReadIndex(top); found && top == path {
		for _, name := range x.Scenarios {
			dirs = append(dirs, filepath.Join(top, filepath.Base(name)))
		}
	} else if !holds(top, "result.json") {
		dirs = holding(top, "result.json")
	}
	if len(dirs) == 0 {
		return []string{top}, false
	}
	return dirs, true
}

func sameDir(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// soakDirs returns the soaks that a path stands for: itself, or the folders in
// it other than out, as downloaded artifacts lie.
func soakDirs(path, out string) (dirs []string) {
	path = folderOf(path, "soak.json")
	switch {
	case holds(path, "result.json"), holds(path, "sweep.json"), holds(path, store.IndexFile):
		return nil
	case holds(path, "soak.json"):
		return []string{path}
	}
	return slices.DeleteFunc(holding(path, "soak.json"), func(dir string) bool { return sameDir(dir, out) })
}

// search gathers the result folders under some paths, each once.
type search struct {
	results []string
	others  []string // sweeps and soaks
	seen    map[string]bool
}

func (s *search) walk(dir string, depth int) (found bool) {
	_, gate := store.ReadIndex(dir)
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
