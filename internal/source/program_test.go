package source

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/source/baseref"
)

// inProject makes files in a new working folder, and returns its path. Those in bin are
// in PATH, and those with no extension are executable.
func inProject(t *testing.T, names ...string) string {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the executables have no extension")
	}
	root := t.TempDir()
	for _, name := range append(names, "bin/node", "bin/npm") {
		path, mode := filepath.Join(root, name), os.FileMode(0o666)
		if filepath.Ext(name) == "" {
			mode = 0o777
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(name), mode)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", filepath.Join(root, "bin"))
	t.Chdir(root)
	return root
}

// commandIn is a command in a folder of the project, whose path @ stands for.
func commandIn(root, dir, line string) Source {
	return Program(Command{Args: strings.Fields(strings.ReplaceAll(line, "@", root)), Dir: dir})
}

// outcome writes a build as "folder: words (cure) notice", or else its error.
func outcome(root string, b Build, err error) string {
	if err != nil {
		return strings.ReplaceAll(err.Error(), root, "@")
	}
	c := ProgramOf(b.Source)
	text := c.Dir + ": " + strings.Join(c.Args, " ") + " (" + b.Cure + ") " + b.Notice
	return strings.ReplaceAll(text, root, "@")
}

func TestTheBaseOfAProgram(t *testing.T) {
	root := inProject(t, "new/game.js", "new/rules.js", "new/game", "new/level.dat", "new/node_modules/a.js", "shared/game.js",
		"old/game.js", "old/game", "old/level.dat", "old/v1.js", "old/game-1.2", "old/notes.txt", "my old/game.js", "linked/x.txt")
	if err := errors.Join(os.Symlink("../new/game.js", "linked/game.js"), os.Chmod("old/game-1.2", 0o777)); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ dir, head, base, want string }{
		{"new", "node game.js", "node 'my old/game.js' -x", "@: node my old/game.js -x ()"},
		{".", "node new/game.js", "node new/game.js --slow", "@: node new/game.js --slow ()"},
		{".", "node new/game.js", "node new/game.js", "@: node new/game.js () " + sameCommand},
		{".", "node new/game.js", "node 'old", "no command line"},
		{".", "node new/game.js", "nod old/game.js", "no program nod in PATH"},
		{".", "node new/game.js", "old/gone.js", "there is no file, folder or program old/gone.js"},

		{".", "node new/game.js", "my old/gone.js", "there is no file or folder my old/gone.js"},

		{"new", "node game.js -x", "my old/game.js", "@/new: node @/my old/game.js -x ()"},
		{"new", "node --script=game.js", "old/v1.js", "@/new: node --script=@/old/v1.js ()"},
		{"new", "node game.js rules.js", "old/game.js", "@/new: node @/old/game.js rules.js ()"},
		{"new", "node game.js rules.js", "old/v1.js", "could take the place of game.js or of rules.js"},
		{"new", "./game level.dat", "old/game-1.2", "@/new: @/old/game-1.2 level.dat ()"},
		{"new", "./game level.dat", "old/notes.txt", "like no file that the command names"},

		{"new", "./game @/new/level.dat @/shared/game.js", "old", "@/old: ./game @/old/level.dat @/shared/game.js ("},
		{"new", "npm start", "old", "@/old: npm start (the base has no node_modules: "},
		{"old", "../new/game level.dat", "new", ") the base runs the head's own @/new/game, on other files"},
		{"new", "./game", "shared", "the base has no ./game"},

		{"new", "node game.js", "new", "the folder that the head runs in"},
		{"new", "node game.js", "linked", "the head's own @/new/game.js"},
		{"new", "node game.js", "linked/game.js", "the head's own files"},
		{"new", "node ../shared/game.js", "old", "the head's own @/shared/game.js"},
		{"new", "npm", "old", "the head's own @/bin/npm"},
		{".", "node new/game.js", "node ./new/game.js", "the head's own files"},
		{"new", "node game.js", "node new/game.js", "the head's own files"},
	} {
		b, err := Base(t.Context(), commandIn(root, c.dir, c.head), c.base)
		if got := outcome(root, b, err); !strings.Contains(got, c.want) {
			t.Errorf("%s against %s: got %q, want %q", c.head, c.base, got, c.want)
		}
	}
}

