package e2e

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/workloads"
)

// games is the program's workloads. The first is the default.
var games = append([]game.Workload{{
	Name: "counter", Description: "hashes its inputs", Players: 2, InputSize: 2,
	Params: []game.Param{
		{Name: "fault", Description: "what goes wrong", Default: "none", Choices: []string{
			"none", "print", "panic", "exit", "fatal", "overflow", "goroutine", "loop", "stall", "desync",
		}},
		{Name: "in", Description: "where it does", Default: "step", Choices: []string{"step", "task"}},
	},
	New: newCounter,
}}, workloads.All()...)

// register adds a game. Call it from an init function of any test file.
func register(w game.Workload) { games = append(games, w) }

// faultFrame is the frame on which a counter's fault strikes.
const faultFrame = 20

// counter is a three-method game whose state is a hash of its inputs.
type counter struct {
	sum     uint64
	fault   string
	unsaved uint64
}

func newCounter(s game.Setup) (game.Game, error) {
	c := &counter{sum: s.Seed, fault: s.Get("fault")}
	if s.Get("in") == "task" {
		return taskCounter{c}, nil
	}
	return c, nil
}

func (c *counter) Step(f *game.Frame) {
	for player := range 2 {
		c.sum = c.sum*31 + uint64(binary.LittleEndian.Uint16(f.Input(player))) + 1
	}
	if f.Number() == faultFrame {
		c.misbehave()
	}
}

func (c *counter) Save(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, c.sum) }

func (c *counter) Load(src []byte) error {
	c.sum = binary.LittleEndian.Uint64(src)
	return nil
}

func (c *counter) misbehave() {
	switch c.fault {
	case "print":
		fmt.Println("hello from the game")
	case "panic":
		panic("planted panic")
	case "exit":
		fmt.Println("giving up")
		os.Exit(0)
	case "fatal":
		fmt.Print("an unfinished line")
		new(sync.Mutex).Unlock()
	case "overflow":
		debug.SetMaxStack(1 << 20)
		c.sum = recurse(1)
	case "goroutine":
		go func() { panic("planted panic") }()
		time.Sleep(time.Hour)
	case "loop":
		for c.fault != "" {
			c.unsaved++
		}
	case "stall":
		fmt.Printf("stalled in process %d\n", os.Getpid())
		time.Sleep(time.Hour)
	case "desync":
		c.unsaved++
		c.sum += c.unsaved
	}
}

func recurse(n uint64) uint64 {
	if n == 0 {
		return 0
	}
	return recurse(n+1) + 1
}

// taskCounter steps in the second of two tasks.
type taskCounter struct{ *counter }

func (c taskCounter) Tasks() []game.Task {
	return []game.Task{
		{Name: "prepare", Run: func(*game.Frame) {}},
		{Name: "count", After: []string{"prepare"}, Run: c.Step},
	}
}
