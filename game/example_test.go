package game_test

import (
	"fmt"

	"github.com/rbbench/rbbench/game"
)

// A game's own tests drive it through a Pass.
func ExampleNew() {
	var presses byte
	g, err := game.New(game.Spec{
		Tasks: []game.Task{
			{Name: "count", Run: func(f *game.Frame) {
				if f.Pad(0).Buttons&game.A != 0 {
					presses++
				}
			}},
			{Name: "draw", After: []string{"count"}, When: game.RenderOnly, Run: func(f *game.Frame) {
				fmt.Println("frame", f.Number(), "presses", presses)
			}},
		},
		Save: func(dst []byte) []byte { return append(dst, presses) },
		Load: func(src []byte) error { presses = src[0]; return nil },
	})
	if err != nil {
		panic(err)
	}
	idle, pressed := game.Pad{}.Bytes(), game.Pad{Buttons: game.A}.Bytes()
	step := func(p game.Pass) {
		p.InputSize = game.PadSize
		g.Step(p.Frame())
	}

	snapshot := g.Save(nil)
	step(game.Pass{Number: 0, Inputs: pressed[:]})

	// The press was a wrong guess: roll back and go on.
	if err := g.Load(snapshot); err != nil {
		panic(err)
	}
	step(game.Pass{Number: 0, Inputs: idle[:], Resimulating: true})
	step(game.Pass{Number: 1, Inputs: idle[:]})
	// Output:
	// frame 0 presses 1
	// frame 1 presses 0
}
