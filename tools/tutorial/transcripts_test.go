package main

import (
	"os/exec"
	"strings"
	"testing"
)

func TestOnlyConsoleBlocksAreRunAndRewritten(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash")
	}
	s, page := shell{t.TempDir()}, "$ prose\n```console\n$ echo new > f\n$ cat f\nOLD\n```\n```\n$ false\nkept\n```\n"
	if got, err := s.transcripts(page); err != nil || got != strings.Replace(page, "OLD", "new", 1) {
		t.Errorf("got %q, %v", got, err)
	}
	if _, err := s.transcripts("```console\n$ false | cat\n```\n"); err == nil {
		t.Error("a command failed unnoticed")
	}
}
