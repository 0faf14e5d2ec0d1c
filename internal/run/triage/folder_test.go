package triage

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestALinkToAFolderIsNotPassedOver(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink(t.TempDir(), filepath.Join(dir, "more")); err != nil {
		t.Skip(err)
	}
	if clips, err := Clips(dir); err != nil || !slices.Equal(clips, []string{"more"}) {
		t.Errorf("got %q and %v", clips, err)
	}
}
