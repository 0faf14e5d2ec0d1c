package job

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/wording"
)

const (
	// The file keeps so much of the start and of the end. An emulator's 66,000
	// lines fit, and a game that prints for ever does not fill the disk.
	keptHead, keptTail = 15 << 20, 1 << 20
	// Brief output ends after a screenful, counted in lines and in bytes.
	briefLines, briefBytes = 50, 8 << 10
	// lastLines is how many of the lines that were not shown a failure brings out.
	lastLines = 10
)

// Output takes what one game process prints, a line at a time. It keeps that in
// a result's folder, and shows as much as the settings ask for.
type Output struct {
	terminal io.Writer
	mode     string
	notes    *Notes

	shownLines, shownBytes int
	unshown                []string // the latest lines

	path string   // or empty, to keep nothing
	file *os.File // nil until the first line
	head *bufio.Writer
	tail []byte // the latest of what came after the head
	// Counts of bytes.
	printed, headSize int64
	err               error
}

// KeepOutput returns the Output of the process that a result is about, whose
// file goes in dir. The caller must Close it once that process has ended.
func (j Job) KeepOutput(dir string) *Output {
	return &Output{terminal: cmp.Or(j.env.Output, io.Discard), mode: j.Settings.GameOutput, notes: j.Notes, path: filepath.Join(dir, store.GameOutputFile)}
}

// passingOutput returns the Output of a process that no result is about. It keeps no file,
// and shows only a failure's last lines, unless the settings ask for all.
func (j Job) passingOutput() *Output {
	o := j.KeepOutput("")
	if o.path = ""; o.mode != settings.OutputTerminal {
		o.mode = settings.OutputFile
	}
	return o
}

// KeptOutput returns the path in dir of an Output's file, or "" if there is none.
func KeptOutput(dir string) string {
	if _, err := os.Stat(filepath.Join(dir, store.GameOutputFile)); err != nil {
		return ""
	}
	return store.GameOutputFile
}

// Write never fails: trouble with the terminal or the file must not stop the game.
func (o *Output) Write(line []byte) (int, error) {
	if o.path != "" {
		o.keep(line)
	}
	o.show(line)
	return len(line), nil
}

func (o *Output) show(line []byte) {
	brief := o.mode != settings.OutputFile && o.unshown == nil
	if o.mode == settings.OutputTerminal || brief && o.shownLines < briefLines && o.shownBytes < briefBytes {
		o.shownLines, o.shownBytes = o.shownLines+1, o.shownBytes+len(line)
		_, _ = o.terminal.Write(line)
		return
	}
	if brief {
		fmt.Fprintf(o.terminal, "(the game prints more: a result keeps it in %s, and --game-output terminal shows it all)\n", store.GameOutputFile)
	}
	o.unshown = append(o.unshown[max(0, len(o.unshown)-lastLines+1):], string(line))
}

func (o *Output) keep(line []byte) {
	if o.printed == 0 {
		o.file, o.err = os.Create(o.path)
		o.head = bufio.NewWriter(o.file)
	}
	if o.printed < keptHead {
		_, _ = o.head.Write(line) // Flush has the error
		o.headSize += int64(len(line))
	} else {
		o.tail = append(o.tail, line...)
	}
	if len(o.tail) > 2*keptTail { // not at every line, which would copy it each time
		o.trimTail()
	}
	o.printed += int64(len(line))
}

// trimTail drops lines from the tail's front until it fits.
func (o *Output) trimTail() {
	if len(o.tail) > keptTail {
		end := o.tail[len(o.tail)-keptTail:]
		o.tail = append(o.tail[:0], end[bytes.IndexByte(end[:len(end)-1], '\n')+1:]...)
	}
}

// Close completes the file. failure is what stopped the process, if anything
// did: the game's last words may then say why.
func (o *Output) Close(failure error) {
	if o.showLast(failure); o.printed == 0 {
		return
	}
	o.trimTail()
	if dropped := o.printed - o.headSize - int64(len(o.tail)); dropped > 0 {
		fmt.Fprintf(o.head, "[rbbench left out %s here]\n", wording.Bytes(dropped))
	}
	_, _ = o.head.Write(o.tail) // Flush has the error
	if err := cmp.Or(o.err, o.head.Flush(), o.file.Close()); err != nil {
		o.notes.Noticef("what the game printed could not be kept: %v", err)
	}
}

func (o *Output) showLast(failure error) {
	if failure == nil || errors.Is(failure, context.Canceled) || o.unshown == nil {
		return
	}
	last := strings.TrimSpace(strings.Join(o.unshown, ""))
	// A game that merely exits has its last lines in place of a stack.
	if crash := process.CrashIn(failure); crash == nil || !strings.HasSuffix(crash.Stack, last) {
		fmt.Fprintf(o.terminal, "the game's last lines:\n%s\n", last)
	}
	if !process.Crashed(failure) {
		fmt.Fprintln(o.terminal, "(this error leaves no result: to see all that the game printed, add --game-output terminal)")
	}
}
