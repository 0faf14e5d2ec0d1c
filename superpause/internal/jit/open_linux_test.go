package jit

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyAMapThatTheProcessHoldsAndOwnsIsRead(t *testing.T) {
	isRead := func() bool {
		c := Of(os.Getpid())
		if c.Update(unbuffered); c.perfMap != nil {
			c.perfMap.file.(*os.File).Close()
		}
		return !c.Empty()
	}
	path := filepath.Join(t.TempDir(), fmt.Sprintf("perf-%d.map", os.Getpid()))
	if err := os.WriteFile(path, []byte("1000 20 step\n"), 0o600); err != nil || isRead() {
		t.Fatalf("a map that is not open was read (%v)", err)
	}
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := os.Remove(path); err != nil || !isRead() {
		t.Errorf("a map that was removed was not read (%v)", err)
	}
	if file.Chown(os.Geteuid()+1, -1) == nil && isRead() { // only root can give it away
		t.Error("another user's map was read")
	}
}
