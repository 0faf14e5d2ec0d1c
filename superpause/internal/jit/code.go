// Package jit names the code that a runtime compiles as it runs, from the perf map in
// which the runtime lists it.
package jit

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// Origin says whose a function is.
type Origin int

// The origins.
const (
	Source      Origin = iota // the game's or a dependency's
	WebAssembly               // the same, but with no file to tell which
	Runtime                   // a stub, or the standard library's
)

// Tier is how far a function has been compiled.
type Tier int

// The tiers.
const (
	Untiered Tier = iota // a stub, or code of a runtime that compiles only once
	Cold                 // interpreted, or compiled in a hurry
	Optimized
)

// Function is one stretch of code. Each tier of a method is another, of the same name.
type Function struct {
	Start, End uint64
	Origin     Origin
	Tier       Tier
	// TookOver says that .NET jumped here from the middle of a slower tier, whose frame
	// is still on the stack.
	TookOver bool

	frame symbols.Frame
	// script says that the frame's name lacks its class, which its file may give.
	script bool
	column int // where it starts in its line, from 1
	code   *Code
}

// Code is what a process has compiled. The zero value is that of one without a JIT.
type Code struct {
	perfMap *tail
	log     *v8Log // or nil
	all     []*Function
	live    []int // of all, by address, without those whose place has been taken
	scripts scripts
}

// Empty reports whether no code has been listed. c may be nil.
func (c *Code) Empty() bool { return c == nil || len(c.all) == 0 }

// Update reads what has been listed since the last call. Mono writes its map only a
// page at a time, so unwritten gives what the process still holds for one of its files.
func (c *Code) Update(unwritten func(descriptor int) []byte) { c.perfMap.linesAhead(unwritten, c.add) }

// add takes in a line of a perf map: a start and a size in hexadecimal, and then a name.
func (c *Code) add(line string) {
	fields := strings.SplitN(line, " ", 3)
	if len(fields) < 3 {
		return
	}
	start, badStart := strconv.ParseUint(strings.TrimPrefix(fields[0], "0x"), 16, pinnedBit)
	size, badSize := strconv.ParseUint(strings.TrimPrefix(fields[1], "0x"), 16, offsetBits)
	if badStart != nil || badSize != nil || size == 0 {
		return
	}
	f := parseName(strings.TrimSpace(fields[2]))
	f.Start, f.End, f.code = start, start+size, c
	from := c.firstAfter(f.Start)
	to := from
	for to < len(c.live) && c.all[c.live[to]].Start < f.End {
		to++
	}
	c.live, c.all = slices.Replace(c.live, from, to, len(c.all)), append(c.all, &f)
}

// firstAfter is the place in live of the first function that ends after an address.
func (c *Code) firstAfter(address uint64) int {
	return sort.Search(len(c.live), func(i int) bool { return c.all[c.live[i]].End > address })
}

// A pinned address has pinnedBit set, which no real one has. Below that are a function's
// number, and offsetBits for the place in it.
const pinnedBit, offsetBits = 62, 32

// Pin returns an address that will always stand for the code that is at one now. An
// address of no listed function is returned as it is.
func (c *Code) Pin(address uint64) uint64 {
	if i := c.firstAfter(address); i < len(c.live) && c.all[c.live[i]].Start <= address {
		return 1<<pinnedBit | uint64(c.live[i])<<offsetBits | (address - c.all[c.live[i]].Start)
	}
	return address
}

// Pinned is the inverse of Pin. The function is nil for any other address.
func (c *Code) Pinned(address uint64) (_ *Function, offset uint64) {
	if number := (address ^ 1<<pinnedBit) >> offsetBits; number < uint64(len(c.all)) {
		return c.all[number], address & (1<<offsetBits - 1)
	}
	return nil, 0
}

// Frames returns the calls at an offset in the function, innermost first.
func (f *Function) Frames(offset uint64) []symbols.Frame {
	if frames := f.code.log.frames(f, offset); frames != nil {
		return frames
	}
	return []symbols.Frame{f.named()}
}

// ReadLines reads the lines and the inlined calls that Frames gives, where the runtime logs them.
func (c *Code) ReadLines() {
	if c.log != nil {
		c.log.lines(func(line string) { c.log.add(line, c) })
	}
}

func (f *Function) named() symbols.Frame {
	if f.script {
		f.frame.Function, f.script = f.code.scripts.qualify(f.frame, f.column), false
	}
	// Its tiers are one function, so the map's own text cannot be the symbol.
	f.frame.Symbol = f.frame.Function
	return f.frame
}
