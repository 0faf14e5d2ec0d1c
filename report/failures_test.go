package report

import (
	"encoding/xml"
	"html"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
)

func TestEveryOutputGivesEachFailureItsOwnEvidence(t *testing.T) {
	// In the order of the checks.
	failures := [][2]string{
		{"task.animation.p50", "duel.blend"}, {"tick.max", "duel.(*emitter).spawn"}, {"restore.p99", "duel.relink"}, {"critical_path.p50", "most in task animation"},
		{"zone.skinning.max", "duel.awaitBones"}, {"allocs.max", "duel.newHit"}, {"snapshot_bytes.max", "most in part world"},
	}
	outputs := everyOutput(t, fixture.ManyFailures())
	delete(outputs, "trace.json")
	fixture.WantWords(t, outputs["report.html"], "16×", "256 KiB", "duel.slerp", "20 ms (an estimated 8 ms on free cores)")
	header, _, _ := strings.Cut(outputs["report.html"], "</header>")
	_, outputs["report.html"], _ = strings.Cut(header, "<header>")
	for name, text := range outputs {
		text = strings.ReplaceAll(html.UnescapeString(text), `\`, "")
		rest := text
		for _, f := range failures {
			for _, want := range []string{f[0] + " is", f[1]} {
				var found bool
				if _, rest, found = strings.Cut(rest, want); !found {
					t.Fatalf("%s lacks %q, or has it under another budget:\n%.5000s", name, want, text)
				}
			}
		}
		if strings.Contains(text, "duel.unrelated") || strings.Index(text, "spawn") < strings.Index(text, "duel.blend") {
			t.Errorf("%s leads with a function of another budget:\n%.5000s", name, text)
		}
	}
	for _, name := range []string{"terminal", "summary.md", "junit.xml"} {
		fixture.WantWords(t, outputs[name], "16×", "256 KiB", "duel.slerp", "best guess", "spent waiting", "used up the time", "20 ms (an estimated 8 ms on free cores)")
	}

	var junit struct {
		Failures []string `xml:"testsuite>testcase>failure"`
	}
	if err := xml.Unmarshal([]byte(outputs["junit.xml"]), &junit); err != nil || len(junit.Failures) != len(failures) {
		t.Fatalf("%d failed cases, %v", len(junit.Failures), err)
	}
	for i, text := range junit.Failures {
		for j, f := range failures {
			if strings.Contains(text, f[1]) != (i == j) {
				t.Errorf("the case of %s is wrong about %s:\n%s", failures[i][0], f[1], text)
			}
		}
	}
}

func TestAnAnnotationSitsOnItsOwnBudgetsFunction(t *testing.T) {
	var b strings.Builder
	mustRender(t, Annotations(&b, "/src", fixture.ManyFailures()))
	fixture.WantWords(t, b.String(), "file=duel/pose.go,line=21,title=rbbench duel%3A task.animation.p50", "file=duel/emitter.go,line=88,title=rbbench duel%3A tick.max",
		"file=duel/load.go,line=9,title=rbbench duel%3A restore.p99", "::error title=rbbench duel%3A snapshot_bytes.max")
}

func TestEveryOutputShowsAComparisonsFunctionsSpikesAndEstimates(t *testing.T) {
	outputs := everyOutput(t, fixture.Estimated())
	delete(outputs, "trace.json")
	for name, text := range outputs {
		t.Run(name, func(t *testing.T) {
			fixture.WantWords(t, html.UnescapeString(text), "+340 µs", "+20 µs", "duel.sin", "frame 40: tick 41 takes 11 ms", "these times are estimates")
			if name != "terminal" { // which was given no folder
				fixture.WantWords(t, text, "rbbench pause . --tick 41")
			}
		})
	}
	fixture.WantWords(t, outputs["report.html"], `"marks":[{"tick":41,"label":"frame 40","spike":true}]`)
}
