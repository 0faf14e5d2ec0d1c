package diagnose

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestAChainGetsTheSourceThatIsAtHand(t *testing.T) {
	dir := t.TempDir()
	long := strings.Repeat("é", maxLineLength)
	for name, text := range map[string]string{"game.c": "one\r\ntwo \nthree\nfour\nfive\nsix\n" + long + "more\n", "notes.txt": "one\n", "binary.c": "\x00\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Mkdir(filepath.Join(dir, "folder.c"), 0o777); err != nil {
		t.Fatal(err)
	}
	sourceOf := func(name string, lines ...result.SourceLine) []result.SourceLine {
		return withSource([]result.Link{{File: filepath.Join(dir, name), Source: lines}})[0].Source
	}
	first := result.SourceLine{Line: 1, Share: 0.5}
	want := []result.SourceLine{
		{Line: 1, Text: "one", Share: 0.5}, {Line: 2, Text: "two"}, {Line: 3, Text: "three"},
		{Line: 5, Text: "five"}, {Line: 6, Text: "six"}, {Line: 7, Text: long + "…", Share: 0.25},
	}
	if got := sourceOf("game.c", first, result.SourceLine{Line: 7, Share: 0.25}); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := sourceOf("game.c", first, result.SourceLine{Line: 8, Share: 0.25}); got != nil {
		t.Errorf("a file that is too short gave %+v", got)
	}
	for _, name := range []string{"missing.c", "notes.txt", "binary.c", "folder.c"} {
		if got := sourceOf(name, first); got != nil {
			t.Errorf("%s gave %+v", name, got)
		}
	}
}
