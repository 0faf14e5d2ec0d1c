package search

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
)

// archiveFormat is the version that this release writes.
const archiveFormat = 1

const (
	// maxArchiveBytes is the limit on an archive's JSON. One is written with mostStoredBytes of
	// inputs and mostStored stretches at most, which is far less.
	maxArchiveBytes = 256 << 20
	mostStoredBytes = 32 << 20
	mostStored      = 100_000
	// storedDraws is how many times a node is chosen to be stored, as it would be for a trial.
	storedDraws = 2000
)

// Archive is what a hunt leaves for the next. It holds only inputs, so it serves any build.
type Archive struct {
	Format    int            `json:"format"`
	Players   int            `json:"players"`
	InputSize int            `json:"input_size"`
	Controls  []game.Control `json:"controls,omitempty"`
	// Hunts is how many have added to it, and Searched their time together.
	Hunts    int           `json:"hunts"`
	Searched time.Duration `json:"searched_ns"`
	// Stretches form a tree, with the most promising first.
	Stretches []Stretch `json:"stretches"`

	numbers map[stretchKey]int
	bytes   int
}

// Stretch is some frames of all players' inputs.
type Stretch struct {
	// After is the number of the stretch that it follows, from 1, or 0 for the start of the match.
	After  int    `json:"after"`
	Inputs []byte `json:"inputs"`
}

type stretchKey struct {
	after  int
	inputs string
}

// noRoom stands for a stretch that was left out.
const noRoom = -1

// add returns the number of a stretch, which it adds unless it is there.
func (a *Archive) add(after int, inputs []byte) int {
	key := stretchKey{after, string(inputs)}
	if number, known := a.numbers[key]; known {
		return number
	}
	if after == noRoom || len(a.Stretches) == mostStored || a.bytes+len(inputs) > mostStoredBytes {
		return noRoom
	}
	if a.numbers == nil {
		a.numbers = map[stretchKey]int{}
	}
	a.Stretches, a.bytes = append(a.Stretches, Stretch{after, inputs}), a.bytes+len(inputs)
	a.numbers[key] = len(a.Stretches)
	return len(a.Stretches)
}

// Archive returns the costliest and the most promising states, and those of an earlier archive
// that were not got to. searched is this search's time.
func (s *Search) Archive(searched time.Duration) *Archive {
	a := &Archive{Format: archiveFormat, Players: s.o.Shape.Players, InputSize: s.o.Shape.Size, Controls: described(s.o.Shape), Hunts: 1, Searched: searched, Stretches: []Stretch{}}
	if earlier := s.o.Earlier; earlier != nil {
		a.Hunts, a.Searched = earlier.Hunts+1, earlier.Searched+searched
	}
	numbers := map[*node]int{}
	store := func(n *node) {
		from, way := n.since(func(n *node) bool { return numbers[n] != 0 })
		for _, next := range way {
			numbers[next], from = a.add(numbers[from], next.inputs), next
		}
	}
	for _, o := range s.costs.all {
		if o.best != nil {
			store(o.best.node)
		}
	}
	s.renewOdds()
	// A hunt of the same length should be through with them in a fraction of its time.
	const replayedShare = 8
	for draw := 0; draw < storedDraws && a.bytes/s.width < s.progress.Frames/replayedShare; draw++ {
		e := s.choose()
		if store(e.from); e.cell != nil {
			e.cell.chosen++
		}
	}
	for _, n := range s.resumed {
		store(n)
	}
	return a
}

func described(shape plan.Inputs) (list []game.Control) {
	for i := 0; shape.Controls != nil && i < len(shape.Controls.Fields); i++ {
		list = append(list, shape.Controls.Fields[i].Control)
	}
	return list
}

// resume has an archive's stretches played again. They join this one only as any trial would.
func (s *Search) resume(a *Archive) {
	if a == nil {
		return
	}
	nodes, convert := []*node{s.start}, a.converter(s.o.Shape)
	for _, stretch := range a.Stretches {
		n := s.newNode(nodes[stretch.After], convert(stretch.Inputs))
		if nodes = append(nodes, n); n.frames <= s.o.Longest {
			s.resumed = append(s.resumed, n)
		}
	}
}

// Fits reports whether the archive's inputs are laid out as the game's are.
func (a *Archive) Fits(shape plan.Inputs) bool {
	return a.Players == shape.Players && a.InputSize == shape.Size && slices.Equal(controls.FormatAll(a.Controls), controls.FormatAll(described(shape)))
}

