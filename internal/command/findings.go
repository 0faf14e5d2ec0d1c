package command

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/result"
)

// reproducedDir receives the result of a command, inside the folder of the one
// that printed it. The default folder might be that one itself.
const reproducedDir = "reproduced"

// Desync finds d again, from the result in dir. Its text is empty if d has no
// arguments.
func (sh Shell) Desync(o Origin, dir string, d *result.Desync) Line {
	return sh.again(o, d.Reproduce, dir, d.Recording, dir)
}

// Failure shows f again, from the soak in dir.
func (sh Shell) Failure(o Origin, dir string, f result.Failure) Line {
	return sh.again(o, f.Reproduce, inside(dir, f.Dir), f.Recording, dir)
}

// IsScenario reports whether gate would fail f too, given its recording. A desync may need one of
// the checks that only verify makes.
func IsScenario(f result.Failure) bool { return f.Kind != result.FailureDesync && f.Recording != "" }

// Finds has gate play the scenarios of the soak in dir.
func (sh Shell) Finds(o Origin, dir string) Line {
	o.Settings.Command = nil // they name it
	return sh.line(o, arguments{"gate", "--config", inside(dir, store.FindsFile), "-o", inside(dir, "gated")})
}

// Group plays the clip of g again, from the triage in dir.
func (sh Shell) Group(o Origin, dir string, g result.ClipGroup) Line {
	if g.Dir == "" { // which would hold a model's copy
		o.Workload = o.Settings.Source
	}
	line := sh.again(o, g.Reproduce, inside(dir, g.Dir), "", dir)
	// A report says that once, for all its groups.
	line.Notes = slices.DeleteFunc(line.Notes, func(n Note) bool { return sh.start == nil && n.Text == inputsNote })
	return line
}

// again runs stored arguments on what the result in dir holds: its model, and
// the recording if there is one. The new result goes into a folder under top.
func (sh Shell) again(o Origin, stored arguments, dir, recording, top string) Line {
	if stored = stored.withoutProgram(); len(stored) < 2 {
		return Line{}
	}
	args := stored.completed(o.Settings)
	var notes []Note
	switch {
	case o.library():
		notes = append(notes, Note{args[1], libraryNote})
	case o.model() && (stored.current() || args[0] == "gate"): // the first release's verify kept no copy
		args[1] = inside(dir, store.ModelFile)
	case o.model():
		notes = append(notes, Note{args[1], modelNote})
	}
	// The folder's copy of a state has no frame number, so it needs the recording's.
	if at := slices.Index(args, "--state"); at >= 0 && at+1 < len(args) && recording != "" {
		args = slices.Delete(args, at, at+2).flag("state", inside(dir, store.StateFile))
	} else {
		notes = append(notes, Note{args.value("state"), stateNote})
	}
	notes = append(notes, Note{args.value("content"), contentNote}, Note{args.value("inputs"), inputsNote})
	if recording != "" {
		args = args.flag("inputs", inside(dir, recording))
	}
	return sh.line(o, append(args, "-o", inside(top, reproducedDir)), notes...)
}

// Pause loops a tick of the result in dir again. pause reads the settings from
// there, and no config file.
func (sh Shell) Pause(o Origin, dir string, tick int) Line {
	s, args := o.Settings, arguments{"pause", operand(dir)}
	var notes []Note
	if sh.start != nil && !sh.mayLack(s.CommandDir) {
		o.Settings.Command = nil // pause finds the stored one
	}
	if o.library() && sh.mayLack(s.Source) {
		args, notes = append(args, s.Source), append(notes, Note{s.Source, libraryNote})
	}
	args = args.flag("tick", strconv.Itoa(tick)).flag("timeout", duration(s.Timeout))
	if sh.mayLack(s.Content) {
		args, notes = args.flag("content", s.Content), append(notes, Note{s.Content, contentNote})
	}
	return sh.line(o, args, notes...)
}

// Program says what a program's settings run, and where.
func (sh Shell) Program(s result.Settings) string {
	if sh.isIn(s.CommandDir) {
		return sh.Words(s.Command)
	}
	return sh.Words(s.Command) + " in " + quote(sh.goos, s.CommandDir)
}

// Words quotes arguments, such as those of a cure, to be pasted into a command.
func (sh Shell) Words(args []string) string {
	words := make([]string, len(args))
	for i, word := range args {
		words[i] = quote(sh.goos, word)
	}
	return strings.Join(words, " ")
}

// Comparison says what a game is to be compared with, and how it is judged.
type Comparison struct {
	Commit    string // empty if it is not known
	Checks    []result.Check
	Threshold *float64 // nil for the default
	Out       string   // the folder for the result
}

// Compare times the game as it is now against an earlier version, under o's settings.
func (sh Shell) Compare(o Origin, c Comparison) Line {
	const shortCommit = 12
	s, args := o.Settings, begin("gate", o.Settings)
	var notes []Note
	switch {
	case o.library(): // only its user knows how to build it at a commit
		args = args.flag("base", "OLD_LIBRARY")
		notes = append(notes, Note{s.Source, libraryNote}, Note{"OLD_LIBRARY", "stands for the library as it was before the change: put its path there"})
	case o.program(): // likewise
		args = args.flag("base", "OLD_FOLDER")
		notes = append(notes, Note{"OLD_FOLDER", "stands for a copy of the command's folder, built as it was before the change: put its path there"})
	case c.Commit == "":
		args = args.flag("base-ref", "COMMIT")
		notes = append(notes, Note{"COMMIT", "stands for a commit before the change, as the results name none: put one there"})
	default:
		args = args.flag("base-ref", c.Commit[:min(len(c.Commit), shortCommit)])
	}
	if o.model() {
		notes = append(notes, Note{s.Source, modelNote})
	}
	s.InputsPath = cmp.Or(s.InputsPath, s.Inputs) // the first release kept only the name
	notes = append(notes, Note{s.Content, contentNote}, Note{s.InputsPath, inputsNote}, Note{s.StatePath, stateNote})
	args = args.match(s).timing(s, c.Checks)
	if c.Threshold != nil {
		args = args.flag("threshold", strconv.FormatFloat(*c.Threshold*100, 'f', -1, 32)+"%")
	}
	return sh.line(o, append(args, "-o", c.Out), notes...)
}
