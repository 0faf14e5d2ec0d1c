package store

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/store/swap"
	"github.com/rbbench/rbbench/result"
)

// Kind is what one command stores. Any kind replaces any other.
type Kind struct {
	summary string
	// These are what it may write. They are checked before any work; a commit
	// checks whatever was really staged.
	data, report, folders []string
}

// ciFiles say what the verdict was, so they must never outlast their result.
var ciFiles = []string{"junit.xml", "summary.md"}

// The kinds.
var (
	Verification = &Kind{
		summary: resultFile, data: []string{StraightFile, ModelFile, GameOutputFile, StateFile, LeadInFile},
		report: append([]string{"report.html"}, ciFiles...), folders: []string{DesyncDir},
	}
	Run = &Kind{
		summary: resultFile, data: append([]string{"ticks.csv", "details.json", PlansFile, TimingsFile}, Verification.data...),
		report:  append([]string{"ticks.png", "critical-path.png", "restore.png", "bench.txt", "trace.json"}, Verification.report...),
		folders: []string{ProfilesDir, DesyncDir},
	}
	Triage = &Kind{summary: resultFile, report: Verification.report, folders: []string{GroupsDir}}
	Sweep  = &Kind{summary: sweepFile, data: []string{GameOutputFile}, report: []string{"sweep.png", "report.html"}}
	Soak   = &Kind{summary: soakFile, data: []string{FindsFile}, report: []string{"soak.md", "report.html"}, folders: []string{failuresDir}}
	Hunt   = &Kind{summary: soakFile, data: []string{FindsFile, ArchiveFile}, report: Soak.report, folders: []string{failuresDir, WorstDir}}

	// scenarioSet is the top of a folder of scenarios.
	scenarioSet = &Kind{summary: IndexFile, report: ciFiles}
)

const failuresDir = "failures"

// KindOf tells a run from a verification and a triage.
func KindOf(r *result.Result) *Kind {
	switch {
	case r.Verification != nil:
		return Verification
	case r.Triage != nil:
		return Triage
	}
	return Run
}

func (k *Kind) files() []string { return slices.Concat([]string{k.summary}, k.data, k.report) }

// recognizer tells one kind's files without a manifest, which copies and CI
// artifacts often lose.
type recognizer struct {
	summary string
	// recognize reports whether rbbench wrote the summary, in any format, and
	// lists the files that go with it. A field of another type leaves the rest
	// readable, so errors in decoding are of no interest.
	recognize func(dir fs.FS, summary []byte) (files []string, ours bool)
}

var recognizers = []recognizer{{resultFile, recognizeRun}, {sweepFile, recognizeSweep}, {soakFile, recognizeSoak}}

func isSummary(name string) bool {
	return slices.ContainsFunc(recognizers, func(r recognizer) bool { return r.summary == path.Base(name) })
}

func recognizeRun(dir fs.FS, summary []byte) (files []string, ours bool) {
	var r result.Result
	_ = json.Unmarshal(summary, &r)
	isModel := len(r.Settings.Command) == 0 && strings.EqualFold(path.Ext(r.Settings.Source), ".toml")
	files = slices.DeleteFunc(KindOf(&r).files(), func(name string) bool {
		return name == GameOutputFile && r.GameOutput == "" || name == ModelFile && !isModel ||
			name == StateFile && r.Settings.State == "" || name == LeadInFile && r.Settings.LeadIn == 0
	})
	for i := range r.Replays {
		files = append(files, fmt.Sprintf("ticks-replay-%d.csv", i+1))
	}
	if r.Slowest != nil {
		r.Incidents = append(r.Incidents, *r.Slowest)
	}
	for _, in := range r.Incidents {
		files = append(files, in.CPUProfile, in.WallProfile, in.DiffProfile, in.HeapProfile)
	}
	for _, c := range r.Checks {
		if c.Evidence != nil {
			files = append(files, c.Evidence.Profile)
		}
	}
	if r.Comparison != nil {
		files = append(files, r.Comparison.DiffProfile)
	}
	if r.Desync != nil {
		files = append(append(files, r.Desync.States...), r.Desync.Recording)
	}
	for i := 0; r.Triage != nil && dir != nil && i < len(r.Triage.Groups); i++ {
		if group := r.Triage.Groups[i].Dir; path.Dir(group) == GroupsDir {
			inner, _ := recognizeRun(nil, swap.ReadSmall(dir, path.Join(group, resultFile)))
			for _, name := range inner {
				files = append(files, group+"/"+name)
			}
		}
	}
	return files, r.Format >= 1 && r.Workload != "" && r.Verdict != ""
}

func recognizeSweep(_ fs.FS, summary []byte) (files []string, ours bool) {
	var s result.Sweep
	_ = json.Unmarshal(summary, &s)
	return append([]string{sweepFile}, Sweep.report...), s.Format >= 1 && s.Workload != "" && s.Answer != ""
}

func recognizeSoak(dir fs.FS, summary []byte) (files []string, ours bool) {
	var s result.Soak
	_ = json.Unmarshal(summary, &s)
	files = Soak.files()
	if slices.ContainsFunc(s.Shards, func(shard result.Shard) bool { return shard.Hunt != nil }) {
		files = Hunt.files()
	}
	addResult := func(folder string) {
		inner, _ := recognizeRun(nil, swap.ReadSmall(dir, path.Join(folder, resultFile)))
		for _, name := range append(inner, "inputs.csv") {
			files = append(files, folder+"/"+name)
		}
	}
	for _, f := range s.Failures {
		if path.Dir(f.Dir) == failuresDir {
			addResult(f.Dir)
		}
	}
	if s.Worst != nil {
		addResult(WorstDir)
	}
	return files, s.Format >= 1 && s.Workload != "" && len(s.Shards) > 0
}