// converter fits inputs to a game whose controls may have changed: by name if both have
// names, and otherwise byte for byte.
func (a *Archive) converter(shape plan.Inputs) func([]byte) []byte {
	if a.Fits(shape) {
		return func(inputs []byte) []byte { return inputs }
	}
	old, _ := controls.New(a.Controls, a.InputSize) // reading has checked them
	return func(inputs []byte) []byte {
		from := plan.NewInputs(len(inputs)/(a.Players*a.InputSize), a.Players, a.InputSize).StartingWith(inputs)
		to := shape.AtRest(from.Frames())
		for frame := range from.Frames() {
			for player := range min(from.Players, to.Players) {
				convert(to.Player(frame, player), shape.Controls, from.Player(frame, player), old)
			}
		}
		return to.Bytes()
	}
}

func convert(to []byte, layout *controls.Layout, from []byte, old *controls.Layout) {
	if layout == nil {
		copy(to, from)
		return
	}
	padded := append(slices.Clip(from), make([]byte, len(to))...)
	for _, f := range layout.Fields {
		if old == nil {
			f.Set(to, f.Get(padded))
		} else if at := slices.IndexFunc(old.Fields, func(o controls.Field) bool { return o.Name == f.Name }); at >= 0 {
			f.Set(to, old.Fields[at].Get(from))
		}
	}
}

// Join returns the stretches of several archives of one game, those of each in turn.
func Join(parts []*Archive) *Archive {
	first := parts[0]
	layout, _ := controls.New(first.Controls, first.InputSize) // reading has checked them
	shape := plan.Inputs{Players: first.Players, Size: first.InputSize, Controls: layout}
	all := &Archive{Format: archiveFormat, Players: first.Players, InputSize: first.InputSize, Controls: first.Controls, Stretches: []Stretch{}}
	numbers, converters, longest := make([][]int, len(parts)), make([]func([]byte) []byte, len(parts)), 0
	for i, a := range parts {
		numbers[i], converters[i], longest = []int{0}, a.converter(shape), max(longest, len(a.Stretches))
		all.Hunts, all.Searched = max(all.Hunts, a.Hunts), max(all.Searched, a.Searched)
	}
	for at := range longest {
		for i, a := range parts {
			if at < len(a.Stretches) {
				numbers[i] = append(numbers[i], all.add(numbers[i][a.Stretches[at].After], converters[i](a.Stretches[at].Inputs)))
			}
		}
	}
	return all
}

// Write stores the archive in a new file.
func (a *Archive) Write(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w := gzip.NewWriter(file)
	return errors.Join(json.NewEncoder(w).Encode(a), w.Close(), file.Close())
}

// ReadArchive reads and checks one. If there is none, the error matches [os.ErrNotExist].
func ReadArchive(path string) (*Archive, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	a := new(Archive)
	if err = a.read(file); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

func (a *Archive) read(file io.Reader) error {
	damaged := func(cause error) error {
		return fmt.Errorf("not a hunt's archive, or a damaged one (%w): name the folder that hunt wrote with -o, or leave --resume out to start afresh", cause)
	}
	r, err := gzip.NewReader(file)
	if err != nil {
		return damaged(err)
	}
	text, err := io.ReadAll(io.LimitReader(r, maxArchiveBytes+1))
	if err == nil && len(text) > maxArchiveBytes {
		err = fmt.Errorf("it holds more than %d MiB", maxArchiveBytes>>20)
	}
	if err == nil {
		err = json.Unmarshal(text, a)
	}
	if a.Format > archiveFormat {
		return fmt.Errorf("the archive is of format %d, and this build reads up to %d: upgrade rbbench", a.Format, archiveFormat)
	}
	if err == nil {
		err = a.check()
	}
	if err != nil {
		return damaged(err)
	}
	return nil
}

func (a *Archive) check() error {
	if a.Format < 1 || a.Players < 1 || a.Players > plan.MaxPlayers || a.InputSize < 1 || a.InputSize > plan.MaxInputSize || a.Hunts < 0 || a.Searched < 0 {
		return errors.New("its format, players or input size is out of range")
	}
	for i, stretch := range a.Stretches {
		if stretch.After < 0 || stretch.After > i || len(stretch.Inputs) == 0 || len(stretch.Inputs)%(a.Players*a.InputSize) != 0 {
			return fmt.Errorf("stretch %d follows no earlier one, or is no whole number of frames", i+1)
		}
	}
	_, err := controls.New(a.Controls, a.InputSize)
	return err
}
