package baseref

import (
	"os"
	"path/filepath"
	"testing"
)

func TestCmdWritesToAPathWithSpaces(t *testing.T) {
	dir := t.TempDir()
	out := filepath.Join(dir, "the base.dll")
	if _, err := run(shell(t.Context(), "echo built> game.dll && copy game.dll %RBBENCH_BASE%", out), dir, outputVariable+"="+out); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(out); err != nil {
		t.Error(err)
	}
}
