package render

import (
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"

	"github.com/rbbench/rbbench/result"
)

func TestEveryOutputLocatesADesync(t *testing.T) {
	var markdown, junit, annotations strings.Builder
	for _, err := range []error{Markdown(&markdown, fixture.Desynced()), JUnit(&junit, fixture.Desynced()), Annotations(&annotations, "", fixture.Desynced())} {
		if err != nil {
			t.Fatal(err)
		}
	}
	page := pageText(t, fixture.Desynced())
	header, _, _ := strings.Cut(page, "</header>")
	const headline = "frame 40 (-83 of the recording): unsaved state"
	for _, text := range []string{markdown.String(), junit.String(), annotations.String(), page} {
		for _, want := range []string{headline, "in task spawn, at fencepost rolled", "units[3].x", "world[16:48]", "-o reproduced"} {
			if !strings.Contains(strings.ReplaceAll(text, `\`, ""), want) {
				t.Errorf("no %q in\n%.3000s", want, text)
			}
		}
	}
	if !strings.Contains(header, headline) {
		t.Error("the first screen lacks the desync")
	}
	if !strings.Contains(junit.String(), `tests="5" failures="2" errors="0" skipped="1"`) || strings.Count(annotations.String(), "\n") != 1 {
		t.Errorf("want a case for each check, and one annotation:\n%s%s", &junit, &annotations)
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

func TestReproduceCommandSurvivesTheShell(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
	d := &result.Desync{Reproduce: []string{"verify", "--ignore", "units[*].x", fixture.Hostile}, Recording: "in.csv"}
	got, err := exec.Command(bash, "-c", `show() { printf '%s|' "$@"; }; `+reproduceCommand("linux", "show", "my out", d)).Output()
	if want := "verify|--ignore|units[*].x|" + fixture.Hostile + "|--inputs|my out/in.csv|-o|my out/reproduced|"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}
