package store

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"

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
