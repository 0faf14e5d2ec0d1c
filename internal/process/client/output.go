package client

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"
)

const (
	maxLine   = 16 << 10
	maxDump   = 1 << 20
	keptLines = 10
	// keptOfProgram holds an error of Node's or .NET's, whose message comes before its stack.
	keptOfProgram = 30
	// maxPreamble is how many lines of a dump may precede its first goroutine.
	maxPreamble = 100
)

// rateWarning is what the runtime prints when its CPU profiler is given a rate.
// The rate holds all the same.
const rateWarning = "runtime: cannot set cpu profile rate until previous profile has finished."

// dying matches the words with which the Go runtime opens its dump. They may
// follow a line that the game left unfinished.
var dying = regexp.MustCompile(`panic: |fatal error: |SIG[A-Z]+: |Exception 0x[0-9a-f]+ `)

// output receives what a game process prints. It passes lines on, and holds
// back the runtime's dump, which belongs in the result. A game may print the
// same opening words, so they count only once a goroutine follows.
type output struct {
	mu      sync.Mutex
	to      io.Writer
	partial []byte
	recent  []string
	held    []string // from a line that may open a dump
	dump    strings.Builder
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for piece := range bytes.Lines(data) {
		o.partial = append(o.partial, piece...)
		if bytes.HasSuffix(piece, []byte("\n")) || len(o.partial) > maxLine {
			o.line(string(o.partial))
			o.partial = o.partial[:0]
		}
	}
	return len(data), nil
}

// wait returns once no line is being passed on. A terminal that takes none, as
// after Ctrl-S, holds up a game that prints, and that is no hang.
func (o *output) wait() {
	o.mu.Lock()
	defer o.mu.Unlock()
}

func (o *output) line(line string) {
	switch {
	case strings.HasPrefix(line, rateWarning):
	case o.dump.Len() > 0:
		if o.dump.Len() < maxDump {
			o.dump.WriteString(line)
		}
	case len(o.held) > 0 && strings.HasPrefix(line, "goroutine "):
		text := strings.Join(o.held, "")
		start := dying.FindStringIndex(text)[0]
		if start > 0 {
			o.pass(text[:start] + "\n")
		}
		o.dump.WriteString(text[start:] + line)
		o.held = nil
	case dying.MatchString(line) && !strings.HasPrefix(line, "\t"): // a tab marks a nested panic
		o.release()
		o.held = []string{line}
	case len(o.held) > 0:
		o.held = append(o.held, line)
		if len(o.held) > maxPreamble {
			o.release()
		}
	default:
		o.pass(line)
	}
}

func (o *output) pass(line string) {
	o.recent = append(o.recent[max(0, len(o.recent)-keptOfProgram+1):], line)
	if o.to != nil {
		_, _ = io.WriteString(o.to, line) // a closed terminal must not stop the game
	}
}

// release passes on the lines that turned out to be the game's own.
func (o *output) release() {
	for _, line := range o.held {
		o.pass(line)
	}
	o.held = nil
}

func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.partial) > 0 {
		o.line(string(o.partial) + "\n")
		o.partial = nil
	}
	o.release()
}

// crash returns the runtime's dump, and its first line.
func (o *output) crash() (headline, dump string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	headline, _, _ = strings.Cut(o.dump.String(), "\n")
	return headline, o.dump.String()
}

// arenaNote returns the last thing that rbbench.h or its arena has printed of late, which
// says why a game is about to die.
func (o *output) arenaNote() (note string) {
	for line := range strings.Lines(o.last(keptLines)) {
		if _, text, found := strings.Cut(line, "rbbench.h: "); found {
			note = strings.TrimSpace(text)
		}
	}
	return note
}

func (o *output) lastLines() string { return o.last(keptLines) }

func (o *output) last(lines int) string {
	o.flush()
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.TrimSpace(strings.Join(o.recent[max(0, len(o.recent)-lines):], ""))
}
