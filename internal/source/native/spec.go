package native

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
)

// specOf wraps the table's callbacks. Its errors use the header's names, where
// Spec.Check would use Go's.
func specOf(t cGame, context uintptr, lanes *lanes, on *stacks) (spec game.Spec, err error) {
	if spec.Tasks, err = tasksOf(t, context, lanes, on); err != nil {
		return spec, err
	}
	switch {
	case t.step == 0 && len(spec.Tasks) == 0:
		err = errors.New("step is NULL: set step, or tasks")
	case on.memory == nil:
		err = addOwnSave(&spec, t, context)
	default:
		spec.Parts, err = on.memory.Start(context, len(spec.Tasks) == 0)
		if t.load != 0 || t.partCount != 0 || t.loadSlot != 0 {
			t.fixUp = 0 // it rebuilds what the game's own load leaves out
		}
	}
	if t.step != 0 {
		spec.Step = func(f *game.Frame) { lanes.run(on.main, t.step, context, f, true, 0, 0) }
	}
	if t.fixUp != 0 {
		spec.FixUp = func() { call(on.main, t.fixUp, context, 0, 0, 0) }
	}
	if t.checksum != 0 {
		spec.Checksum = func() uint64 { return uint64(call(on.observer, t.checksum, context, 0, 0, 0)) }
	}
	if t.dump != 0 {
		spec.Dump = saver("dump", t.dump, context, 1, on.observer)
	}
	return spec, err
}

func addOwnSave(spec *game.Spec, t cGame, context uintptr) (err error) {
	if spec.Parts, err = partsOf(t, context); err != nil {
		return err
	}
	slots := t.saveSlot != 0 || t.loadSlot != 0
	switch whole := !slots && len(spec.Parts) == 0; {
	case slots && (t.saveSlot == 0 || t.loadSlot == 0 || t.checksum == 0):
		return errors.New("a game of slots needs all of save_slot, load_slot and checksum")
	case whole && t.save == 0:
		return errors.New("save is NULL: set save and load, or parts, or slots; or add --snapshot memory, and rbbench saves the library's memory itself")
	case whole && t.load == 0:
		return errors.New("load is NULL: set save and load, or parts, or slots")
	case whole:
		spec.Save, spec.Load = saver("save", t.save, context, 0, nil), loader(t.load, context)
	case slots:
		spec.SaveSlot = func(slot int) { dl.Call(t.saveSlot, context, uintptr(slot)) }
		spec.LoadSlot = func(slot int) error { return failure(dl.Call(t.loadSlot, context, uintptr(slot))) }
	}
	return nil
}

func tasksOf(table cGame, shared uintptr, lanes *lanes, stacks *stacks) ([]game.Task, error) {
	declared, err := readArray[cTask]("task", table.tasks, table.taskCount, table.version.taskSize)
	if err != nil {
		return nil, err
	}
	var tasks []game.Task
	for i, t := range declared {
		task := game.Task{Name: text(t.name), After: list(t.after), Exclusive: list(t.exclusive), Priority: int(t.priority), When: game.When(t.when)}
		context, inputs := cmp.Or(t.context, shared), task.When != game.OnConfirm
		on := stacks.take(t)
		switch {
		case task.Name == "":
			return nil, fmt.Errorf("tasks[%d] has no name: name it, or lower task_count", i)
		case task.When > game.OnConfirm:
			return nil, fmt.Errorf("task %q: when is %d: want RBBENCH_EVERY_PASS, RBBENCH_RENDER_ONLY or RBBENCH_ON_CONFIRM", task.Name, t.when)
		case t.chunks > maxChunks:
			return nil, fmt.Errorf("task %q: chunks is %d: want at most %d", task.Name, t.chunks, maxChunks)
		case t.run != 0 && t.count == 0 && t.runRange == 0:
			task.Run = func(f *game.Frame) { lanes.run(on.enter(f, 0), t.run, context, f, inputs, 0, 0) }
		case t.run == 0 && t.count != 0 && t.runRange != 0:
			task.Split = &game.Split{
				Len:    on.noting(counter(t.count, context)),
				Run:    func(f *game.Frame, lo, hi int) { lanes.run(on.enter(f, lo), t.runRange, context, f, inputs, lo, hi) },
				Chunks: int(t.chunks),
			}
		default:
			return nil, fmt.Errorf("task %q needs either run, or both count and run_range", task.Name)
		}
		tasks = append(tasks, task)
	}
	return tasks, nil
}

func counter(fn, context uintptr) func() int {
	return func() int {
		n := dl.Call(fn, context)
		if n > math.MaxInt32 {
			panic(fmt.Sprintf("count returned %d: want at most %d", n, math.MaxInt32))
		}
		return int(n)
	}
}

func partsOf(table cGame, shared uintptr) ([]game.Part, error) {
	declared, err := readArray[cPart]("part", table.parts, table.partCount, table.version.partSize)
	if err != nil {
		return nil, err
	}
	var parts []game.Part
	for i, p := range declared {
		name, context := text(p.name), cmp.Or(p.context, shared)
		switch {
		case name == "":
			return nil, fmt.Errorf("parts[%d] has no name: name it, or lower part_count", i)
		case p.save == 0 || p.load == 0:
			return nil, fmt.Errorf("part %q needs save and load", name)
		}
		parts = append(parts, game.Part{Name: name, Cosmetic: p.cosmetic != 0, Save: saver("save", p.save, context, 0, nil), Load: loader(p.load, context)})
	}
	return parts, nil
}
