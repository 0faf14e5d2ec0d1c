package native

import (
	"fmt"
	"runtime"
	"unsafe"

	"github.com/rbbench/rbbench/game"
)

// These are indexed by the header's constants.
var (
	controlKinds = []game.ControlKind{"", game.Button, game.Axis, game.Range, game.Choice}
	numberTypes  = []game.NumberType{"", game.Uint8, game.Int8, game.Uint16, game.Int16, game.Uint32, game.Int32, game.Float32, game.Float64}
)

// controlsOf checks only what has the header's own names. The rest is checked as any game's is.
func controlsOf(table cGame) ([]game.Control, error) {
	declared, err := readArray[cControl]("control", table.controls, table.controlCount, table.version.controlSize)
	if err != nil {
		return nil, err
	}
	var controls []game.Control
	for i, c := range declared {
		switch {
		case c.kind == 0 || int(c.kind) >= len(controlKinds):
			return nil, fmt.Errorf("controls[%d]: kind is %d: want RBBENCH_BUTTON, RBBENCH_AXIS, RBBENCH_RANGE or RBBENCH_CHOICE", i, c.kind)
		case int(c.number) >= len(numberTypes):
			return nil, fmt.Errorf("controls[%d]: type is %d: want one of RBBENCH_U8 to RBBENCH_F64, or 0", i, c.number)
		}
		controls = append(controls, game.Control{
			Name: text(c.name), Kind: controlKinds[c.kind], Type: numberTypes[c.number], Bits: int(c.bits),
			Byte: int(c.byte) + int(c.bit/8), Bit: int(c.bit % 8), // as a program's are
			Min: c.min, Max: c.max, Choices: list(c.choices), Menu: c.menu != 0,
		})
	}
	return controls, nil
}

// askBot has the game's bot change t.Input.
func (in instance) askBot(bot uintptr, t game.Turn) {
	var lent runtime.Pinner
	defer lent.Unpin()
	turn := &cTurn{size: uint32(unsafe.Sizeof(cTurn{})), player: uint32(t.Player), frame: int64(t.Frame), random: t.Random}
	lent.Pin(turn)
	lent.Pin(unsafe.SliceData(t.Input))
	turn.input, turn.inputSize = addressOf(t.Input), uintptr(len(t.Input))
	call(in.observer, bot, in.context, uintptr(unsafe.Pointer(turn)), 0, 0)
}
