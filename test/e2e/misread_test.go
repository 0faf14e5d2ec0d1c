package e2e

import (
	"bytes"
	"compress/gzip"
	"runtime"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestARecordingsDoubtsReachTheUser(t *testing.T) {
	s := newSandbox(t)
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	if _, err := w.Write([]byte("0,0012,0000\n1,0099,0000\n2,00\x00\x00\x00")); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	s.write("inputs.csv.gz", file.String())
	notices := []string{"no header", "line 3 is cut short", "if they are decimal", "ends in zero bytes"}
	wantText(t, s.run("inspect inputs.csv.gz").wantExit(0).stderr.String(), notices...)
	run := s.run("run --json --inputs inputs.csv.gz" + untimed).wantExit(0)
	wantText(t, run.stderr.String(), notices...)
	if res := decode[result.Result](run); res.Ticks != 2 || len(res.Notices) != len(notices) {
		t.Errorf("%d ticks with notices %q", res.Ticks, res.Notices)
	}
}

// Only a refusal by the first bytes names the content: one at the end names the limit.
func TestEndlessFilesAreRefusedByTheirStart(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs /dev/zero")
	}
	s := newSandbox(t)
	for _, line := range []string{"inspect /dev/zero", "run --inputs /dev/zero", "run --config /dev/zero"} {
		wantText(t, s.run(line).wantExit(2).stderr.String(), "/dev/zero: ", "binary data")
	}
}
