package sourcefile

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestTrimmedPathsAreFound(t *testing.T) {
	cache := t.TempDir()
	dir := filepath.Join(cache, "example.com", "!big", "box@v1.0.0")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "World.go"), []byte("package box\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	t.Setenv("GOMODCACHE", cache)
	for file, want := range map[string]string{
		"example.com/Big/box@v1.0.0/World.go":                                   "package box",
		"github.com/rbbench/rbbench/internal/textfile/sourcefile/sourcefile.go": "package sourcefile",
		"sourcefile.go": "package sourcefile",
	} {
		if !slices.Contains(Lines(file), want) {
			t.Errorf("%s lacks %q", file, want)
		}
	}
}
