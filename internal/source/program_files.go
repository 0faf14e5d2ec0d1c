package source

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/source/baseref"
)

// isBare reports whether an executable's name is one to look up in PATH.
func isBare(name string) bool { return filepath.Base(name) == name }

// cutPath splits the ith word before what may be a path, which in --script=game.js is the value.
func (p program) cutPath(i int) (flag, path string) {
	if name, value, found := strings.Cut(p.Args[i], "="); i > 0 && found && strings.HasPrefix(name, "-") {
		return name + "=", value
	}
	return "", p.Args[i]
}

// located returns a path as it counts from the command's folder.
func (p program) located(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(p.Dir, path)
}

// named returns the file or folder that the ith word names. info is nil if there is none.
func (p program) named(i int) (path string, info fs.FileInfo) {
	if _, path = p.cutPath(i); path == "" {
		return "", nil
	}
	if i > 0 || !isBare(path) {
		path = p.located(path)
	}
	if i == 0 {
		if found, err := exec.LookPath(path); err == nil { // which adds .exe too
			path = found
		} else if isBare(path) {
			return path, nil
		}
	}
	info, _ = os.Stat(path)
	return path, info
}

// gameWord is the word that names the game's own code: the executable or, if that
// is a runtime such as node, the first file or folder that it is given.
func (p program) gameWord() int {
	if _, err := exec.LookPath(filepath.Base(p.Args[0])); err != nil {
		return 0
	}
	for i := 1; i < len(p.Args); i++ {
		if _, info := p.named(i); info != nil {
			return i
		}
	}
	return 0
}

// namesGame is false for a tool that is told of no file, as in "npm start", and so finds
// the game in its folder.
func (p program) namesGame() bool {
	return p.gameWord() > 0 || len(p.Args) == 1 || !isBare(p.Args[0])
}

// withPath returns the program with another path in its ith word.
func (p program) withPath(i int, path string) program {
	flag, _ := p.cutPath(i)
	p.Args = slices.Clone(p.Args)
	p.Args[i] = flag + path
	return p
}

// WordsFrom returns a command's words with their paths counted from another folder. Full
// paths outside it stay, and so does a command whose own folder is on another machine.
func WordsFrom(dir string, c Command) (_ []string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	p := program{Command: c}
	moved := p
	for i := range p.Args {
		_, given := p.cutPath(i)
		path, info := p.named(i)
		if info == nil || i == 0 && isBare(given) || !filepath.IsAbs(given) && baseref.SameFolder(dir, p.Dir) {
			continue
		}
		way, err := filepath.Rel(dir, path)
		switch {
		case err != nil || filepath.IsAbs(given) && !filepath.IsLocal(way):
			way = path
		case i == 0 && isBare(way):
			way = "./" + way
		}
		moved = moved.withPath(i, filepath.ToSlash(way))
	}
	return slices.Clone(moved.Args), nil
}

// CheckCommand says why a command cannot be started, if that shows without trying.
func CheckCommand(c Command) error { return Program(c).(program).check() }

func (p program) check() error {
	if info, err := os.Stat(p.Dir); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s to run %s in", p.Dir, p.Name())
	}
	name := p.Args[0]
	path, info := p.named(0)
	here, missingHere := os.Stat(p.located(name))
	switch {
	case name == "":
		return errors.New("the command's first word is empty: name the executable")
	case info == nil && isExecutable(p.located(name)):
		return fmt.Errorf("there is no %s in PATH: for the file in the command's folder, write .%c%[1]s", name, filepath.Separator)
	case info != nil && isExecutable(path):
		return nil
	case missingHere == nil && here.IsDir():
		return fmt.Errorf("%s is a folder: name the game's executable", name)
	case missingHere == nil:
		return fmt.Errorf("%s is not executable: put what runs it first, as in -- %s", name, howToRun(name))
	case len(p.Args) == 1 && strings.Contains(name, " "):
		return fmt.Errorf("there is no program %q: give each of the command's words apart, with no quotes around them all", name)
	case strings.Contains(name, "="):
		return fmt.Errorf("there is no program %s: no shell reads the command, so set the variable for rbbench, or put env first", name)
	case isBare(name):
		return fmt.Errorf("there is no program %s in PATH: install it, or give its path", name)
	}
	return fmt.Errorf("there is no program %s: build it, or check the path", path)
}

// isExecutable reports whether the system can start the file at path.
func isExecutable(path string) bool {
	full, err := filepath.Abs(path)
	if err == nil {
		full, err = exec.LookPath(full)
	}
	// Windows's look-up takes any file that has an extension.
	return err == nil && (runtime.GOOS != "windows" || slices.Contains([]string{".exe", ".com", ".bat", ".cmd"}, strings.ToLower(filepath.Ext(full))))
}

// runtimes is what runs a file, by its extension.
var runtimes = map[string]string{".js": "node", ".mjs": "node", ".cjs": "node", ".py": "python3", ".lua": "lua", ".dll": "dotnet", ".jar": "java -jar"}

// howToRun is a command for a file that cannot be started by itself.
func howToRun(path string) string {
	switch ext := strings.ToLower(filepath.Ext(path)); {
	case runtimes[ext] != "":
		return runtimes[ext] + " " + path
	case ext == ".exe":
		return "mono " + path
	}
	return "sh " + path
}

// AsCommand returns the command that a file's name was likely meant as, or "" if it
// is neither an executable nor a script.
func AsCommand(name string) string {
	if _, err := os.Stat(name); err != nil {
		if _, err := exec.LookPath(name); err == nil {
			return name
		}
		return ""
	}
	switch {
	case isExecutable(name) && isBare(name):
		return "." + string(filepath.Separator) + name
	case isExecutable(name):
		return name
	case runtimes[strings.ToLower(filepath.Ext(name))] != "":
		return howToRun(name)
	}
	return ""
}
