package cli

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/internal/soak"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

// mergedDir is where shards are merged without -o. It is not the default of
// soak, where one of them may lie.
const mergedDir = "rbbench-soak"

func sameDir(a, b string) bool {
	x, errA := os.Stat(a)
	y, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(x, y)
}

// soakDirs returns the soaks that a path stands for: itself, or the folders in
// it other than out, as downloaded artifacts lie.
func soakDirs(path, out string) (dirs []string) {
	if filepath.Base(path) == "soak.json" && !holds(path, "soak.json") {
		path = filepath.Dir(path)
	}
	switch {
	case holds(path, "result.json"), holds(path, "sweep.json"), holds(path, indexFile):
		return nil
	case holds(path, "soak.json"):
		return []string{path}
	}
	entries, _ := os.ReadDir(path) // loading it as a result says what is wrong
	for _, e := range entries {
		if dir := filepath.Join(path, e.Name()); holds(dir, "soak.json") && !sameDir(dir, out) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// reportSoaks renders a soak again or merges several. Some operand must name one.
func (a *App) reportSoaks(operands []string, out string, asJSON bool) error {
	var dirs, others []string
	for _, operand := range operands {
		soaks := soakDirs(operand, cmp.Or(out, mergedDir))
		dirs = append(dirs, soaks...)
		if len(soaks) == 0 {
			others = append(others, operand)
		}
	}
	switch {
	case len(others) > 0:
		return fmt.Errorf("%s holds no soak.json, so it cannot be merged with the soak in %s: leave it out", others[0], dirs[0])
	case len(dirs) == 1 && out == "" && (sameDir(dirs[0], operands[0]) || filepath.Base(operands[0]) == "soak.json"):
		res, err := result.LoadSoak(dirs[0])
		if err == nil {
			err = report.WriteSoak(dirs[0], res)
		}
		if err != nil {
			return err
		}
		return a.showSoak(res, dirs[0], asJSON)
	}
	out = cmp.Or(out, mergedDir)
	if slices.ContainsFunc(dirs, func(dir string) bool { return sameDir(dir, out) }) {
		return fmt.Errorf("the merged soak would replace %s, which is one of its parts: name another folder with -o", out)
	}
	stage, err := store.PrepareSoak(out)
	if err != nil {
		return err
	}
	defer stage.Discard()
	res, err := soak.Merge(dirs, stage.Dir())
	if err == nil {
		out, err = publishSoak(res, stage)
	}
	if err != nil {
		return err
	}
	return a.showSoak(res, out, asJSON)
}
