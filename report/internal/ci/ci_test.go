package ci

import (
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

func TestJUnitCases(t *testing.T) {
	odd := fixture.Examples["hostile-compared"]()
	odd.Scenario += "\x00\xff\ufffe"
	odd.Checks = append(odd.Checks, odd.Checks[0], result.Check{Name: "comparison", Verdict: result.Pass})
	unexplained := fixture.Run(1, 7)
	unexplained.Verdict = result.Fail
	var b strings.Builder
	if err := JUnit(&b, fixture.Examples["fail"](), fixture.Examples["troubled"](), fixture.Examples["crash"](), unexplained, fixture.Compared(), odd, odd); err != nil {
		t.Fatal(err)
	}
	var file junitFile
	if err := xml.Unmarshal([]byte(b.String()), &file); err != nil {
		t.Fatal(err)
	}
	cases, failures := map[string]string{}, 0
	for _, suite := range file.Suites {
		for _, c := range suite.Cases {
			cases[c.Name] = "passed"
			if c.Failure != nil {
				cases[c.Name] = "failed " + c.Failure.Text
				failures++
			} else if c.Skipped != nil {
				cases[c.Name] = "skipped " + c.Skipped.Message
			}
		}
	}
	if len(cases) != file.Tests || failures != file.Failures {
		t.Errorf("%d names and %d failures, but the file counts %+v", len(cases), failures, file.junitCounts)
	}
	for name, want := range map[string][2]string{
		"duel: tick.max":        {"failed", "duel.(*emitter).spawn (emitter.go:88)"},
		"duel: determinism":     {"passed"},
		"duel (2): tick.max":    {"skipped", "the replays disagree"},
		"duel (2): determinism": {"failed", "frame 40 "},
		"duel (2): completion":  {"skipped", "interrupted"},
		"duel (3): determinism": {"skipped", "did not finish"},
		"duel (3): completion":  {"failed", "world.go:40"},
		"duel (4): verdict":     {"failed"},
		"ranked: comparison":    {"failed", "different work"},
	} {
		if got := cases[name]; !strings.HasPrefix(got, want[0]) || !strings.Contains(got, want[1]) {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func markdownText(t *testing.T, results ...*result.Result) string {
	t.Helper()
	var b strings.Builder
	if err := Markdown(&b, results...); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestMarkdownLeadsWithTheAnswer(t *testing.T) {
	const want = "### ❌ FAIL: ranked\n\n**Reason:** the tick is 5.2% slower than in origin/main\n\n" +
		"**Slower in task particles**: `duel.(*emitter).spawn` at `emitter.go:88`\n"
	if got := markdownText(t, fixture.Compared()); !strings.HasPrefix(got, want) {
		t.Errorf("got\n%s", got)
	}
	if got := markdownText(t, fixture.Run(1, 7), fixture.Compared()); !strings.HasPrefix(got, "## rbbench: ❌ FAIL") || strings.Index(got, "PASS") < strings.Index(got, "ranked") {
		t.Errorf("the failure is not first:\n%s", got)
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	r := fixture.Compared()
	r.Reason, r.Comparison.Function = "<b>|*a*\n# [x](http://y) www.z :+1:", "`a``"
	got := markdownText(t, r)
	for _, want := range []string{`\<b\>\|\*a\*\\n\# \[x\](http\://y) www\.z \:+1\:`, "``` `a`` ```"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
}

func TestMarkdownStaysSmall(t *testing.T) {
	long := strings.Repeat("😀", 2000)
	r := fixture.Compared()
	r.Scenario, r.Reason, r.Comparison.Function = long, long, long
	r.Checks, r.Notices = slices.Repeat([]result.Check{{Name: long, Reason: long}}, 500), slices.Repeat([]string{long}, 500)
	if size := len(markdownText(t, slices.Repeat([]*result.Result{r}, 500)...)); size > 512<<10 {
		t.Errorf("%d bytes", size)
	}
}

func TestAnnotations(t *testing.T) {
	root := t.TempDir()
	file := filepath.Join(root, "duel", "a,b.go")
	if err := os.Mkdir(filepath.Dir(file), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	const at = "file=duel/a%2Cb.go,line=88,"
	for name, place := range map[string]string{file: at, "example.com/games/duel/a,b.go": at, root + "-other/a.go": "", "runtime/proc.go": ""} {
		r := fixture.Compared()
		r.Scenario, r.Build.Module = "a::b", "example.com/games/duel"
		r.Comparison.File, r.Comparison.Reason = name, "5%\n::stop"
		var b strings.Builder
		if err := Annotations(&b, root, fixture.Run(1, 7), r); err != nil {
			t.Fatal(err)
		}
		want := "::error " + place + `title=rbbench a%3A%3Ab%3A comparison::5%25\n::stop%0Aslower in task particles`
		if got := b.String(); !strings.HasPrefix(got, want) || strings.Count(got, "\n") != 1 {
			t.Errorf("%s: got %q, want one line from %q", name, got, want)
		}
	}
}

func TestMarkdownOfANetwork(t *testing.T) {
	var b strings.Builder
	if err := Markdown(&b, fixture.Peers(), fixture.Examples["hostile-client"]()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| forced depth 7 | **25%** (30 of 120) |", "- **depths:** 108 ticks at 0, 4 at 1", "then it disconnected", "- **effects:** 40 heard"} {
		if !strings.Contains(b.String(), want) {
			t.Errorf("the summary lacks %q:\n%s", want, &b)
		}
	}
	if strings.Contains(b.String(), "><img") {
		t.Error("a name became markup")
	}
}

func TestWhatWasNotAskedForRaisesNoAnnotation(t *testing.T) {
	unchecked := fixture.Run(1, 7)
	unchecked.Settings.NoVerify = true
	var junit, annotations strings.Builder
	if err := Annotations(&annotations, "", fixture.Verified(), unchecked); err != nil || annotations.Len() > 0 {
		t.Errorf("%s%v", &annotations, err)
	}
	if err := JUnit(&junit, unchecked); err != nil || !strings.Contains(junit.String(), `<skipped message="not checked`) {
		t.Errorf("determinism must not pass unchecked: %s%v", &junit, err)
	}
}
