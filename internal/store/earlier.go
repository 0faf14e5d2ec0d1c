package store

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// manifestFile lists the files of the result, as a JSON array.
const manifestFile = ".rbbench-files"

// earlier is the result that a folder already holds.
type earlier struct {
	kind  *kind    // nil if there is none
	files []string // with forward slashes
}

func findEarlier(dir string, manifest []byte) earlier {
	var files []string
	if json.Unmarshal(manifest, &files) == nil && len(files) > 0 {
		// A summary of ours that is missing or damaged must be replaceable. But
		// the user may have cleared the result away, and left the hidden manifest
		// beside a result.json of their own.
		k := kindOf(files)
		summary := readSummary(dir, k.summary)
		if _, ours := k.recognize(dir, summary); ours || !json.Valid(summary) {
			return earlier{k, local(files)}
		}
		return earlier{}
	}

	// Copies and CI artifacts often lose hidden files.
	for _, k := range kinds {
		if more, ours := k.recognize(dir, readSummary(dir, k.summary)); ours {
			return earlier{k, local(slices.Concat(k.files, more))}
		}
	}
	return earlier{}
}

func readSummary(dir, summary string) []byte {
	name := filepath.Join(dir, summary)
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	f, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer f.Close()
	text, _ := io.ReadAll(io.LimitReader(f, 64<<20))
	return text
}

func local(names []string) []string {
	return slices.DeleteFunc(names, func(name string) bool {
		return name == "." || name == manifestFile || !fs.ValidPath(name) || !filepath.IsLocal(name)
	})
}

// owns reports whether name may be replaced. Rendering a result again or
// looping one of its ticks adds files that the manifest does not list.
func (e earlier) owns(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	return e.kind != nil && (slices.Contains(e.files, name) || slices.Contains(e.kind.names(), top))
}

// checkClashes fails if writing one of names would destroy something of the
// user's, or could not succeed.
func (s *Stage) checkClashes(e earlier, names []string) error {
	for _, name := range names {
		for p := name; p != "."; p = path.Dir(p) {
			info, err := os.Lstat(filepath.Join(s.dir, filepath.FromSlash(p)))
			if err != nil {
				continue
			}
			folder := p != name || isFolder(name)
			if info.IsDir() != folder || p == name && !e.owns(name) {
				return fmt.Errorf("%s is not from an rbbench result, and a result needs its name: move it, or name another folder with -o",
					filepath.Join(s.name, filepath.FromSlash(p)))
			}
		}
	}
	return nil
}
