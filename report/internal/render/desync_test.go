package render

import (
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func verified() *result.Result {
	return &result.Result{
		Workload: "duel", Verdict: result.Pass, Reason: "every check matches a straight run", Ticks: 600, FinalChecksum: "9f2c41d07be35a68",
		Settings: result.Settings{Ticks: 600, Rollback: 7, Workers: 2, Recorded: true, Ignore: []string{"clock", "world[8:16]"}},
		Verification: &result.Verification{Checks: []result.VerifyCheck{
			{Name: "repeat", Verdict: result.Pass, Reason: "a second straight run"},
			{Name: "rollback", Verdict: result.Pass, Reason: "7 frames in every tick"},
			{Name: "recording", Reason: "it has no checksums"},
		}},
	}
}

func desynced() *result.Result {
	r := verified()
	r.Verdict, r.Reason, r.Settings.FirstFrame = result.Fail, "the game desyncs", -123
	r.Verification.Checks[1] = result.VerifyCheck{Name: "rollback", Verdict: result.Fail, Reason: "differs at frame 40"}
	long := strings.Repeat("ab", 40)
	r.Desync = &result.Desync{
		Frame: 40, Tick: 41, Check: "rollback", Diagnosis: result.UnsavedState, Task: "spawn", Fencepost: "rolled",
		Evidence: "straight runs agree with each other, and a run that rolls back does not: look for something that the step changes and the snapshot leaves out",
		Fields:   []result.FieldDiff{{Name: "log", Expected: long + "x", Actual: long + "y"}}, MoreFields: 3,
		Parts: []result.PartDiff{{Name: "world", ExpectedBytes: 64, ActualBytes: 60, Ranges: []result.ByteRange{
			{From: 16, To: 48, Expected: "0102", Actual: "0304"}, {From: 60, To: 64, Expected: "00000001"},
		}}},
		States: []string{"desync/expected.bin", "desync/actual.bin"}, Recording: "desync/inputs.csv", Reproduce: []string{"verify", "duel", "--set", "units=3"},
	}
	for i := range briefFields {
		r.Desync.Fields = append(r.Desync.Fields, result.FieldDiff{Name: fmt.Sprintf("units[%d].x", i), Expected: "12", Actual: "-7"})
	}
	return r
}

func hostileDesync() *result.Result {
	r := desynced()
	d, c := r.Desync, &r.Verification.Checks[0]
	d.Diagnosis = hostile
	for _, s := range []*string{
		&d.Check, &d.Evidence, &d.Task, &d.OtherTask, &d.Fencepost, &d.Fields[0].Name, &d.Fields[0].Expected, &d.Fields[0].Actual,
		&d.Parts[0].Name, &d.States[0], &d.Recording, &d.Reproduce[1], &c.Name, &c.Reason, &r.Settings.Ignore[0],
	} {
		*s = hostile
	}
	return r
}

func TestEveryOutputLocatesADesync(t *testing.T) {
	var markdown, junit, annotations strings.Builder
	for _, err := range []error{Markdown(&markdown, desynced()), JUnit(&junit, desynced()), Annotations(&annotations, "", desynced())} {
		if err != nil {
			t.Fatal(err)
		}
	}
	page := pageText(t, desynced())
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
	unchecked := synthetic(1, 7)
	unchecked.Settings.NoVerify = true
	var junit, annotations strings.Builder
	if err := Annotations(&annotations, "", verified(), unchecked); err != nil || annotations.Len() > 0 {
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
	d := &result.Desync{Reproduce: []string{"verify", "--ignore", "units[*].x", hostile}, Recording: "in.csv"}
	got, err := exec.Command(bash, "-c", `show() { printf '%s|' "$@"; }; `+reproduceCommand("linux", "show", "my out", d)).Output()
	if want := "verify|--ignore|units[*].x|" + hostile + "|--inputs|my out/in.csv|-o|my out/reproduced|"; err != nil || string(got) != want {
		t.Errorf("got %q, %v", got, err)
	}
}
