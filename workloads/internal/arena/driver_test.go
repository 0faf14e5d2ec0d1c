package arena

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
)

// switches is every way to rewind.
var switches = []string{
	"rewind=each targets=actors", "rewind=each targets=proxies", "rewind=batched targets=actors", "rewind=batched targets=proxies",
}

// driver steps a world on one thread.
type driver struct {
	*world
	game.Game
	pass  game.Pass
	frame *game.Frame
}

// newDriver takes settings as name=value words, in a format.
func newDriver(t interface{ Fatal(...any) }, seed uint64, format string, args ...any) *driver {
	var settings []game.Setting
	for word := range strings.FieldsSeq(fmt.Sprintf(format, args...)) {
		name, value, _ := strings.Cut(word, "=")
		settings = append(settings, game.Setting{Name: name, Value: value})
	}
	setup, err := Workload().Setup(seed, settings...)
	if err != nil {
		t.Fatal(err)
	}
	d := &driver{world: newWorld(configOf(setup)), pass: game.Pass{InputSize: game.PadSize}}
	d.frame = d.pass.Frame()
	if d.Game, err = game.New(d.spec()); err != nil {
		t.Fatal(err)
	}
	return d
}

func (d *driver) step(inputs []byte) {
	d.pass.Inputs = inputs
	d.Step(d.frame)
	d.pass.Number++
}

// hold plays some frames with the first players' pads held, and the rest idle.
func (d *driver) hold(frames int, pads ...game.Pad) {
	inputs := make([]byte, len(d.players)*game.PadSize)
	for i, pad := range pads {
		b := pad.Bytes()
		copy(inputs[i*game.PadSize:], b[:])
	}
	for range frames {
		d.step(inputs)
	}
}

func seeded(seed uint64, frames, players int) plan.Inputs {
	return plan.Seeded(seed, frames, players, game.PadSize, rate)
}

func forEachSwitch(t *testing.T, test func(t *testing.T, switches string)) {
	for _, s := range switches {
		t.Run(s, func(t *testing.T) { test(t, s) })
	}
}
