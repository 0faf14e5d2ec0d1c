package sampler

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
)

// A function that ends by calling another jumps to it, and leaves no frame. That is
// how a game's function often enters its engine. This file finds such functions
// again from the x86-64 instructions: the caller's call says where it went, and the
// jumps lead on from there.

// Opcodes, and the second bytes that make opIndirect go through a slot in memory.
const (
	opCall, opJump, opShortJump, opIndirect = 0xe8, 0xe9, 0xeb, 0xff
	opReturn                                = 0xc3
	callBySlot, jumpBySlot                  = 0x15, 0x25
)

// maxJumps is the most functions in a row that are looked for.
const maxJumps = 3

// jump is a call or a jump to the start of a function.
type jump struct {
	from, to uint64
	imported string // the name under which it was linked, if it is in another library
}

// relative returns the address that four bytes of code stand for, given where they end.
func relative(code []byte, end uint64) uint64 {
	return end + uint64(int32(binary.LittleEndian.Uint32(code)))
}

// function returns the bounds of the function at an address, or zeros.
func (a *addressSpace) function(address uint64) (start, size uint64) {
	if r := a.find(address); r != nil && r.file != nil {
		if depth, size := r.file.Extent(r.fileOffset(address)); size > 0 {
			return address - depth, size
		}
	}
	return 0, 0
}

// direct follows an instruction to its target, and through the linker's stub if
// that is one. It fails unless it comes to the start of a function, which also
// rules out bytes that only look like such an instruction.
func (a *addressSpace) direct(from, target uint64) (jump, bool) {
	r := a.find(target)
	if r == nil || r != a.find(from) || r.file == nil {
		return jump{}, false
	}
	if !r.file.InStub(r.fileOffset(target)) {
		start, _ := a.function(target)
		return jump{from: from, to: target}, start == target
	}
	var buffer [16]byte
	code := a.read(buffer[:], target)
	// MSVC's incremental linking sends every call through a jump.
	if len(code) >= 5 && code[0] == opJump {
		to := relative(code[1:], target+5)
		start, _ := a.function(to)
		return jump{from: from, to: to}, start == to
	}
	i := bytes.Index(code, []byte{opIndirect, jumpBySlot})
	if i < 0 || i+6 > len(code) {
		return jump{}, false
	}
	return a.bySlot(from, relative(code[i+2:], target+uint64(i+6)))
}

// bySlot follows an instruction that takes its target from a slot which the loader fills.
func (a *addressSpace) bySlot(from, slot uint64) (jump, bool) {
	var buffer [8]byte
	r := a.find(from)
	if r == nil || r.file == nil || len(a.read(buffer[:], slot)) < len(buffer) {
		return jump{}, false
	}
	j := jump{from, binary.LittleEndian.Uint64(buffer[:]), r.file.Imported(r.fileOffset(from), slot-from)}
	start, _ := a.function(j.to)
	return j, start != 0 && start == j.to
}

// callAt decodes the call that ends with the byte at an address, unless it is
// through a pointer.
func (a *addressSpace) callAt(address uint64) (jump, bool) {
	var buffer [6]byte
	code := a.read(buffer[:], address-5)
	switch {
	case len(code) < len(buffer):
	case code[1] == opCall:
		return a.direct(address, relative(code[2:], address+1))
	case code[0] == opIndirect && code[1] == callBySlot:
		return a.bySlot(address, relative(code[2:], address+1))
	}
	return jump{}, false
}

// jumpsIn lists the jumps to functions in a stretch of code.
func (a *addressSpace) jumpsIn(start, size uint64) (jumps []jump) {
	code := a.read(make([]byte, size), start)
	for i, op := range code {
		var j jump
		at, ok := start+uint64(i), false
		switch rest := code[i+1:]; {
		case op == opShortJump && len(rest) >= 1:
			j, ok = a.direct(at, at+2+uint64(int8(rest[0])))
		case op == opJump && len(rest) >= 4:
			j, ok = a.direct(at, relative(rest, at+5))
		case op == opIndirect && len(rest) >= 5 && rest[0] == jumpBySlot:
			j, ok = a.bySlot(at, relative(rest[1:], at+6))
		}
		if ok {
			jumps = append(jumps, j)
		}
	}
	return jumps
}

// jumpsBetween returns the jumps that lead from one function to another, outermost
// first, or nil.
func (a *addressSpace) jumpsBetween(from, to uint64, most int) []jump {
	if most == 0 || a.find(from).system {
		return nil
	}
	jumps := a.jumpsIn(a.function(from))
	for _, j := range jumps {
		if j.to == to {
			return []jump{j}
		}
	}
	for _, j := range jumps {
		if rest := a.jumpsBetween(j.to, to, most-1); rest != nil && j.to != from {
			return append([]jump{j}, rest...)
		}
	}
	return nil
}

// route returns the way from a caller's call to the function that its callee's
// address is in: that call, and then any jumps. It is nil for a call through a pointer.
func (a *addressSpace) route(caller, callee uint64) []jump {
	call, ok := a.callAt(caller)
	if !ok {
		return nil
	}
	to, _ := a.function(callee)
	if to == 0 || call.to == to {
		return []jump{call}
	}
	if jumps := a.jumpsBetween(call.to, to, maxJumps); jumps != nil {
		return append([]jump{call}, jumps...)
	}
	return []jump{call, {from: call.to, to: to}} // it went on through a pointer
}

// routeByPointer is route for a call through a pointer, which does not say where it
// went. It takes the only function of the game's that jumps to the callee's or, if
// there are several, the only one that the same call is known to reach.
func (a *addressSpace) routeByPointer(game *region, callee uint64, reached map[uint64]bool) []jump {
	if game.jumps == nil {
		game.jumps = a.jumpsByTarget(game)
	}
	to, _ := a.function(callee)
	routes := map[uint64][]jump{}
	for _, route := range game.jumps[to] {
		if from, _ := a.function(route[0].from); from != 0 && from != to {
			routes[from] = append([]jump{{to: from}}, route...)
		}
	}
	if len(routes) > 1 {
		maps.DeleteFunc(routes, func(from uint64, _ []jump) bool { return !reached[from] })
	}
	if all := slices.Collect(maps.Values(routes)); len(all) == 1 {
		return all[0]
	}
	return nil
}

// jumpsByTarget lists a library's jumps by where they lead. One into another library
// is followed a step further too, as from qsort to qsort_r.
func (a *addressSpace) jumpsByTarget(r *region) map[uint64][][]jump {
	routes, onward := map[uint64][][]jump{}, map[uint64][]jump{}
	for _, j := range a.jumpsIn(r.start, r.end-r.start) {
		routes[j.to] = append(routes[j.to], []jump{j})
		if _, known := onward[j.to]; !known && a.find(j.to) != r {
			onward[j.to] = a.jumpsIn(a.function(j.to))
		}
		for _, next := range onward[j.to] {
			routes[next.to] = append(routes[next.to], []jump{j, next})
		}
	}
	return routes
}
