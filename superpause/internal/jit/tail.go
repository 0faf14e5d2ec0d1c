package jit

import (
	"io"
	"strings"
)

// tail reads a file that is still being written.
type tail struct {
	file       io.Reader
	descriptor int    // in the process that writes it
	rest       string // a line that has not been ended yet
	// early has the lines that were passed on before they were in the file.
	early map[string]bool
}

// lines passes on the whole lines that are new. t may be nil.
func (t *tail) lines(visit func(string)) {
	if t == nil {
		return
	}
	more, _ := io.ReadAll(t.file) // what cannot be read stays unnamed
	t.rest = wholeLines(t.rest+string(more), func(line string) {
		if !t.early[line] {
			visit(line)
		}
		delete(t.early, line)
	})
}

// linesAhead is lines for a writer that does not flush. unwritten returns its buffer.
func (t *tail) linesAhead(unwritten func(descriptor int) []byte, visit func(string)) {
	if t == nil {
		return
	}
	t.lines(visit)
	rest, buffer := t.rest, unwritten(t.descriptor)
	if t.lines(visit); t.rest != rest { // it has flushed meanwhile
		return
	}
	if t.early == nil {
		t.early = map[string]bool{}
	}
	wholeLines(rest+string(buffer), func(line string) {
		if !t.early[line] {
			t.early[line] = true
			visit(line)
		}
	})
}

func wholeLines(text string, visit func(string)) (rest string) {
	end := strings.LastIndexByte(text, '\n') + 1
	for line := range strings.Lines(text[:end]) {
		visit(line[:len(line)-1])
	}
	return text[end:]
}
