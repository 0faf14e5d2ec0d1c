package memory

import (
	"bytes"
	"fmt"
	"os"

	"github.com/rbbench/rbbench/internal/source/dl"
)

// A region ends with a guard, a stack, and room for what a call is lent.
const (
	stackBytes = 8 << 20 // as a Linux thread's
	lentBytes  = 4 << 20
	stackTop   = regionBytes - lentBytes
	// maxRegions keeps them all within the addresses that the space has for them.
	maxRegions = 4096
)

// Wiping a stack stops after this many pages of zeros. A larger local array that is
// not filled hides what lies below it, until a search finds that.
const (
	pageBytes  = 4096
	cleanPages = 4
)

var zeros [pageBytes]byte

// Stack runs one of the game's callbacks at a time. A struct that is copied from a stack
// takes along what was in its padding, so each call starts on zeros at a fixed address.
type Stack struct {
	top, lent uintptr
	hidden    []uintptr // the ends of pages that were found in use below such arrays
	thorough  *bool
	_         [16]byte // keeps workers off one another's cache lines
}

func (m *Memory) stack(region int) Stack {
	return Stack{top: m.arena.regions + uintptr(region)*regionBytes + stackTop, thorough: &m.watch.thorough}
}

// MainStack returns the stack for create and step.
func (m *Memory) MainStack() *Stack { return &m.main }

// MoreStacks is called once. What runs on a gameplay stack allocates from a heap of its
// own, and what runs on the others from the C library's.
func (m *Memory) MoreStacks(gameplay, others int) (_, _ []Stack, err error) {
	count := 1 + gameplay + others
	if count > maxRegions {
		return nil, nil, fmt.Errorf("the tasks have %d chunks in all, and --snapshot memory takes %d: lower their chunks", count-2, maxRegions-2)
	}
	stacks := make([]Stack, count)
	for region := 1; region < count; region++ {
		if err := m.space.mapRegion(region); err != nil {
			return nil, nil, fmt.Errorf("--snapshot memory: %w", err)
		}
		stacks[region] = m.stack(region)
	}
	m.others = stacks[1:]
	m.arena.regionCount, m.arena.heapCount = uint64(count), uint64(1+gameplay)
	return stacks[1 : 1+gameplay], stacks[1+gameplay:], nil
}

// Lend copies data to a fixed address, for the next call. Go 1.26 fails to compile it inline.
//
//go:noinline
func (s *Stack) Lend(data []byte) uintptr {
	const alignment = 16
	at := s.top + s.lent
	s.lent += (uintptr(len(data)) + alignment) &^ (alignment - 1)
	if s.lent > lentBytes {
		panic("the game's settings are too long for --snapshot memory")
	}
	copy(span{at, at + uintptr(len(data))}.bytes(), data)
	return at
}

// Call calls a C function with four arguments.
func (s *Stack) Call(fn, a, b, c, d uintptr) uintptr {
	if *s.thorough {
		s.search()
	} else {
		s.wipe()
	}
	s.lent = 0
	return dl.CallOn(s.top, fn, a, b, c, d)
}

func (s *Stack) wipe() {
	s.wipeBelow(s.top)
	for _, end := range s.hidden {
		s.wipeBelow(end)
	}
}

func (s *Stack) wipeBelow(end uintptr) {
	for clean := 0; clean < cleanPages && end > s.top-stackBytes; end -= pageBytes {
		clean++
		if !isClean(end) {
			clear(span{end - pageBytes, end}.bytes())
			clean = 0
		}
	}
}

func isClean(end uintptr) bool { return bytes.Equal(span{end - pageBytes, end}.bytes(), zeros[:]) }

// search wipes the whole stack, and notes what wipe would have missed. It takes a system
// call, so a timed run does it only between ticks.
func (s *Stack) search() {
	s.wipe()
	var touched [stackBytes / pageBytes]byte
	bottom, systemPage := s.top-stackBytes, uintptr(os.Getpagesize())
	markTouched(span{bottom, s.top}, touched[:])
	for end := s.top; end > bottom; end -= pageBytes {
		if touched[(end-1-bottom)/systemPage]&1 != 0 && !isClean(end) {
			s.hidden = append(s.hidden, end)
			s.wipeBelow(end)
		}
	}
}

func (m *Memory) searchStacks() {
	m.main.search()
	for i := range m.others {
		m.others[i].search()
	}
}
