package soak

import (
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

func TestShardsHaveNoSeedInCommonAndVary(t *testing.T) {
	seen := map[uint64]bool{}
	for index := 1; index <= 5; index++ {
		s := &Soak{
			options: Options{Run: settings.Run{Seed: 10, Rollback: 7, Rate: 60}, Shard: index, Shards: 5},
			shard:   &result.Shard{Settings: result.Settings{Players: 2, InputSize: 8}},
		}
		styles, depths := map[string]bool{}, map[int]bool{}
		for round := range 20 {
			m, err := s.match(t.Context(), round)
			if err != nil || seen[m.seed] || m.depth < 1 || m.depth > 7 || m.inputs.Frames() != m.frames {
				t.Fatalf("shard %d, round %d: seed %d, depth %d", index, round, m.seed, m.depth)
			}
			seen[m.seed], styles[m.style], depths[m.depth] = true, true, true
		}
		if len(styles) != len(madeUp) || len(depths) < 3 {
			t.Errorf("shard %d played only %v at %v", index, styles, depths)
		}
	}
}

func TestWhatCountsAsOneFailure(t *testing.T) {
	desync := func(task string, fields ...string) result.Failure {
		d := &result.Desync{Diagnosis: result.UnsavedState, Task: task}
		for _, name := range fields {
			d.Fields = append(d.Fields, result.FieldDiff{Name: name})
		}
		return ofDesync(d, result.Settings{}).Failure
	}
	spike := func(function string) result.Failure {
		return new(Soak).ofSpike(&result.Incident{Cause: result.CauseCode, Task: "fx", Function: function, Loop: &result.Loop{Firm: true}}, result.Settings{}).Failure
	}
	crash := func(line string) result.Failure {
		return ofCrash(&result.Crash{Kind: "panic", Stack: "\t/go/src/runtime/map.go:1\n\t" + line + " +0x1d"}).Failure
	}
	for i, c := range []struct {
		a, b result.Failure
		same bool
	}{
		{desync("ai", "p[0].x"), desync("ai", "rng", "p[1].x"), true},
		{desync("ai", "p[0].x"), desync("ai", "p[0].y"), false},
		{desync("ai", "rng"), desync("fx", "rng"), false},
		{spike("a"), spike("b"), false},
		{spike("a"), spike(""), true},
		{crash("/one/game.go:12"), crash("/two/game.go:12"), true},
		{crash("/one/game.go:12"), crash("/one/game.go:13"), false},
	} {
		if same(c.a, c.b) != c.same {
			t.Errorf("case %d: %+v and %+v", i, c.a, c.b)
		}
	}
}

func TestAMergePassesOnlyWhenWhole(t *testing.T) {
	store := func(index int, build string) string {
		dir := t.TempDir()
		s := result.Soak{Format: result.SoakFormat, Workload: "w", Shards: []result.Shard{{Index: index, Count: 2, Matches: 3, Build: result.Build{Hash: build}}}}
		if err := s.Write(dir); err != nil {
			t.Fatal(err)
		}
		return dir
	}
	first, second := store(1, "a"), store(2, "b")
	if res, err := Merge([]string{first, first}, t.TempDir()); err != nil || res.Verdict != result.Inconclusive || res.Matches != 3 {
		t.Errorf("got %+v, %v", res, err)
	}
	res, err := Merge([]string{second, first}, t.TempDir())
	if err != nil || res.Verdict != result.Pass || res.Matches != 6 || !slices.ContainsFunc(res.Notices, func(n string) bool { return strings.Contains(n, "another build") }) {
		t.Errorf("got %+v, %v", res, err)
	}
}

func TestAMergeOfAMergeCountsMissingShardsAfresh(t *testing.T) {
	var dirs []string
	for index := 1; index <= 2; index++ {
		dirs = append(dirs, t.TempDir())
		s := result.Soak{Format: result.SoakFormat, Workload: "w", Notices: []string{"kept"}, Shards: []result.Shard{{Index: index, Count: 2, Matches: 3}}}
		if err := s.Write(dirs[index-1]); err != nil {
			t.Fatal(err)
		}
	}
	partial := t.TempDir()
	res, err := Merge(dirs[:1], partial)
	if err != nil || res.Write(partial) != nil || !slices.Equal(res.Notices, []string{"kept", "shard 2 of 2 is missing"}) {
		t.Fatalf("got %+v, %v", res, err)
	}
	if res, err = Merge([]string{partial, dirs[1]}, t.TempDir()); err != nil || !slices.Equal(res.Notices, []string{"kept"}) {
		t.Errorf("got %+v, %v", res, err)
	}
}

func TestARecordingGivesAGameWithoutInputsNoEmptyMatch(t *testing.T) {
	run := settings.Run{Source: source.Named("idle"), Inputs: "../../testdata/recording.csv", Rate: 60, Saving: plan.Saving{Strategy: plan.SaveAll}}
	s, err := Prepare(job.Env{Observer: job.Quiet}, nil, Options{Run: run, Shard: 1, Shards: 1})
	if err != nil {
		t.Fatal(err)
	}
	if m, err := s.match(t.Context(), 1); err != nil || m.frames == 0 {
		t.Errorf("got %+v", m)
	}
}

func TestInertBytesAreOneNoticeAndNoFailure(t *testing.T) {
	s := &Soak{notes: &job.Notes{Observer: job.Quiet}}
	for _, evidence := range []string{"they look like padding", "they look like addresses"} {
		d := &result.Desync{Diagnosis: result.InertBytes, Check: "repeat", Evidence: evidence, Cure: []string{"--ignore", "state[3:4]"}}
		a := &attempt{res: &result.Result{Desync: d}}
		if found := s.findings(a); a.broken() || a.desync() != nil || len(found) > 0 {
			t.Errorf("inert bytes are a failure: %+v", found)
		}
		s.noteInert(d)
	}
	if len(s.notes.Notices) != 1 {
		t.Fatalf("got the notices %q, want one", s.notes.Notices)
	}
	fixture.WantWords(t, s.notes.Notices[0], "they look like padding", "add --ignore ", "state[3:4]")
}
