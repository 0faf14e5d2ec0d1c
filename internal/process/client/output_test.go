package client

import (
	"fmt"
	"strings"
	"testing"
)

func TestOutputSplitsTheDumpFromWhatTheGamePrints(t *testing.T) {
	const stack = "\ngoroutine 1 [running]:\nmain.step()\n"
	for name, c := range map[string]struct{ printed, passed, dump string }{
		"plain":            {"one\ntwo", "one\ntwo\n", ""},
		"profiler warning": {rateWarning + "\none\n", "one\n", ""},
		"panic":            {"one\npanic: boom\n" + stack, "one\n", "panic: boom\n" + stack},
		"nested panic":     {"panic: a\n\tpanic: b\n" + stack, "", "panic: a\n\tpanic: b\n" + stack},
		"unfinished line":  {"...SIGQUIT: quit\n" + stack, "...\n", "SIGQUIT: quit\n" + stack},
		"the game's words": {"panic: low health\ntwo\n", "panic: low health\ntwo\n", ""},
		"words, then dump": {"panic: low health\nfatal error: boom\n" + stack, "panic: low health\n", "fatal error: boom\n" + stack},
	} {
		for _, size := range []int{1, 7, len(c.printed)} {
			var passed strings.Builder
			o := &output{to: &passed}
			for rest := c.printed; rest != ""; rest = rest[min(size, len(rest)):] {
				fmt.Fprint(o, rest[:min(size, len(rest))])
			}
			o.flush()
			headline, dump := o.crash()
			if want, _, _ := strings.Cut(c.dump, "\n"); passed.String() != c.passed || dump != c.dump || headline != want {
				t.Errorf("%s, in writes of %d: passed %q, headline %q, dump %q", name, size, &passed, headline, dump)
			}
		}
	}
}

func TestOutputIsBounded(t *testing.T) {
	var passed strings.Builder
	o := &output{to: &passed}
	fmt.Fprint(o, strings.Repeat("x", maxLine+1))
	if passed.Len() != maxLine+1 {
		t.Errorf("%d bytes of an endless line were passed on", passed.Len())
	}
	fmt.Fprint(o, "\npanic: low health\n", strings.Repeat("line\n", maxPreamble))
	if n := strings.Count(passed.String(), "line\n"); n != maxPreamble {
		t.Errorf("%d lines were passed on after a false alarm, want %d", n, maxPreamble)
	}
	if n := strings.Count(o.lastLines(), "line"); n != keptLines {
		t.Errorf("%d lines were kept, want %d", n, keptLines)
	}
	fmt.Fprint(o, "panic: boom\n\n", strings.Repeat("goroutine 1\n", maxDump/4))
	if _, dump := o.crash(); len(dump) < maxDump || len(dump) > maxDump+maxLine {
		t.Errorf("the dump has %d bytes, want about %d", len(dump), maxDump)
	}
}
