package store

import (
	"encoding/json"
	"fmt"
	"io/fs"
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
		// A soak's failure is a result too, and may have been rendered again.
		if inner := path.Dir(name); folder == "." && path.Dir(inner) == failuresDir && isSummary(name) {
			o.addResult(inner)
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
		case listed && (ours || isCutShort(summary)):
			m[r.summary] = "" // a damaged result must be replaceable
			return m
		case listed && hash == "":
			return nil // the user cleared the result away, and the names may be theirs now
		case ours:
			m = swap.Manifest{}
			for _, name := range files {
				m[name] = ""
			}
			return m
		}
	}
	return m
}

// isCutShort reports whether text could be the start of a summary.
func isCutShort(text []byte) bool {
	const start = `{"format":`
	compact := strings.Join(strings.Fields(string(text[:min(len(text), 2*len(start))])), "")
	return !json.Valid(text) && (strings.HasPrefix(compact, start) || strings.HasPrefix(start, compact))
}

// check fails if writing one of names would destroy something of the user's, or
// could not succeed. A name that ends in a slash is a folder.
func (o owned) check(names ...string) error {
	for _, name := range names {
		for p := path.Clean(name); p != "."; p = path.Dir(p) {
			info, err := os.Lstat(filepath.Join(o.dir, p))
			if err != nil {
				continue
			}
			unchanged, listed := o.files[p]
			// With no result here, a folder with the name of one of its own is the user's.
			ourFolder := info.IsDir() && p != name && (len(o.files) > 0 || p+"/" != name)
			if ourFolder || p == name && unchanged {
				continue
			}
			why := "is not from an rbbench result"
			if listed {
				why += ", or has been changed since"
			}
			return fmt.Errorf("%s %s, and a result needs its name: move it, or name another folder with -o", filepath.Join(o.dir, p), why)
		}
	}
	return nil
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
	o := findOwned(dir)
	if i := slices.IndexFunc(k.report, func(name string) bool { return o.check(name) != nil }); i >= 0 {
		return fmt.Errorf("%s is not as rbbench wrote it, and the report needs its name: move it away", filepath.Join(dir, k.report[i]))
	}
	return nil
}
