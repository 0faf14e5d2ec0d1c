package plan

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
)

func TestForced(t *testing.T) {
	for _, c := range []struct{ ticks, depth, rollbacks, resimulated, window int }{
		{600, 7, 599, 4172, 9}, {600, 0, 0, 0, 2}, {600, 1, 599, 599, 3}, {3, 7, 2, 3, 4}, {1, 7, 0, 0, 2},
		{602, MaxDepth, 601, 180900, MaxDepth + 2},
	} {
		in := Seeded(1, c.ticks, 2, 3, 60)
		l, err := Parse(Forced(in, c.ticks, c.depth).Bytes())
		if err != nil {
			t.Fatal(c, err)
		}
		got, cursor, confirmed := c, l.Cursor(), 0
		got.ticks, got.rollbacks, got.resimulated, got.window = l.Ticks, 0, 0, l.Window
		for tick := range l.Ticks + 1 {
			p := cursor.Next()
			if p.Restore != NoRestore {
				got.rollbacks++
			}
			for _, pass := range p.Passes {
				if !pass.New {
					got.resimulated++
				}
				if !pass.Save || pass.New != (pass.Frame == tick) || !bytes.Equal(pass.Inputs, in.Frame(pass.Frame)) {
					t.Fatalf("%v: tick %d has %+v", c, tick, pass)
				}
			}
			// Only snapshot 0 is loaded twice, while the depth builds up.
			if want := tick >= 1 && tick < min(c.depth, c.ticks-1); p.Keep != want {
				t.Fatalf("%v: tick %d has Keep %v", c, tick, p.Keep)
			}
			if p.ConfirmFrom != confirmed || tick < l.Ticks && p.ConfirmTo != max(0, tick-c.depth+1) {
				t.Fatalf("%v: tick %d confirms [%d, %d) after %d", c, tick, p.ConfirmFrom, p.ConfirmTo, confirmed)
			}
			confirmed = p.ConfirmTo
		}
		if got != c || confirmed != c.ticks {
			t.Errorf("got %v with %d frames confirmed, want %v", got, confirmed, c)
		}
	}
}

func TestStraightNeverSavesOrRestores(t *testing.T) {
	c := Straight(NewInputs(5, 1, 1), 5).Cursor()
	for range 5 {
		if p := c.Next(); p.Restore != NoRestore || len(p.Passes) != 1 || p.Passes[0].Save {
			t.Fatalf("got %+v", p)
		}
	}
}

func sample() []byte { return Forced(Seeded(1, 6, 2, 2, 60), 6, 3).Bytes() }

func TestParseRefusesDamage(t *testing.T) {
	withWord := func(i int, value uint32) []byte {
		data := sample()
		binary.LittleEndian.PutUint32(data[len(magic)+4*i:], value)
		return data
	}
	only := func(p Plan) []byte { return NewBuilder(0, 0).Finish(&p).Bytes() }
	damaged := [][]byte{
		append(sample(), 0), withWord(0, 0), withWord(1, MaxPlayers+1), withWord(3, 5), withWord(3, 7), withWord(4, 4),
		only(Plan{Restore: 1}), only(Plan{ConfirmFrom: 2, ConfirmTo: 1}),
		only(Plan{Passes: []Pass{{Frame: -1}}}), only(Plan{Passes: []Pass{{Frame: MaxTicks}}}),
		only(Plan{Passes: make([]Pass, MaxDepth+2)}),
	}
	for n := range sample() {
		damaged = append(damaged, sample()[:n])
	}
	for i, data := range damaged {
		if _, err := Parse(data); err == nil {
			t.Errorf("case %d was accepted", i)
		}
	}
	if _, err := Parse(withWord(0, version+1)); err == nil || !strings.Contains(err.Error(), "upgrade") {
		t.Errorf("a later format gives %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample())
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := Parse(data)
		if err != nil {
			return
		}
		c := l.Cursor()
		for range l.Ticks + 1 {
			for _, pass := range c.Next().Passes {
				if pass.Frame < 0 || pass.Frame >= MaxTicks || len(pass.Inputs) != l.Players*l.InputSize {
					t.Fatalf("accepted %+v", pass)
				}
			}
		}
	})
}

func TestSeededCadence(t *testing.T) {
	const frames = 20_000
	for _, rate := range []float64{5, 30, 59.94, 60, 60.5, 144} {
		in := Seeded(3, frames, 1, game.PadSize, rate)
		presses, last, held := 0, -frames, uint16(0)
		for frame := range frames {
			buttons := binary.LittleEndian.Uint16(in.Player(frame, 0))
			if buttons&^held != 0 {
				if float64(frame-last) < rate/6 {
					t.Fatalf("rate %v: presses on frames %d and %d", rate, last, frame)
				}
				presses, last = presses+1, frame
			}
			held = buttons
		}
		if float64(presses) < frames/rate {
			t.Errorf("rate %v: only %d presses", rate, presses)
		}
	}
}

func TestSeededFollowsItsSeed(t *testing.T) {
	short := Seeded(1, 100, 2, 8, 60).data
	if !bytes.HasPrefix(Seeded(1, 200, 2, 8, 60).data, short) || slices.Equal(Seeded(2, 100, 2, 8, 60).data, short) {
		t.Error("want the same start from one seed, and another from another")
	}
}
