package game

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// New makes a Game from a Spec, so that a game of tasks, parts or slots
// writes no stub methods. rbbench runs the Spec in parallel. The Game's own
// methods do the same work on one thread, which suits unit tests; a game of
// slots has no bytes, so its Save appends nothing and its Load fails.
func New(spec Spec) (Game, error) {
	if err := spec.Check(); err != nil {
		return nil, err
	}
	return &composed{spec: spec, order: serialOrder(spec.Tasks)}, nil
}

// Check reports what is missing from s or clashes in it. The shape of the
// task graph is checked when rbbench compiles it.
func (s Spec) Check() error {
	slots := s.SaveSlot != nil || s.LoadSlot != nil
	switch {
	case s.Step == nil && len(s.Tasks) == 0:
		return errors.New("the game simulates nothing: give it Step or Tasks")
	case slots && (s.SaveSlot == nil || s.LoadSlot == nil || s.Checksum == nil):
		return errors.New("a game of slots needs all of SaveSlot, LoadSlot and Checksum")
	case !slots && len(s.Parts) == 0 && (s.Save == nil || s.Load == nil):
		return errors.New("the game cannot be restored: give it Save and Load, Parts, or slots")
	}
	for _, t := range s.Tasks {
		switch {
		case (t.Run == nil) == (t.Split == nil):
			return fmt.Errorf("task %q needs one of Run and Split", t.Name)
		case t.Split != nil && (t.Split.Len == nil || t.Split.Run == nil):
			return fmt.Errorf("the Split of task %q needs Len and Run", t.Name)
		case t.When < EveryPass || t.When > OnConfirm:
			return fmt.Errorf("task %q has When %d: want EveryPass, RenderOnly or OnConfirm", t.Name, t.When)
		}
	}
	seen, hashed := map[string]bool{}, len(s.Parts) == 0 || s.Checksum != nil
	for i, p := range s.Parts {
		switch {
		case p.Name == "":
			return fmt.Errorf("part %d has no name", i)
		case seen[p.Name]:
			return fmt.Errorf("two parts are named %q", p.Name)
		case p.Save == nil || p.Load == nil:
			return fmt.Errorf("part %q needs Save and Load", p.Name)
		}
		seen[p.Name], hashed = true, hashed || !p.Cosmetic
	}
	if !hashed {
		return errors.New("every part is cosmetic, so the checksum would cover nothing: add a gameplay part or a Checksum")
	}
	return nil
}

type composed struct {
	spec  Spec
	order []Task
}

// serialOrder lists tasks as declared, dependencies first. The scheduler
// gives exclusive tasks the same order.
func serialOrder(tasks []Task) []Task {
	pending := make(map[string]Task, len(tasks))
	for _, t := range tasks {
		pending[t.Name] = t
	}
	var order []Task
	var visit func(name string)
	visit = func(name string) {
		t, ok := pending[name]
		if !ok {
			return
		}
		delete(pending, name)
		for _, dependency := range t.After {
			visit(dependency)
		}
		order = append(order, t)
	}
	for _, t := range tasks {
		visit(t.Name)
	}
	return order
}

func (c *composed) Step(f *Frame) {
	if len(c.order) == 0 {
		c.spec.Step(f)
		return
	}
	c.run(func(w When) bool { return w == EveryPass || w == RenderOnly && !f.Resimulating() }, f)
	if f.Confirmed() {
		c.run(func(w When) bool { return w == OnConfirm }, f)
	}
}

func (c *composed) run(due func(When) bool, f *Frame) {
	for _, t := range c.order {
		if due(t.When) {
			for chunk := range t.Chunks() {
				t.RunChunk(f, chunk)
			}
		}
	}
}

const partHeader = 8 // a part's length, in front of its bytes

func (c *composed) Save(dst []byte) []byte {
	if len(c.spec.Parts) == 0 && c.spec.Save != nil {
		return c.spec.Save(dst)
	}
	for _, p := range c.spec.Parts {
		start := len(dst) + partHeader
		dst = p.Save(binary.LittleEndian.AppendUint64(dst, 0))
		binary.LittleEndian.PutUint64(dst[start-partHeader:], uint64(len(dst)-start))
	}
	return dst
}

func (c *composed) Load(src []byte) error {
	err := c.load(src)
	if err == nil && c.spec.FixUp != nil {
		c.spec.FixUp()
	}
	return err
}

func (c *composed) load(src []byte) error {
	if len(c.spec.Parts) == 0 {
		if c.spec.Load == nil {
			return errors.New("a game of slots cannot load bytes")
		}
		return c.spec.Load(src)
	}
	for _, p := range c.spec.Parts {
		if len(src) < partHeader || binary.LittleEndian.Uint64(src) > uint64(len(src)-partHeader) {
			return fmt.Errorf("the snapshot ends inside part %q", p.Name)
		}
		end := partHeader + int(binary.LittleEndian.Uint64(src))
		if err := p.Load(src[partHeader:end]); err != nil {
			return fmt.Errorf("part %q: %w", p.Name, err)
		}
		src = src[end:]
	}
	return nil
}
