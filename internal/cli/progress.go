package cli

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/schollz/progressbar/v3"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// progress shows a job's stages on standard error: as a bar on a terminal,
// and as plain lines elsewhere. What the game prints goes through it too, so
// that the two do not share a line.
type progress struct {
	mu       sync.Mutex
	w        io.Writer
	terminal bool
	bar      *progressbar.ProgressBar
	told     []string // the findings so far
}

func (a *App) progress() *progress { return &progress{w: a.Stderr, terminal: isTerminal(a.Stderr)} }

func (p *progress) Stage(name string, ticks int) {
	p.done()
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.terminal:
		if ticks == 0 {
			ticks = -1 // a spinner
		}
		// It is drawn only when told to: a timer would disturb the measurement.
		p.bar = progressbar.NewOptions(ticks, progressbar.OptionSetWriter(p.w), progressbar.OptionSetDescription(name),
			progressbar.OptionSetWidth(24), progressbar.OptionClearOnFinish(), progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionSetSpinnerChangeInterval(0))
	case ticks > 0:
		fmt.Fprintf(p.w, "%s (%s)\n", name, wording.Count(ticks, "tick"))
	default:
		fmt.Fprintln(p.w, name)
	}
}

func (p *progress) Advance(tick int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Set(max(tick, 0)) // a bar that cannot be drawn is no reason to stop
	}
}

func (p *progress) Notice(text string) { fmt.Fprintln(p, "notice:", text) }

func (p *progress) Verdict(verdict result.Verdict, reason string) {
	p.tell(fmt.Sprintf("%s: %s", verdict, reason))
}

func (p *progress) Culprit(in result.Incident) {
	where := fmt.Sprintf("tick %d", in.Tick)
	if in.Frame != nil {
		where = fmt.Sprintf("frame %d", *in.Frame)
	}
	p.tell(fmt.Sprintf("culprit: %s, at %s", wording.FunctionAt(in.Function, in.File, in.Line), where))
}

// tell prints a finding once.
func (p *progress) tell(finding string) {
	if !slices.Contains(p.told, finding) {
		p.told = append(p.told, finding)
		fmt.Fprintln(p, oneLine(finding))
	}
}

func (p *progress) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	return p.w.Write(data)
}

// done takes the bar away.
func (p *progress) done() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
		p.bar = nil
	}
}
