package link

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/game"
)

// Greeting is a program's first message.
type Greeting struct {
	PID int
	JIT bool
	// Workload has no New, and has not been checked against rbbench's limits. Its Bot only
	// says that there is one.
	Workload game.Workload
}

// ReadGreeting parses a program's first message.
func ReadGreeting(message []Record) (g Greeting, err error) {
	if len(message) == 0 || message[0].Kind != Hello {
		return g, Violation("its first message does not start with a hello")
	}
	hello, w := message[0], &g.Workload
	if hello.A > Version {
		return g, fmt.Errorf("it speaks version %d of the protocol, and this rbbench only up to %d: upgrade rbbench, or use the SDK of this release", hello.A, Version)
	} else if hello.A < 1 {
		return g, Violationf("its hello gives version %d: want %d", hello.A, Version)
	}
	g.PID, w.Players, w.InputSize, w.Name = int(hello.B), int(hello.C), int(hello.D), hello.Text(0)
	for _, r := range message[1:] {
		switch r.Kind {
		case About:
			const milli = 1000
			w.Rate, w.NoRollback, g.JIT, w.Description = float64(r.A)/milli, r.B&NoRollback != 0, r.B&HasJIT != 0, r.Text(0)
			if r.B&HasBot != 0 {
				w.Bot = func(game.Game, game.Turn) {}
			}
		case Control:
			w.Controls = append(w.Controls, controlOf(r))
		case Param:
			p := game.Param{Name: r.Text(0), Default: r.Text(1), Description: r.Text(2), Choices: r.List(3), Min: int(r.A), Max: int(r.B)}
			if p.Name == "" || slices.ContainsFunc(w.Params, func(other game.Param) bool { return other.Name == p.Name }) {
				return g, fmt.Errorf("its param %d is named %q: give each a name of its own", len(w.Params)+1, p.Name)
			}
			if r.C == 1 {
				w.PlayersParam = p.Name
			}
			w.Params = append(w.Params, p)
		case Fault:
			return g, failureOf(r)
		}
	}
	return g, nil
}

// menuWord ends the data of a Control that is kept to the lead-in.
const menuWord = "menu"

func controlOf(r Record) game.Control {
	return game.Control{
		Name: r.Text(0), Kind: game.ControlKind(r.Text(1)), Type: game.NumberType(r.Text(2)), Choices: r.List(3), Menu: r.Text(4) == menuWord,
		Byte: int(r.A / 8), Bit: int(r.A % 8), Bits: int(r.B), Min: math.Float64frombits(uint64(r.C)), Max: math.Float64frombits(uint64(r.D)),
	}
}

// Describing is the record of a control.
func Describing(c game.Control) Record {
	menu := ""
	if c.Menu {
		menu = menuWord
	}
	return Record{
		Control, int64(8*c.Byte + c.Bit), int64(c.Bits), int64(math.Float64bits(c.Min)), int64(math.Float64bits(c.Max)),
		Texts(c.Name, string(c.Kind), string(c.Type), strings.Join(c.Choices, ","), menu),
	}
}

// Turn is the request that asks a program's bot for an input.
func Turn(t game.Turn) Record {
	return Record{Kind: Bot, A: int64(t.Frame), B: int64(t.Player), C: int64(t.Random), Data: t.Input}
}

// Starting is the message that starts a game.
func Starting(setup game.Setup, slots, workers int) (message []Record) {
	for _, s := range setup.Settings {
		message = append(message, Record{Kind: Setting, Data: Texts(s.Name, s.Value)})
	}
	return append(message, Record{Start, int64(setup.Seed), int64(setup.Players), int64(slots), int64(workers), []byte(setup.Content)})
}

// Game is what a program says of the game that it has started.
type Game struct {
	Abilities int64
	Thread    int
	// Tasks and Parts have no functions.
	Tasks []game.Task
	Parts []game.Part
}

// Has reports whether the game has an ability.
func (g Game) Has(ability int64) bool { return g.Abilities&ability != 0 }

// ReadGame parses the reply to Starting. pid stands for the process's first thread.
func ReadGame(reply []Record, pid int) (g Game, err error) {
	ready := false
	for _, r := range reply {
		switch name := r.Text(0); r.Kind {
		case Fault:
			return g, failureOf(r)
		case Ready:
			ready, g.Abilities, g.Thread = true, r.A, cmp.Or(int(r.B), pid)
		case Task:
			if r.A < int64(game.EveryPass) || r.A > int64(game.OnConfirm) {
				return g, Violationf("task %q runs on %d: want 0, 1 or 2", name, r.A)
			}
			g.Tasks = append(g.Tasks, game.Task{Name: name, After: r.List(1), When: game.When(r.A)})
		case Part:
			if name == "" || slices.ContainsFunc(g.Parts, func(other game.Part) bool { return other.Name == name }) {
				return g, fmt.Errorf("its part %d is named %q: give each a name of its own", len(g.Parts)+1, name)
			}
			g.Parts = append(g.Parts, game.Part{Name: name, Cosmetic: r.A == 1})
		}
	}
	if !ready {
		return g, Violation("it answered start with neither ready nor a fault")
	}
	return g, nil
}
