package fighter

import (
	"strconv"
	"strings"
)

// Technique: scripts that roll back. A script waits from frame to frame in the
// middle of a call, so its stacks are state. Goroutines and fibers cannot be
// copied; this machine keeps its stacks in plain arrays, which can.

// fiber is a suspended script.
type fiber struct {
	next            int32 // instruction
	values, returns stack
}

type stack struct {
	n     int32
	items [4]int32
}

func (s *stack) push(v int32) {
	s.items[s.n] = v
	s.n++
}

func (s *stack) pop() int32 {
	s.n--
	return s.items[s.n]
}

type opcode int

const (
	opPush opcode = iota
	opSubtract
	opNative
	opCall
	opReturn
	opTimes // counts the top value down, or drops it and jumps out at 0
	opJump
	opWait
)

type instruction struct {
	op      opcode
	operand int32
	native  native
}

// native is a word that the game gives its scripts.
type native func(me *fighter, values *stack)

// program is compiled scripts. It never changes, so it is not saved.
type program struct {
	code    []instruction
	entries map[string]int32
}

// compile reads a small Forth: ": name ... ;" defines a word, and
// "n times ... loop" repeats. The source is the game's own, so a fault panics.
func compile(source string, natives map[string]native) program {
	p := program{entries: map[string]int32{}}
	var loops stack
	plain := map[string]opcode{"-": opSubtract, ";": opReturn, "wait": opWait, "times": opTimes}
	for words := strings.Fields(source); len(words) > 0; words = words[1:] {
		word, here := words[0], int32(len(p.code))
		op, isPlain := plain[word]
		entry, isDefined := p.entries[word]
		number, err := strconv.ParseInt(word, 10, 32)
		in := instruction{op: op}
		switch {
		case word == ":":
			words = words[1:]
			p.entries[words[0]] = here
			continue
		case word == "times":
			loops.push(here)
		case word == "loop":
			in = instruction{op: opJump, operand: loops.pop()}
			p.code[in.operand].operand = here + 1
		case isDefined:
			in = instruction{op: opCall, operand: entry}
		case natives[word] != nil:
			in = instruction{op: opNative, native: natives[word]}
		case err == nil:
			in = instruction{op: opPush, operand: int32(number)}
		case !isPlain:
			panic("a script has the unknown word " + word)
		}
		p.code = append(p.code, in)
	}
	return p
}

// resume runs t until it waits for the next frame, and reports whether it did
// so or ended.
func (p *program) resume(t *fiber, me *fighter) (waiting bool) {
	for {
		in := &p.code[t.next]
		t.next++
		switch in.op {
		case opPush:
			t.values.push(in.operand)
		case opSubtract:
			b := t.values.pop()
			t.values.push(t.values.pop() - b)
		case opNative:
			in.native(me, &t.values)
		case opCall:
			t.returns.push(t.next)
			t.next = in.operand
		case opReturn:
			if t.returns.n == 0 {
				return false
			}
			t.next = t.returns.pop()
		case opTimes:
			if left := t.values.pop(); left > 0 {
				t.values.push(left - 1)
			} else {
				t.next = in.operand
			}
		case opJump:
			t.next = in.operand
		case opWait:
			return true
		}
	}
}
