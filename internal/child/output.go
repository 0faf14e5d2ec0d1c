package child

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/rbbench/rbbench/internal/sampler"
)

const (
	maxLine   = 16 << 10
	maxDump   = 1 << 20
	keptLines = 10
)

// dying matches the line with which the Go runtime opens its last words.
var dying = regexp.MustCompile(`^(panic: |fatal error: |SIG[A-Z]+: )`)

// output receives what a game process prints. It passes lines on, and holds
// back the runtime's dump, which belongs in the result.
type output struct {
	mu      sync.Mutex
	to      io.Writer
	partial []byte
	recent  []string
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

func (o *output) line(line string) {
	switch {
	case strings.HasPrefix(line, sampler.RateWarning):
	case o.dump.Len() > 0 || dying.MatchString(line):
		if o.dump.Len() < maxDump {
			o.dump.WriteString(line)
		}
	default:
		o.recent = append(o.recent[max(0, len(o.recent)-keptLines+1):], line)
		if o.to != nil {
			_, _ = io.WriteString(o.to, line) // a closed terminal must not stop the game
		}
	}
}

func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.partial) > 0 {
		o.line(string(o.partial) + "\n")
		o.partial = nil
	}
}

// crash returns the runtime's dump, and its first line.
func (o *output) crash() (headline, dump string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	headline, _, _ = strings.Cut(o.dump.String(), "\n")
	return headline, o.dump.String()
}

func (o *output) lastLines() string {
	o.flush()
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.TrimSpace(strings.Join(o.recent, ""))
}
