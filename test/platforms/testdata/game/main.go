// Command game is a Go game with faults to ask for. Linking it with
// -X main.slow=yes plants a slowdown that leaves the gameplay as it is.
package main

import (
	"encoding/binary"
	"os"
	"runtime"

	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/game"
)

const faultFrame = 20

var slow string

type march struct {
	fault string
	sum   uint64
	steps uint64 // not in the snapshot
}

// work is latency-bound, so its cost holds still on a shared machine.
func work(rounds int) {
	x := uint64(1)
	for range rounds {
		x = (x ^ x>>31) * 0xbf58476d1ce4e5b9
	}
	runtime.KeepAlive(x)
}

//go:noinline
func auditWorld() { work(200_000) }

//go:noinline
func spawnStorm() { work(60_000_000) }

//go:noinline
func (m *march) misbehave() {
	switch m.fault {
	case "panic":
		panic("out of arrows")
	case "hang":
		for {
			work(1000)
		}
	case "spike":
		spawnStorm()
	case "unsaved":
		m.steps++
		m.sum += m.steps
	}
}

func (m *march) Step(f *game.Frame) {
	m.sum = m.sum*31 + uint64(f.Pad(0).Buttons)
	work(50_000)
	if slow != "" {
		auditWorld()
	}
	if f.Number() == faultFrame {
		m.misbehave()
	}
	if m.fault == "announce" && f.Number() > faultFrame {
		_ = os.WriteFile("playing", nil, 0o666) // the next frame tries again
	}
}

func (m *march) Save(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, m.sum) }

func (m *march) Load(src []byte) error {
	m.sum = binary.LittleEndian.Uint64(src)
	return nil
}

func main() {
	rbbench.Main(game.Workload{
		Name: "march", Players: 2, InputSize: game.PadSize,
		Params: []game.Param{{Name: "fault", Default: "none", Choices: []string{"none", "panic", "hang", "announce", "spike", "unsaved"}}},
		New:    func(s game.Setup) (game.Game, error) { return &march{fault: s.Get("fault")}, nil },
	})
}
