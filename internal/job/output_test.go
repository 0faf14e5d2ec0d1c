package job

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/store"
)

func outputTo(terminal *strings.Builder, dir string) *Output {
	return Job{Notes: &Notes{Observer: Quiet}, env: Env{Output: terminal}}.KeepOutput(dir)
}

func TestEndlessOutputKeepsItsHeadAndTail(t *testing.T) {
	const lines, width = 20 << 10, 1 << 10
	line := func(n int) string { return fmt.Sprintf("%0*d\n", width-1, n) }
	var terminal strings.Builder
	dir := t.TempDir()
	o := outputTo(&terminal, dir)
	for n := range lines {
		fmt.Fprint(o, line(n))
	}
	o.Close(nil)
	kept, err := os.ReadFile(filepath.Join(dir, store.GameOutputFile))
	if err != nil {
		t.Fatal(err)
	}
	head, tail, _ := strings.Cut(string(kept), "[rbbench left out 4 MiB here]\n")
	if len(head) != keptHead || !strings.HasPrefix(head, line(0)) {
		t.Errorf("the head has %d bytes", len(head))
	}
	if len(tail) > keptTail || len(tail) < keptTail-width || len(tail)%width != 0 || !strings.HasSuffix(tail, line(lines-1)) {
		t.Errorf("the tail has %d bytes", len(tail))
	}
	if n := strings.Count(terminal.String(), "\n"); n != briefBytes/width+1 {
		t.Errorf("%d long lines were shown", n)
	}
}

func TestOutputThatCannotBeKeptIsANotice(t *testing.T) {
	var terminal strings.Builder
	o := outputTo(&terminal, filepath.Join(t.TempDir(), "missing"))
	fmt.Fprintln(o, "hello")
	o.Close(errors.New("it failed"))
	if terminal.String() != "hello\n" || len(o.notes.Notices) != 1 {
		t.Errorf("showed %q, with the notices %q", &terminal, o.notes.Notices)
	}
}
