package outdir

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

	"github.com/rbbench/rbbench/result"
)

const (
	resultFile  = "result.json"
	sweepFile   = "sweep.json"
	profilesDir = "profiles"
	// manifestFile lists the files of the result, as a JSON array.
	manifestFile = ".rbbench-files"
)

// standardNames are what a run is expected to write. They are checked before
// any work; Commit checks whatever was really staged.
var standardNames = []string{
	resultFile, "ticks.csv", "details.json", "plans.bin", "timings.bin", "stored-model.toml",
	"report.html", "ticks.png", "critical-path.png", "restore.png", profilesDir,
	"junit.xml", "summary.md", "bench.txt",
}

// sweepNames are what a sweep writes. A sweep and a run replace each other.
var sweepNames = []string{sweepFile, "sweep.png", "report.html"}

// summaryOf returns the file that marks a set of files as whole.
func summaryOf(files []string) string {
	if slices.Contains(files, sweepFile) && !slices.Contains(files, resultFile) {
		return sweepFile
	}
	return resultFile
}

// earlier is the result that a folder already holds.
type earlier struct {
	found  bool
	listed bool     // by a manifest, so files is complete
	files  []string // with forward slashes
}

func findEarlier(dir string, manifest []byte) earlier {
	var files []string
	if json.Unmarshal(manifest, &files) == nil && len(files) > 0 {
		e := earlier{found: true, listed: true, files: local(files)}
		// The user may have cleared the result away, and left the hidden
		// manifest beside a result.json of their own.
		summary := summaryOf(files)
		_, err := os.Lstat(filepath.Join(dir, summary))
		if err != nil || isDamaged(dir, summary) || summary == resultFile && readResult(dir) != nil || summary == sweepFile && holdsSweep(dir) {
			return e
		}
		return earlier{}
	}

	// Copies and CI artifacts often lose hidden files.
	r := readResult(dir)
	if r == nil && holdsSweep(dir) {
		return earlier{found: true, listed: true, files: sweepNames}
	} else if r == nil {
		return earlier{}
	}
	files = slices.DeleteFunc(slices.Clone(standardNames), func(name string) bool { return name == profilesDir })
	for i := range r.Replays {
		files = append(files, fmt.Sprintf("ticks-replay-%d.csv", i+1))
	}
	if r.Slowest != nil {
		r.Incidents = append(r.Incidents, *r.Slowest)
	}
	for _, in := range r.Incidents {
		files = append(files, in.CPUProfile, in.WallProfile, in.DiffProfile, in.HeapProfile)
	}
	if r.Comparison != nil {
		files = append(files, r.Comparison.DiffProfile)
	}
	return earlier{found: true, files: local(files)}
}

// readResult returns what it can of dir's result.json, in any format, or nil
// if rbbench did not write it.
func readResult(dir string) *result.Result {
	var r result.Result
	_ = json.Unmarshal(readSummary(dir, resultFile), &r) // a field of another type leaves the rest readable
	if r.Format < 1 || r.Workload == "" || r.Verdict == "" {
		return nil
	}
	return &r
}

// holdsSweep reports whether rbbench wrote dir's sweep.json, in any format.
func holdsSweep(dir string) bool {
	var s result.Sweep
	_ = json.Unmarshal(readSummary(dir, sweepFile), &s) // as in readResult
	return s.Format >= 1 && s.Workload != "" && s.Answer != ""
}

// isDamaged reports whether the summary is a damaged one of ours, which a new
// run must be able to replace.
func isDamaged(dir, summary string) bool {
	return !json.Valid(readSummary(dir, summary))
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
	if summaryOf(e.files) == sweepFile || slices.Contains(sweepNames, name) && !slices.Contains(standardNames, name) {
		return slices.Contains(e.files, name)
	}
	top, _, _ := strings.Cut(name, "/")
	return e.found && (!e.listed || slices.Contains(e.files, name) || slices.Contains(standardNames, top))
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
			folder := p != name || name == profilesDir
			if info.IsDir() != folder || p == name && !e.owns(name) {
				return fmt.Errorf("%s is not from an rbbench result, and a result needs its name: move it, or name another folder with -o",
					filepath.Join(s.name, filepath.FromSlash(p)))
			}
		}
	}
	return nil
}