func TestAProgramInAWorktree(t *testing.T) {
	root := inProject(t, "repo/app/game.js", "repo/app/game", "repo/data.bin", "repo/node_modules/a.js", "tools/game", "tree/app/game.js", "tree/data.bin", "out/game")
	for _, c := range []struct{ head, built, want string }{
		{"node game.js @/repo/data.bin ../data.bin", "", `@/tree/app: node game.js @/tree/data.bin ../data.bin (the base has no node_modules: a worktree`},
		{"../../tools/game game.js", "", "@/tree/app: @/tools/game game.js ("},
		{"../../tools/game game.js", "", ") the base runs the head's own @/tools/game"},
		{"./game", "", "the base has no ./game: a worktree has only what git tracks, so say how to make that with --base-build"},
		{"./game game.js", "@/out/game", "@/tree/app: @/out/game game.js ("},
		{"@/tools/game", "", "the head's own @/tools/game"},
	} {
		made := baseref.Made{Path: strings.ReplaceAll(c.built, "@", root), Checkout: root + "/repo", Tree: root + "/tree", Folder: root + "/tree/app"}
		b, err := Made(commandIn(root, "repo/app", c.head), "main", made)
		if got := outcome(root, b, err); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.head, got, c.want)
		}
	}
}

func TestACommandThatCannotStartGetsACure(t *testing.T) {
	root := inProject(t, "game", "game.js", "src/a.c")
	for line, want := range map[string]string{
		"game": "write ./game", "game.js": "as in -- node game.js", "./game.js": "as in -- node ./game.js", "src": "is a folder",
		"./gone": "build it", "gone": "in PATH: install it", "A=1 ./game": "no shell reads",
	} {
		if _, _, err := commandIn(root, ".", line).Find(t.Context(), 0); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestAProgramsHashIsOfItsFiles(t *testing.T) {
	root := inProject(t, "a/game.js", "b/game.js", "copy/x.txt")
	if err := os.WriteFile("copy/game.js", []byte("a/game.js"), 0o666); err != nil {
		t.Fatal(err)
	}
	hash := func(dir, line string) string { return commandIn(root, dir, line).Hash() }
	if a := hash("a", "node game.js"); a != hash("copy", "node ./game.js") || a == hash("b", "node game.js") || a == hash("a", "npm game.js") {
		t.Error("want the same hash for a copy, and another for another script or runtime")
	}
}

func TestWordsCountFromAnotherFolder(t *testing.T) {
	root := inProject(t, "app/game", "app/level.dat", "ci/x.txt")
	c := ProgramOf(commandIn(root, "app", "./game --level=level.dat @/app/level.dat fast"))
	for dir, want := range map[string]string{
		"app": "./game --level=level.dat level.dat fast",
		".":   "app/game --level=app/level.dat app/level.dat fast",
		"ci":  "../app/game --level=../app/level.dat " + root + "/app/level.dat fast",
	} {
		if got, err := WordsFrom(dir, *c); err != nil || strings.Join(got, " ") != want {
			t.Errorf("from %s: got %q and %v, want %q", dir, got, err, want)
		}
	}
}

func TestWindowsPathsSurviveSplitting(t *testing.T) {
	got, err := splitLine("windows", `"C:\Program Files\node.exe" \\server\old\game.js 'old\'`)
	if want := []string{`C:\Program Files\node.exe`, `\\server\old\game.js`, `old\`}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q and %v", got, err)
	}
	if got, _ := splitLine("linux", `node my\ game.js`); !slices.Equal(got, []string{"node", "my game.js"}) {
		t.Errorf("got %q", got)
	}
}
