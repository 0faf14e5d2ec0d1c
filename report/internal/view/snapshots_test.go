package view

import (
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

func TestSnapshotAdviceIsBriefOnlyWhereItMatters(t *testing.T) {
	for want, change := range map[string]func(*result.SnapshotAdvice){
		"":                                       func(a *result.SnapshotAdvice) { a.LeaveOut = result.Saving{Save: 100_000} },
		"deltas cost about the same as now":      func(a *result.SnapshotAdvice) { a.Deltas = result.Saving{Save: 100_000} },
		"predicted: deltas save 400 µs":          func(a *result.SnapshotAdvice) { a.LeaveOut, a.Deltas = result.Saving{}, result.Saving{Save: 400_000} },
		"in this match (sampled in 30 frames)\n": func(a *result.SnapshotAdvice) { a.Seen = 30 },
		"(6.2%)\nif those bytes cost as much":    func(a *result.SnapshotAdvice) { a.Parts[1].Rough = true },
		"in this match's first 60 frames\n":      func(a *result.SnapshotAdvice) { a.Frames, a.Seen = 60, 60 },
		"world[196608:786432], in the_level\n":   func(a *result.SnapshotAdvice) { a.Parts[0].Stretches[1].Field, a.Parts[0].Fields = "the_level", nil },
	} {
		r := fixture.Snapshots()
		change(r.SnapshotAdvice)
		if got := strings.Join(NewSnapshots(r).Brief(), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
