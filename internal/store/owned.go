package store

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/store/swap"
)

// owned holds the files that rbbench wrote in a folder, and that are still as
// it left them. No other is ever replaced or removed.
type owned struct {
	dir   string
	files map[string]bool // false for one that has changed since
}

// findOwned looks at the result in dir, and at those of some scenarios in it.
func findOwned(dir string, scenarios ...string) owned {
	o := owned{dir, map[string]bool{}}
	for _, folder := range append([]string{"."}, scenarios...) {
		o.addResult(folder)
		o.addCombined(folder)
	}
	return o
}

func (o owned) add(folder, name string, unchanged bool) {
	if name == "." || !fs.ValidPath(name) || !filepath.IsLocal(name) {
		return
	}
	name = path.Join(folder, name)
	if info, err := os.Lstat(filepath.Join(o.dir, name)); err == nil && info.Mode().IsRegular() {
		o.files[name] = o.files[name] || unchanged || info.Size() == 0
	}
}

var pausedProfile = regexp.MustCompile(`^tick-\d+(-frame-\d+)?-(cpu|wall|diff|heap)\.pb\.gz$`)

func (o owned) addResult(folder string) {
	dir := os.DirFS(filepath.Join(o.dir, folder))
	m := manifestOf(dir)
	for name, hash := range m {
		o.add(folder, name, hash == "" || hash == swap.Hash(dir, name))
		// A soak's failure or a triage's group is a result too, and may have been rendered again.
		if inner := path.Dir(name); isSummary(name) && filepath.IsLocal(inner) && (folder == "." && (path.Dir(inner) == failuresDir || inner == WorstDir) || path.Dir(inner) == GroupsDir) {
			o.addResult(path.Join(folder, inner))
		}
	}
	o.add(folder, swap.ListFile, true)
	o.add(folder, swap.HashesFile, true)
	paused, _ := fs.ReadDir(dir, PausedDir) // most results have none
	for _, e := range paused {
		if m != nil && pausedProfile.MatchString(e.Name()) {
			o.add(folder, path.Join(PausedDir, e.Name()), true)
		}
	}
}

// manifestOf returns the manifest of the result in dir, makes one up if that is
// lost, and returns nil if there is no result.
func manifestOf(dir fs.FS) swap.Manifest {
	m := swap.ReadManifest(dir)
	for _, r := range recognizers {
		hash, listed := m[r.summary]
		if m != nil && !listed {
			continue
		}
		summary := swap.ReadSmall(dir, r.summary)
		files, ours := r.recognize(dir, summary)
		switch {
		case ours && (!listed || hash != "" && hash != swap.HashBytes(summary)):
			// The manifest is lost, or another result has been copied over its own.
			made := swap.Manifest{}
			maps.Copy(made, m)
			for _, name := range files {
				made[name] = ""
			}
			return made
		case listed && (ours || isCutShort(summary)):
			m[r.summary] = "" // a damaged result must be replaceable
			return m
		case listed && hash == "":
			return nil // the user cleared the result away, and the names may be theirs now
		}
	}
	return m
}

// isCutShort reports whether text could be the start of a summary.
func isCutShort(text []byte) bool {
	const start = `{"format":`
	compact := strings.Join(strings.Fields(string(text[:min(len(text), 2*len(start))])), "")
	return text != nil && !json.Valid(text) && (strings.HasPrefix(compact, start) || strings.HasPrefix(start, compact))
}

// clashes lists what is the user's, or could not be written over, among names.
// A name that ends in a slash is a folder.
func (o owned) clashes(names []string) (taken []string) {
	for _, name := range names {
		for p := path.Clean(name); p != "."; p = path.Dir(p) {
			info, err := os.Lstat(filepath.Join(o.dir, p))
			if err != nil {
				continue
			}
			// With no result here, a folder with the name of one of its own is the user's.
			ourFolder := info.IsDir() && p != name && (len(o.files) > 0 || p+"/" != name)
			if ourFile := p == name && o.files[p]; !ourFolder && !ourFile && !slices.Contains(taken, p) {
				taken = append(taken, p)
			}
		}
	}
	return taken
}

// check fails if a result cannot have all of names.
func (o owned) check(names ...string) error {
	taken := o.clashes(names)
	if len(taken) == 0 {
		return nil
	}
	why := "is not from an rbbench result"
	if _, listed := o.files[taken[0]]; listed {
		why += ", or has been changed since"
	}
	return fmt.Errorf("%s %s, and a result needs its name: move it, or name another folder with -o%s", filepath.Join(o.dir, taken[0]), why, likewise(taken[1:]))
}

func likewise(more []string) string {
	const most = 20 // all of one result's
	switch {
	case len(more) == 0:
		return ""
	case len(more) > most:
		more = append(more[:most], "and more")
	}
	return "; the same goes for " + strings.Join(more, ", ")
}

// names lists the files that may be removed.
func (o owned) names() (names []string) {
	for name, unchanged := range o.files {
		if unchanged {
			names = append(names, name)
		}
	}
	return names
}

// CheckReport fails if rendering the result in dir again would destroy a file of
// the user's.
func CheckReport(dir string, k *Kind) error {
	if taken := findOwned(dir).clashes(k.report); len(taken) > 0 {
		return fmt.Errorf("%s is not as rbbench wrote it, and the report needs its name: move it away%s", filepath.Join(dir, taken[0]), likewise(taken[1:]))
	}
	return nil
}
