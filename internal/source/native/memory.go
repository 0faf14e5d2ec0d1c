package native

import (
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
	"github.com/rbbench/rbbench/internal/source/libretro"
	"github.com/rbbench/rbbench/internal/source/memory"
)

// OpenMemory is [Open] for a game whose snapshots are copies of its memory. The workload
// starts one game, which has no checksum unless the library gives one.
func OpenMemory(path string) (game.Workload, *memory.Memory, error) {
	m, lib, err := memory.Open(path)
	if err != nil {
		return game.Workload{}, nil, err
	}
	if lib.Symbol(entrySymbol) == 0 && libretro.Recognise(lib) {
		return game.Workload{}, nil, errors.New("--snapshot memory is not for a libretro core, which has a save of its own and no arena: leave the flag out")
	}
	if err := m.Adopt(lib); err != nil {
		return game.Workload{}, nil, fmt.Errorf("%s: %w", path, err)
	}
	w, err := workloadOf(lib, path, m)
	return w, m, err
}

// call calls fn on a stack of the game's memory, or on this thread's if that is nil.
func call(on *memory.Stack, fn, a, b, c, d uintptr) uintptr {
	if on == nil {
		return dl.Call(fn, a, b, c, d)
	}
	return on.Call(fn, a, b, c, d)
}

// stacks says where a game's callbacks run. The zero value is for a game that saves itself.
type stacks struct {
	memory           *memory.Memory
	main, observer   *memory.Stack
	gameplay, others []memory.Stack // that no task has taken yet
}

func newStacks(m *memory.Memory, table cGame) (s stacks, err error) {
	if m == nil {
		return s, nil
	}
	tasks, err := readArray[cTask]("task", table.tasks, table.taskCount, table.version.taskSize)
	if err != nil {
		return s, err
	}
	gameplay, others := 0, 1
	for _, t := range tasks {
		if game.When(t.when) == game.EveryPass {
			gameplay += t.chunkCount()
		} else {
			others += t.chunkCount()
		}
	}
	s = stacks{memory: m, main: m.MainStack()}
	if s.gameplay, s.others, err = m.MoreStacks(gameplay, others); err != nil {
		return s, err
	}
	s.observer, s.others = &s.others[0], s.others[1:]
	return s, nil
}

func (t cTask) chunkCount() int {
	if t.run != 0 {
		return 1
	}
	return game.Task{Split: &game.Split{Chunks: int(min(t.chunks, maxChunks))}}.Chunks()
}

// taskStacks has a stack for each chunk of a task. It is nil for a game that saves itself.
type taskStacks struct {
	memory   *memory.Memory
	gameplay bool
	chunks   []memory.Stack
	length   atomic.Int64 // what count last returned
}

func (s *stacks) take(t cTask) *taskStacks {
	if s.memory == nil {
		return nil
	}
	from, gameplay := &s.others, game.When(t.when) == game.EveryPass
	if gameplay {
		from = &s.gameplay
	}
	taken := &taskStacks{memory: s.memory, gameplay: gameplay, chunks: (*from)[:t.chunkCount()]}
	*from = (*from)[t.chunkCount():]
	return taken
}

// noting returns count, and has t learn its results.
func (t *taskStacks) noting(count func() int) func() int {
	if t == nil {
		return count
	}
	return func() int {
		n := count()
		t.length.Store(int64(n))
		return n
	}
}

// enter returns the stack of the chunk that starts at lo.
func (t *taskStacks) enter(f *game.Frame, lo int) *memory.Stack {
	if t == nil {
		return nil
	}
	if t.gameplay {
		t.memory.BeginPass(f.Number())
	}
	return &t.chunks[chunkAt(lo, int(t.length.Load()), len(t.chunks))]
}

// chunkAt inverts the split of [game.Task.RunChunk].
func chunkAt(lo, length, chunks int) int {
	return min(((lo+1)*chunks-1)/max(length, 1), chunks-1)
}
