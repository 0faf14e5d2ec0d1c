package report

import (
	"cmp"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

// inEveryFormat renders r in each format. Markdown's escapes are taken out.
func inEveryFormat(t *testing.T, r *result.Result) map[string]string {
	t.Helper()
	var terminal, markdown, junit, annotations strings.Builder
	if err := cmp.Or(Printer{}.Result(&terminal, r), Markdown(&markdown, r), JUnit(&junit, r), Annotations(&annotations, "/src", r)); err != nil {
		t.Fatal(err)
	}
	return map[string]string{
		"terminal": terminal.String(), "markdown": strings.ReplaceAll(markdown.String(), `\`, ""), "junit": junit.String(),
		"annotations": annotations.String(), "page": written(t, r, "report.html"),
	}
}

func TestEveryOutputNamesTheVariable(t *testing.T) {
	outputs := inEveryFormat(t, fixture.UnsavedGlobal())
	for name, text := range outputs {
		for _, want := range []string{
			"ai.dice.state", "ai.c:12; changes play", "9041", "and 2 more variables", "imports rand", "ordered by address", "played",
			"pixels[*]", "245753 differ, first pixels[7]", "score: 3, not 1", "padding in units[*]; first of 13, one in every 296 bytes", "world is read as World",
		} {
			if !strings.Contains(text, want) {
				t.Errorf("the %s lacks %q", name, want)
			}
		}
		if strings.Index(text, "ai.dice.state") > strings.Index(text, "apu.muted") || strings.Contains(text, "more field") || strings.Contains(text, "more range") {
			t.Errorf("the %s does not lead with the variable, or counts what a row stands for as left out", name)
		}
	}
	if got := outputs["annotations"]; !strings.HasPrefix(got, "::error file=duel/ai.c,line=12,") {
		t.Errorf("the annotation is not at the variable: %s", got)
	}
}

func TestInertBytesAreAWarningInATimedRun(t *testing.T) {
	r := fixture.Inert()
	r.Machine.OS = "linux"
	outputs := inEveryFormat(t, r)
	for name, text := range outputs {
		if !strings.Contains(strings.ToLower(text), "warning") || !strings.Contains(text, "do not affect play") || !strings.Contains(text, "state[5::296]") {
			t.Errorf("the %s lacks the warning or its cure", name)
		}
		for _, failure := range []string{"FAIL", "<failure", "::error", "Desync at", "**Desync**", `id="desync"`, "\ndesync"} {
			if strings.Contains(text, failure) {
				t.Errorf("the %s has %q", name, failure)
			}
		}
	}
	if !strings.Contains(outputs["markdown"], "`--ignore 'state[5::296]'`") {
		t.Errorf("the cure is not quoted for a shell:\n%s", outputs["markdown"])
	}
	if page := outputs["page"]; strings.Index(page, "duel.solve") > strings.Index(page, "do not affect play") {
		t.Error("the page has the warning before the culprit")
	}

	r.Verdict, r.Verification, r.Slowest = result.Fail, &result.Verification{}, nil
	if junit := inEveryFormat(t, r)["junit"]; !strings.Contains(junit, `<failure message="frame 0: saved bytes differ`) || !strings.Contains(junit, "cure: add --ignore") {
		t.Errorf("a verification does not fail with the cure:\n%s", junit)
	}
}
