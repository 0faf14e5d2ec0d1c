package command

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/result"
)

// Line is a command as a shell takes it, and what its reader needs to know.
type Line struct {
	Text  string
	Notes []Note
}

// Note is a sentence about one word of a line, such as a path that the reader
// must replace. It reads as Word, a space and Text.
type Note struct{ Word, Text string }

func (n Note) String() string { return n.Word + " " + n.Text }

// Origin is the run, or the soak, that a command goes back to.
type Origin struct {
	Workload string
	Settings result.Settings
	Build    result.Build
}

// Of is the origin of what r found.
func Of(r *result.Result) Origin { return Origin{r.Workload, r.Settings, r.Build} }

func (o Origin) library() bool { return o.Build.LibraryHash != "" }

func (o Origin) program() bool { return o.Build.CommandHash != "" }

// model is false for a Go workload that merely has such a name.
func (o Origin) model() bool {
	return !o.program() && strings.EqualFold(path.Ext(o.Settings.Source), ".toml") && o.Settings.Source != o.Workload
}

// Shell is where a command is to be typed.
type Shell struct {
	goos    string
	start   []string // the words that start the program, if this is its terminal
	program string   // and its name
}

// Terminal is the shell that started program with the words in start. Both
// default to rbbench. Its lines have notes only on what is not here.
func Terminal(program string, start []string) Shell {
	program = cmp.Or(program, "rbbench")
	if len(start) == 0 {
		start = []string{program}
	}
	return Shell{runtime.GOOS, start, program}
}

// Elsewhere is the shell of whoever reads a report, on any machine of that GOOS.
// Its lines have a note on every word that may be wrong there.
func Elsewhere(goos string) Shell { return Shell{goos: goos} }

// What a reader is to put in place of a file.
const (
	libraryNote = "stands for the game's library: put the path of your copy there"
	modelNote   = "stands for the model: put the path of your copy there"
	contentNote = "stands for the content that the game loaded: put the path of your copy there"
	folderNote  = "stands for the folder that the command after -- runs in: put the path of your copy there"
	inputsNote  = "stands for the recording, which the result does not hold: put the path of your copy there"
	stateNote   = "stands for the state that the game started from: put the path of your copy there"
)

// mayLack reports whether a file's path may be wrong in this shell.
func (sh Shell) mayLack(file string) bool {
	if file == "" || sh.start == nil {
		return file != ""
	}
	_, err := os.Stat(file)
	return err != nil
}

// isIn reports whether dir is known to be this shell's working folder.
func (sh Shell) isIn(dir string) bool {
	here, errHere := os.Stat(".")
	there, errThere := os.Stat(dir)
	return sh.start != nil && errHere == nil && errThere == nil && os.SameFile(here, there)
}

// line quotes args between rbbench and the command of o, if it has one. notes are on those of them that name a
// file or are a placeholder; one on a file that is here is left out.
func (sh Shell) line(o Origin, args arguments, notes ...Note) Line {
	if s := o.Settings; len(s.Command) > 0 {
		if sh.isIn(s.CommandDir) {
			s.CommandDir = ""
		}
		args, notes = args.program(s), append(notes, Note{s.CommandDir, folderNote})
	}
	made := cmp.Or(o.Build.Program, "rbbench")
	start := sh.start
	if start == nil {
		start = []string{made}
	}
	var (
		l          Line
		words      []string
		powerShell bool
	)
	for _, word := range slices.Concat(start, args) {
		quoted := quote(sh.goos, word)
		words = append(words, quoted)
		powerShell = powerShell || sh.goos == "windows" && quoted != word && needsPowerShell(word)
	}
	// Any build of rbbench plays a file, but only the game's own has a Go workload.
	inProgram := !o.library() && !o.model() && !o.program()
	switch {
	case sh.start == nil && inProgram:
		l.Notes = append(l.Notes, Note{words[0], "stands for the program that holds the game: put its path there, unless it is on your PATH"})
	case sh.start == nil:
		l.Notes = append(l.Notes, Note{words[0], "stands for any build of rbbench: put its path there, unless it is on your PATH"})
	case inProgram && strings.TrimSuffix(made, ".exe") != sh.program:
		l.Notes = append(l.Notes, Note{strings.Join(words[:len(start)], " "), "must be the program that holds the game, which was named " + quote(sh.goos, made)})
	}
	for _, n := range notes {
		if sh.mayLack(n.Word) {
			l.Notes = append(l.Notes, Note{quote(sh.goos, n.Word), n.Text})
		}
	}
	// PowerShell runs a quoted program only after &, which cmd refuses.
	if powerShell {
		words = slices.Insert(words, 0, "&")
		l.Notes = append(l.Notes, Note{"&", "starts a command for PowerShell: cmd cannot read this one"})
	} else if sh.goos == "windows" && words[0] != start[0] {
		l.Notes = append(l.Notes, Note{words[0], "needs & before it in PowerShell"})
	}
	l.Text = strings.Join(words, " ")
	return l
}

// inside is the path of a file in dir, with the slashes that every system reads.
func inside(dir, name string) string { return operand(filepath.ToSlash(filepath.Join(dir, name))) }

// operand keeps a path from reading as a flag, and from losing leading spaces.
func operand(path string) string {
	if strings.HasPrefix(path, "-") || strings.TrimSpace(path) != path {
		return "./" + path
	}
	return path
}
