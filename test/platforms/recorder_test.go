//go:build platforms

package platforms

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/replay"
)

func TestTheCRecorderWritesToAnyFolderOnWindows(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, windows)
	s.compileProgram("scripted", "sdk/c/tests/scripted.c")
	record := func(folder string) *invocation {
		i := s.prepareRun(s.path("scripted.exe"), "")
		i.cmd.Stdin = strings.NewReader(folder + "\n60 2  b 0 0  p 7 1000000000  s 7 1000000000  e 0 1000000000")
		must(t, i.cmd.Start())
		return i.wait()
	}
	for range 2 { // the second replaces the same clip
		record(`größe\клипы/記録`).wantExit(0)
	}
	folder := s.path("größe/клипы/記録")
	clips, err := os.ReadDir(folder)
	if err != nil || len(clips) != 1 {
		t.Fatalf("the folder has %v (%v), want one clip", clips, err)
	}
	if r, err := replay.Open(filepath.Join(folder, clips[0].Name())); err != nil || r.FirstFrame != 7 || r.Clip.Build != "büild" {
		t.Errorf("the clip is %+v (%v)", r, err)
	}
	if i := record(`scripted.exe\clips`).wantExit(1); !strings.Contains(i.stderr.String(), "folder could not be made") {
		t.Errorf("it printed %q", &i.stderr)
	}
}
