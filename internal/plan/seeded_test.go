package plan

import (
	"bytes"
	"testing"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan/controls"
)

// Stored results, trends and printed commands all rely on a seed's inputs.
func TestASeedKeepsItsInputs(t *testing.T) {
	described, err := controls.New([]game.Control{
		{Name: "jump", Kind: game.Button}, {Name: "start", Kind: game.Button, Bit: 1, Menu: true}, {Name: "stick", Kind: game.Axis, Byte: 1},
		{Name: "weapon", Kind: game.Choice, Byte: 2, Choices: []string{"fist", "bow"}}, {Name: "aim", Kind: game.Range, Byte: 4, Type: game.Float64, Max: 1920},
	}, 12)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		described *controls.Layout
		size      int
		want      uint64
	}{
		{nil, 1, 0x86a8327aeeb5f94e}, {nil, 2, 0xcaba762cc46fbd82}, {nil, 8, 0x1230aaf5c97366b7}, {nil, 12, 0x5365eed39d5329e3},
		{described, 12, 0x708b57d6135e742},
	} {
		play := controls.Play{Seed: 7, Rate: 60, LeadIn: 100}
		long, short := MadeUp(c.described, play, 600, 2, c.size), MadeUp(c.described, play, 150, 2, c.size)
		if got := xxh3.Hash(long.data); got != c.want || !bytes.HasPrefix(long.data, short.data) {
			t.Errorf("size %d: got %#x, want %#x, and a shorter run's inputs first", c.size, got, c.want)
		}
	}
}
