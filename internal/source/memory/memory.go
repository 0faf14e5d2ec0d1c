// Package memory makes snapshots of a library that has no save of its own, by copying
// its globals and the arena of rbbench.h.
//
// Memory holds addresses, and states are compared between processes. So the arena, the
// game's stacks and, as far as the system allows, its libraries lie at fixed addresses.
// The other addresses are replaced outside the timed saves: see portable.go.
package memory

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/rbbench/rbbench/internal/source/dl"
)

// These mirror the arena of include/rbbench.h.
const (
	arenaVariable = "RBBENCH_ARENA"
	regionBytes   = 1 << 30
	heapBytes     = regionBytes - 16<<20
)

type cArena struct {
	regions                                              uintptr
	regionCount, heapCount                               uint64
	systemAllocate, systemResize, systemFree, systemSize uintptr
	collect, replacements, unsavedLibraries              uintptr
}

type cReplacement struct{ name, function uintptr }

// cHeap is how a heap begins.
type cHeap struct{ top, index uint32 }

// span is some of this process's memory.
type span struct{ start, end uintptr }

func (s span) size() uintptr              { return s.end - s.start }
func (s span) holds(address uintptr) bool { return address-s.start < s.size() }
func (s span) bytes() []byte              { return unsafe.Slice((*byte)(dl.Pointer(s.start)), s.size()) }

func wordAt(address uintptr) *uintptr { return (*uintptr)(dl.Pointer(address)) }

// Memory is the state of one library's game. A process can have one.
type Memory struct {
	space     *space
	arena     *cArena
	libraries []library // those that are saved, the game's first
	globals   []globals
	main      Stack
	others    []Stack
	context   uintptr
	addresses addresses
	watch     watch
	scratch   [][]byte // by part, for checksums

	collecting sync.Mutex
	collected  atomic.Int64 // the frame of the running pass, plus 1; 0 after a load
}

// Open loads a library, with the arena ready for its static constructors.
func Open(path string) (*Memory, *dl.Library, error) {
	space, err := newSpace()
	if err != nil {
		return nil, nil, fmt.Errorf("--snapshot memory: %w", err)
	}
	m := &Memory{space: space, arena: (*cArena)(dl.Pointer(space.shared))}
	*m.arena = cArena{
		regions: space.regions, regionCount: 1, heapCount: 1,
		systemAllocate: dl.Global("posix_memalign"), systemResize: dl.Global("realloc"), systemFree: dl.Global("free"), systemSize: dl.Global("malloc_usable_size"),
	}
	m.main = m.stack(0)
	if err := os.Setenv(arenaVariable, strconv.FormatUint(uint64(space.shared), 16)); err != nil {
		return nil, nil, err
	}
	load, err := dl.Preloader(path)
	var lib *dl.Library
	if err == nil {
		space.steer(load)
		lib, err = dl.Open(path)
	}
	// A program that the game starts must not take the address for its own.
	if err = errors.Join(err, os.Unsetenv(arenaVariable)); err != nil {
		return nil, nil, err
	}
	return m, lib, nil
}

// hasArena reports whether the library was built with the arena's code.
func (m *Memory) hasArena() bool { return m.arena.collect != 0 }

func (m *Memory) heap(index int) *cHeap {
	return (*cHeap)(dl.Pointer(m.arena.regions + uintptr(index)*regionBytes))
}

// BeginPass is called before every gameplay task. The first call of a pass gives back
// to each heap the blocks that other heaps' tasks have freed.
func (m *Memory) BeginPass(frame int) {
	pass := int64(frame) + 1
	if !m.hasArena() || m.collected.Load() == pass {
		return
	}
	m.collecting.Lock()
	defer m.collecting.Unlock()
	if m.collected.Load() != pass {
		dl.Call(m.arena.collect)
		m.collected.Store(pass)
	}
}
