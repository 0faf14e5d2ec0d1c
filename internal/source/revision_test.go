//go:build unix

package source

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/result"
)

func TestAFileHasTheCommitOfItsCheckout(t *testing.T) {
	top := t.TempDir()
	t.Chdir(top)
	t.Setenv("HOME", filepath.Join(top, "home"))
	t.Setenv("LIBRETRO_DIRECTORY", filepath.Join(top, "clean", "cores"))
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(top))
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_COMMITTER_DATE", "2026-03-02T10:00:00Z")
	out, err := exec.Command("sh", "-ec", `
		unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
		git init -q clean; cd clean; echo build >.gitignore; touch game.toml; git add .
		git -c user.name=T -c user.email=t@example.com commit -qm first; git rev-parse HEAD
		mkdir build cores; touch build/libgame.so cores/nes_libretro.so new.toml ../libloose.so; ln -s ../libloose.so liblinked.so
		cp -R . ../edited; cp -R . ../home; cp -R . ../gitless; echo edit >../edited/game.toml`).Output()
	if err != nil {
		t.Fatal(err)
	}
	clean := result.Build{Commit: strings.TrimSpace(string(out)), Committed: time.Date(2026, 3, 2, 10, 0, 0, 0, time.UTC), FromCheckout: true}
	modified := clean
	modified.Modified = true
	check := func(name string, want result.Build) {
		t.Helper()
		got := result.Build{Commit: "the program's", Modified: true}
		Named(filepath.Join(top, name)).Revision().Record(&got)
		if got.Commit != want.Commit || !got.Committed.Equal(want.Committed) || got.Modified != want.Modified || got.FromCheckout != want.FromCheckout {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	for name, want := range map[string]result.Build{
		"clean/game.toml": clean, "clean/build/libgame.so": clean, "home/game.toml": clean,
		"clean/new.toml": modified, "edited/build/libgame.so": modified,
		"libloose.so": {}, "clean/liblinked.so": {}, "clean/cores/nes_libretro.so": {}, "home/build/libgame.so": {},
	} {
		check(name, want)
	}
	t.Setenv("PATH", "")
	check("gitless/game.toml", result.Build{})
}
