package plan

import (
	"bytes"
	"testing"
)

func TestPlansWithoutTheirStartPlayFrameZeroOnceAndTruly(t *testing.T) {
	const ticks = 6
	truth, guess := Seeded(1, ticks, 1, 2, 60), NewInputs(ticks, 1, 2).StartingWith([]byte{0xaa, 0xbb})
	b := NewBuilder(1, 2)
	var p Plan
	p.Advance(guess, 0, 0, 0)
	p.Passes[0].Save = false
	b.Add(&p)
	for tick := 1; tick < ticks; tick++ {
		p.Advance(truth, max(0, tick-3), tick, tick-2)
		b.Add(&p)
	}
	whole := b.Finish(final(truth, p.ConfirmTo, ticks, ticks))

	l, err := Parse(Start{Frame: 140}.Before(whole.WithoutStart()).Bytes())
	if err != nil || !whole.RestoresStart() || l.Ticks != ticks || l.Passes() != whole.Passes()-3 {
		t.Fatalf("got %+v, %v", l, err)
	}
	for c := l.Cursor(); c.Tick < l.Ticks; {
		p := c.Next()
		first := p.Passes[0]
		if c.Tick == 1 && (first.Frame != 140 || !first.Save || !bytes.Equal(first.Inputs, truth.Frame(0))) ||
			c.Tick > 1 && (p.Restore != first.Frame || p.Restore <= 140) {
			t.Errorf("tick %d is %+v", c.Tick-1, p)
		}
	}
}
