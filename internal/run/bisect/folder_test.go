package bisect

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// sample is a search that was killed, as the first release with bisect stored it.
const sample = "../../../testdata/formats/1/bisect"

func TestResumesOnlyTheSameUnfinishedSearch(t *testing.T) {
	stored, err := load(sample)
	if err != nil || len(stored.Probes) != 3 {
		t.Fatalf("got %+v, %v", stored, err)
	}
	if first, second := stored.Probes[0], stored.Probes[1]; first.Question.Base != stored.Good.Hash || first.Question.Threshold != 0.03 ||
		first.Answer.Comparison.Low <= 0.03 || second.Question.MaxTime == 0 || second.Answer.Skip.Cause != NoBuild {
		t.Errorf("the probes read as %+v", stored.Probes)
	}
	for want, edit := range map[string]func(*Bisection){
		"resuming":       func(*Bisection) {},
		"other commits":  func(b *Bisection) { b.Bad.Hash = "older" },
		"other settings": func(b *Bisection) { b.SettingsHash = "other" },
	} {
		var log strings.Builder
		was, o := *stored, Options{Log: &log}
		edit(&was)
		if probes := o.resumable(&was, *stored); (len(probes) > 0) != (want == "resuming") || !strings.Contains(log.String(), want) {
			t.Errorf("%s: %d probes, and the log says %q", want, len(probes), &log)
		}
	}
	finished := *stored
	finished.Outcome = Found
	if len((Options{}).resumable(&finished, *stored)) > 0 || len((Options{Restart: true}).resumable(stored, *stored)) > 0 {
		t.Error("a finished or restarted search was resumed")
	}
}

func TestRefusesAFolderThatItCannotUse(t *testing.T) {
	whole, err := os.ReadFile(filepath.Join(sample, File))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for _, c := range []struct {
		text []byte
		want string
	}{
		{[]byte(`{"format": 99, "probes": 1}`), "use a newer rbbench"},
		{[]byte(`{"mine": true}`), "not from rbbench"},
		{whole[:len(whole)/2], "damaged"},
		{bytes.ReplaceAll(whole, []byte(`"comparison"`), []byte(`"lost"`)), "damaged"},
	} {
		if err := os.WriteFile(filepath.Join(dir, File), c.text, 0o666); err != nil {
			t.Fatal(err)
		}
		if _, _, err := openFolder(dir); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40s: got %v, want %q", c.text, err, c.want)
		}
	}

	dir = t.TempDir()
	first, _, err := openFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer first.close()
	if _, _, err := openFolder(dir); err == nil || !strings.Contains(err.Error(), "another bisect") {
		t.Errorf("a second search got %v", err)
	}
}
