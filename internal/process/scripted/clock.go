package scripted

import "github.com/rbbench/rbbench/internal/engine/timing"

// betweenTicks is how far the clock moves on between two ticks, in nanoseconds. It
// is no round figure, so that ticks start anywhere within a coarse clock's step.
const betweenTicks = 137_003

// readOnClock puts a tick on the process's clock, and rounds its times as that would.
func (p *running) readOnClock(t *timing.Tick) {
	step := max(1, int64(p.game.ClockStep))
	start := p.clock
	p.clock += t.Total() + betweenTicks
	t.Start = start / step * step
	for i := range t.Steps {
		t.Steps[i].End = (start+t.Steps[i].End)/step*step - t.Start
	}
}
