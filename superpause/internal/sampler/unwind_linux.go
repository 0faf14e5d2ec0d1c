package sampler

import (
	"encoding/binary"
	"slices"

	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

const maxDepth = 128

func (s *sample) word(address uint64) (uint64, bool) {
	if at := address - s.sp; address >= s.sp && len(s.stack) >= 8 && at <= uint64(len(s.stack)-8) {
		return binary.NativeEndian.Uint64(s.stack[at:]), true
	}
	return 0, false
}

// unwind appends a sample's native calls, innermost first, up to this program's
// call of the game. A caller's address lies within its call instruction. A stack
// that could not be followed to its end is not whole.
func (a *addressSpace) unwind(calls []uint64, s *sample) (_ []uint64, whole bool) {
	pc, sp, fp := s.pc, s.sp, s.fp
	for len(calls) < maxDepth && a.native(pc) {
		calls = append(calls, pc)
		if !unwinds {
			return a.follow(calls, s.chain)
		}
		rule := a.rule(pc)
		if rule.Base == symbols.Unknown {
			rule = symbols.Rule{Base: symbols.FramePointer, Offset: 16, Saved: -16}
		}
		var caller uint64 // its stack pointer
		switch {
		case rule.Base == symbols.Outermost:
			return calls, true
		case rule.Base == symbols.StackPointer:
			caller = sp + uint64(rule.Offset)
		case fp == 0:
			caller = a.search(s, sp, pc-rule.Depth)
		default:
			caller = fp + uint64(rule.Offset)
		}
		returnTo, ok := s.word(caller - 8)
		if !ok || caller <= sp {
			return a.follow(calls, s.chain)
		}
		if saved, ok := s.word(caller + uint64(rule.Saved)); ok && rule.Saved != 0 {
			fp = saved
		}
		pc, sp = returnTo-1, caller
	}
	return calls, a.inHarness(pc)
}

// follow goes on by the frame pointers, where the copy of the stack ends.
func (a *addressSpace) follow(calls, chain []uint64) (_ []uint64, whole bool) {
	last := calls[len(calls)-1]
	if len(calls) > 1 {
		last++
	}
	if i := slices.Index(chain, last); i >= 0 {
		for _, returnTo := range chain[i+1:] {
			if !a.native(returnTo - 1) {
				return calls, a.inHarness(returnTo)
			}
			calls = append(calls, returnTo-1)
		}
	}
	return calls, false
}

func (a *addressSpace) inHarness(address uint64) bool {
	r := a.find(address)
	return r != nil && r.harness
}

// search finds a function's caller without the frame pointer, which the kernel
// does not tell of a sleeping thread. It is the first word up the stack that
// follows a call of the function or, failing that, a call through a pointer.
func (a *addressSpace) search(s *sample, sp, function uint64) (caller uint64) {
	var guess uint64
	for at := sp; ; at += 8 {
		returnTo, ok := s.word(at)
		if !ok {
			return guess
		}
		r := a.find(returnTo)
		if r == nil || at%16 != 8 { // calls are made with the stack aligned
			continue
		}
		var buffer [8]byte
		code := a.read(buffer[:], returnTo-8)
		if len(code) < 8 {
			continue
		}
		if call, ok := a.callAt(returnTo - 1); ok && (call.to == function || a.jumpsBetween(call.to, function, 1) != nil) {
			return at + 8
		}
		// A call through a pointer may be left over from an earlier one.
		for _, length := range []int{2, 3, 6, 7} {
			if op := code[8-length:]; guess == 0 && op[0] == opIndirect && op[1]>>3&7 == 2 {
				guess = at + 8
			}
		}
		if r.harness && guess != 0 {
			return guess
		}
	}
}
