// Command pong is a whole game under rbbench: go run ./examples/pong run
package main

import (
	"encoding/binary"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/game"
)

const width, height, reach = 800, 600, 60

// pong is plain data, so saving it is one call.
type pong struct {
	X, Y, DX, DY  int32
	Paddle, Score [2]int32
}

func (p *pong) Step(f *game.Frame) {
	for i := range p.Paddle {
		p.Paddle[i] = min(max(p.Paddle[i]+int32(f.Pad(i).StickY)/16, 0), height)
	}
	p.X, p.Y = p.X+p.DX, p.Y+p.DY
	if p.Y < 0 || p.Y > height {
		p.DY = -p.DY
	}
	if p.X < 0 || p.X > width {
		side := p.X / width
		if miss := p.Y - p.Paddle[side]; miss < -reach || miss > reach {
			p.Score[1-side]++
			p.X = width / 2
		} else {
			f.StartEffect(game.Effect{Name: "bounce", Frames: 10}) // optional: rollbacks never double it
		}
		p.DX = -p.DX
	}
}

func (p *pong) Save(dst []byte) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, p) // fails only for types without a fixed size
	return dst
}

func (p *pong) Load(src []byte) error {
	_, err := binary.Decode(src, binary.LittleEndian, p)
	return err
}

// Dump is optional: it lets a desync be shown field by field.
func (p *pong) Dump(dst []byte) []byte { return game.AppendDump(dst, p) }

func main() {
	rbbench.Main(game.Workload{
		Name: "pong", Players: 2, InputSize: game.PadSize,
		New: func(s game.Setup) (game.Game, error) {
			return &pong{X: width / 2, Y: int32(s.Seed % height), DX: 9, DY: 5}, nil
		},
	})
}
