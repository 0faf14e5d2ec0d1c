// Package game is the contract between a game and rbbench.
//
// A game needs the three methods of [Game] and a [Workload] that names it.
// Everything else is optional and is listed in [Spec]. The package depends on
// the standard library alone, so shipping code can import it.
package game

// Game is a deterministic simulation that can be saved and restored.
//
// The same inputs must give the same gameplay state, however often frames are
// rolled back and simulated again.
type Game interface {
	// Step simulates one frame. f is valid only during the call.
	Step(f *Frame)
	// Save appends the mutable state to dst and returns the result.
	Save(dst []byte) []byte
	// Load restores what Save wrote. src is reused afterwards: copy what you keep.
	Load(src []byte) error
}

// Workload names a game and says how to start it.
type Workload struct {
	Name        string
	Description string // one line, shown by "rbbench list"
	Players     int
	InputSize   int     // bytes a player a frame
	Params      []Param // what --set may change
	New         func(Setup) (Game, error)

	// PlayersParam names the one of Params, if any, that sets the number of
	// players. It is a whole number whose default is Players.
	PlayersParam string
	// Resolve is for parameters that are set to a word such as "preset" or "auto".
	// It gives the values that those stand for, which reports show in their place.
	Resolve func(Setup) []Setting
	// Rate is the game's ticks a second, and so the default of --rate and of
	// the budget. 0 is 60.
	Rate float64
	// NoRollback says that the game never rolls back in play, as a server does
	// not. It is then timed at depth 0 by default. Determinism is still checked
	// under rollback, so Save and Load must work.
	NoRollback bool

	// Controls describe a player's input, if that is not the built-in pad.
	Controls []Control
	// Bot plays in place of made-up inputs. It may read g, which New returned, in
	// its state before the frame. It plays once, untimed, in a process of its own.
	Bot func(g Game, t Turn)
}
