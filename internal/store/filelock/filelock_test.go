package filelock

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFileIsAbandonedOnlyOnceItsHolderLetsGo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	want := func(state string, wantAbandoned, wantKnown bool) {
		t.Helper()
		if abandoned, known := Abandoned(path); abandoned != wantAbandoned || known != wantKnown {
			t.Errorf("%s: abandoned %t, known %t", state, abandoned, known)
		}
	}
	want("missing", false, false)
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	want("never locked", false, false)
	f, err := Hold(path)
	if err != nil {
		t.Fatal(err)
	}
	want("held", false, true)
	f.Close()
	want("closed", true, true)
}
