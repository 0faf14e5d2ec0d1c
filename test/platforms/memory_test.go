//go:build platforms

package platforms

import (
	"strings"
	"testing"
)

const noSave = "../../e2e/testdata/no_save.c"

func TestALibrarysMemoryIsSavedOnArm64(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, arm64)
	const verify = "verify --snapshot memory --ticks 24 --rollback 2 --json "
	s.run(s.rbbench(), verify+s.compile("tasks", noSave, "-DTASKS")).wantExit(exitPass)
	library := s.compile("step", noSave)
	s.run(s.rbbench(), verify+library).wantExit(exitPass)
	if c := s.run(s.rbbench(), verify+library+" --set fault=variable").wantExit(exitFail).result().Crash; c == nil || !strings.Contains(c.Message, "world.counter") {
		t.Errorf("the crash is %+v", c)
	}
}

func TestAGameWithAnArenaNeedsItsOwnSaveOnWindows(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, windows)
	library := s.compile("own", noSave, "-DOWN_SAVE", "-static")
	s.run(s.rbbench(), "run"+short+library).wantExit(exitPass)
	if text := s.run(s.rbbench(), "run --snapshot memory"+short+library).wantExit(exitUsage).stderr.String(); !strings.Contains(text, "only on Linux") {
		t.Errorf("the error is %q", text)
	}
}
