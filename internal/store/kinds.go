package store

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/result"
)

const (
	resultFile = "result.json"
	sweepFile  = "sweep.json"
	soakFile   = "soak.json"
)

// kind is what one command stores. Any kind replaces any other.
type kind struct {
	summary string // the file that marks the rest as whole
	// files and folders are what it is expected to write. They are checked
	// before any work; Commit checks whatever was really staged.
	files, folders []string
	// recognize reports whether rbbench wrote the summary, in any format, and
	// lists the further files that it names. A field of another type leaves the
	// rest readable, so errors in decoding are of no interest.
	recognize func(dir string, summary []byte) (more []string, ours bool)
}

var (
	runKind = &kind{
		summary: resultFile,
		files: []string{
			resultFile, "ticks.csv", "details.json", PlansFile, TimingsFile, ModelFile, StraightFile,
			"report.html", "ticks.png", "critical-path.png", "restore.png", "junit.xml", "summary.md", "bench.txt", "trace.json",
		},
		folders:   []string{ProfilesDir, DesyncDir},
		recognize: recognizeRun,
	}
	sweepKind = &kind{summary: sweepFile, files: []string{sweepFile, "sweep.png", "report.html"}, recognize: recognizeSweep}
	soakKind  = &kind{summary: soakFile, files: []string{soakFile, "soak.md", "report.html"}, folders: []string{"failures"}, recognize: recognizeSoak}

	kinds = []*kind{runKind, sweepKind, soakKind}
)

func (k *kind) names() []string { return slices.Concat(k.files, k.folders) }

// kindOf tells a set of files by its summary.
func kindOf(files []string) *kind {
	for _, k := range kinds {
		if slices.Contains(files, k.summary) {
			return k
		}
	}
	return runKind
}

func isFolder(name string) bool {
	return slices.ContainsFunc(kinds, func(k *kind) bool { return slices.Contains(k.folders, name) })
}

func recognizeRun(_ string, summary []byte) (more []string, ours bool) {
	var r result.Result
	_ = json.Unmarshal(summary, &r)
	for i := range r.Replays {
		more = append(more, fmt.Sprintf("ticks-replay-%d.csv", i+1))
	}
	if r.Slowest != nil {
		r.Incidents = append(r.Incidents, *r.Slowest)
	}
	for _, in := range r.Incidents {
		more = append(more, in.CPUProfile, in.WallProfile, in.DiffProfile, in.HeapProfile)
	}
	if r.Comparison != nil {
		more = append(more, r.Comparison.DiffProfile)
	}
	if r.Desync != nil {
		more = append(append(more, r.Desync.States...), r.Desync.Recording)
	}
	return more, r.Format >= 1 && r.Workload != "" && r.Verdict != ""
}

func recognizeSweep(_ string, summary []byte) (more []string, ours bool) {
	var s result.Sweep
	_ = json.Unmarshal(summary, &s)
	return nil, s.Format >= 1 && s.Workload != "" && s.Answer != ""
}

func recognizeSoak(dir string, summary []byte) (more []string, ours bool) {
	var s result.Soak
	_ = json.Unmarshal(summary, &s)
	for _, f := range s.Failures {
		if path.Dir(f.Dir) != "failures" {
			continue
		}
		files, _ := recognizeRun("", readSummary(filepath.Join(dir, f.Dir), resultFile))
		for _, name := range local(slices.Concat(runKind.files, files, []string{"inputs.csv"})) {
			more = append(more, f.Dir+"/"+name)
		}
	}
	return more, s.Format >= 1 && s.Workload != "" && len(s.Shards) > 0
}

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

// The files and folders of a result that stages write as they go.
const (
	PlansFile    = "plans.bin"
	TimingsFile  = "timings.bin"
	ModelFile    = "stored-model.toml"
	StraightFile = "straight.csv"
	DesyncDir    = "desync"
	ProfilesDir  = "profiles" // of the run itself
	PausedDir    = "paused"   // the profiles that pause took later
)

// Profiles is a folder for profiles, in the result folder Dir.
type Profiles struct{ Dir, Folder string }

// Write stores a profile, unless it is nil, and returns its path in the result.
func (p Profiles) Write(name string, profile []byte) (string, error) {
	if profile == nil {
		return "", nil
	}
	if err := os.MkdirAll(filepath.Join(p.Dir, p.Folder), 0o777); err != nil {
		return "", err
	}
	name = path.Join(p.Folder, name+".pb.gz")
	return name, os.WriteFile(filepath.Join(p.Dir, name), profile, 0o666)
}

// forgetPauses removes the profiles that pause left in dir, for when another
// result has taken the place of theirs.
func forgetPauses(dir string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return
	}
	defer root.Close()
	if info, err := root.Lstat(PausedDir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := fs.ReadDir(root.FS(), PausedDir)
	for _, e := range entries {
		if e.Type().IsRegular() && pausedProfile.MatchString(e.Name()) {
			_ = root.Remove(filepath.Join(PausedDir, e.Name())) // no reason to lose the new result
		}
	}
	_ = root.Remove(PausedDir) // fails, as it should, if the user keeps files there
}

var pausedProfile = regexp.MustCompile(`^tick-\d+(-frame-\d+)?-(cpu|wall|diff|heap)\.pb\.gz$`)
