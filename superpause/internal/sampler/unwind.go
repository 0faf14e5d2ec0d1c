package sampler

import (
	"cmp"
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

// position is the registers of one frame. fp is 0 if it is not known.
type position struct {
	place
	sp, fp uint64
}

// unwind appends a sample's native calls, innermost first, up to this program's
// call of the game. A caller's address lies within its call instruction. A stack
// that could not be followed to its end is not whole.
func (a *addressSpace) unwind(calls []uint64, s *sample) (_ []uint64, whole bool) {
	at := position{place{s.pc, true}, s.sp, s.fp}
	for len(calls) < maxDepth && a.native(at.pc) {
		calls = append(calls, at.pc)
		if !unwinds {
			return a.follow(calls, s.chain)
		}
		if a.rule(at.place).Base == symbols.Outermost {
			return calls, true
		}
		caller, ok := a.callerOf(at, s.word)
		if !ok {
			if outer, whole := a.beyondCopy(at, caller.sp); whole {
				return append(calls, outer...), true
			}
			return a.follow(calls, s.chain)
		}
		at = caller
	}
	return calls, a.inHarness(at.pc)
}

// callerOf goes up one frame. If it fails, the caller's sp may still be right.
func (a *addressSpace) callerOf(at position, word func(address uint64) (uint64, bool)) (caller position, ok bool) {
	rule := a.rule(at.place)
	if rule.Base == symbols.Unknown && at.interrupted && a.isFrameless(at, word) {
		rule = symbols.Rule{Base: symbols.StackPointer, Offset: 8}
	} else if rule.Base == symbols.Unknown {
		rule = symbols.Rule{Base: symbols.FramePointer, Offset: 16, Saves: true, Saved: -16}
	}
	switch {
	case rule.Base == symbols.StackPointer:
		caller.sp = at.sp + uint64(rule.Offset)
	case at.fp == 0:
		caller.sp = a.search(word, at.sp, at.pc-rule.Depth)
	default:
		caller.sp = at.fp + uint64(rule.Offset)
	}
	returnTo, ok := word(caller.sp - 8)
	caller.pc, caller.fp = returnTo-1, at.fp
	if saved, ok := word(caller.sp + uint64(rule.Saved)); ok && rule.Saves {
		caller.fp = saved
	}
	ok = ok && caller.sp > at.sp
	if height, replaced := a.replacedFrame(at.pc, caller.pc); ok && replaced {
		caller.fp = caller.sp + height
		return a.callerOf(caller, word)
	}
	return caller, ok
}

// activation is a function at one place on one thread's stack.
type activation struct{ function, callerSP uint64 }

// beyondCopy goes on where a sample's copy of the stack ends. That may be soon: an
// engine keeps large buffers on the stack, and the kernel stops at the first page of
// one that was never touched. The outer frames seldom change, so they are read from
// the stack as it is now. If they have changed, the last reading stands in.
func (a *addressSpace) beyondCopy(at position, callerSP uint64) (calls []uint64, whole bool) {
	if callerSP <= at.sp {
		return nil, false
	}
	start, _ := a.function(at.pc)
	key := activation{start, callerSP}
	if calls, whole = a.liveCalls(at); whole {
		a.outerCalls[key] = calls
	}
	calls, whole = a.outerCalls[key]
	return calls, whole
}

// liveCalls unwinds a stack that is in use. It fails unless each caller's
// instruction is a call that can lead to the frame below it.
func (a *addressSpace) liveCalls(at position) (calls []uint64, whole bool) {
	word := func(address uint64) (uint64, bool) {
		var buffer [8]byte
		n := len(a.read(buffer[:], address))
		return binary.NativeEndian.Uint64(buffer[:]), n == len(buffer)
	}
	for len(calls) < maxDepth && a.rule(at.place).Base != symbols.Outermost {
		if at.fp == 0 && a.rule(at.place).Base != symbols.StackPointer { // a search would take too long
			return nil, false
		}
		caller, ok := a.callerOf(at, word)
		if !ok || !a.mayCall(caller.pc, at.pc) {
			return nil, false
		}
		if a.inHarness(caller.pc) {
			break
		}
		calls, at = append(calls, caller.pc), caller
	}
	return calls, len(calls) < maxDepth
}

// mayCall reports whether the instruction that ends at caller is a call that can
// lead to the function at callee.
func (a *addressSpace) mayCall(caller, callee uint64) bool {
	if a.compiled.Pin(caller) != caller { // it calls through stubs, which it rewrites
		return a.endsCall(caller)
	}
	if a.find(caller) == nil {
		return false
	}
	to, _ := a.function(callee)
	may, known := a.mayCalls[[2]uint64{caller, to}]
	if !known {
		if call, direct := a.callAt(caller); direct {
			may = call.to == to || a.jumpsBetween(call.to, to, maxJumps) != nil
		} else {
			may = a.callsPointer(caller)
		}
		a.mayCalls[[2]uint64{caller, to}] = may
	}
	return may
}

// callsPointer reports whether the instruction that ends at an address may be a call
// through a pointer.
func (a *addressSpace) callsPointer(address uint64) bool {
	var buffer [8]byte
	code := a.read(buffer[:], address-7)
	return len(code) == len(buffer) && slices.ContainsFunc([]int{2, 3, 4, 6, 7}, func(length int) bool {
		op := code[len(code)-length:]
		return op[0] == opIndirect && op[1]>>3&7 == 2
	})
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
func (a *addressSpace) search(word func(uint64) (uint64, bool), sp, function uint64) (caller uint64) {
	var guess uint64
	for at := sp; ; at += 8 {
		returnTo, ok := word(at)
		if !ok {
			return guess
		}
		r := a.find(returnTo)
		if a.compiled.Pin(returnTo) != returnTo && a.endsCall(returnTo-1) {
			return cmp.Or(guess, at+8)
		}
		if r == nil || at%16 != 8 { // calls are made with the stack aligned
			continue
		}
		if _, direct := a.callAt(returnTo - 1); direct && a.mayCall(returnTo-1, function) {
			return at + 8
		}
		// A call through a pointer may be left over from an earlier one.
		if guess == 0 && a.callsPointer(returnTo-1) {
			guess = at + 8
		}
		if r.harness && guess != 0 {
			return guess
		}
	}
}
