package sampler

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/superpause/internal/blame"
	"github.com/rbbench/rbbench/superpause/internal/jit"
	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// compiledRegions hold the pinned addresses, by whose code they are.
var compiledRegions = map[jit.Origin]*region{
	jit.Source:      {path: symbols.Compiled},
	jit.WebAssembly: {path: symbols.WebAssembly},
	jit.Runtime:     {path: symbols.CompiledRuntime, system: true},
}

// listed stays from one profile to the next, as libraries does.
var listed = map[process]*jit.Code{self: new(jit.Code)}

func compiledCode(of process) *jit.Code {
	if listed[of].Empty() && of != self {
		listed[of] = jit.Of(int(of))
	}
	return listed[of]
}

// readTables reads now what the first sample would wait for. A runtime's are so large that
// the samples of a first tick would be lost meanwhile.
func (a *addressSpace) readTables() {
	for _, r := range a.regions {
		if r.file != nil {
			r.file.Unwind(r.offset, false)
			r.file.Extent(r.offset)
		}
		if r.file != nil && filepath.Base(r.path) == "libc.so.6" {
			if offset, ok := r.file.Exported("_IO_list_all"); ok {
				a.streams = r.start + r.file.Distance(r.offset, offset)
			}
		}
	}
	a.compiled.Update(a.unwritten)
}

// unwritten returns what the process has in its buffer for a file, if it uses glibc.
func (a *addressSpace) unwritten(descriptor int) []byte {
	// The start of struct _IO_FILE, which is part of glibc's ABI.
	var stream struct {
		_         [4]uint64
		From, To  uint64
		_         [7]uint64
		Next      uint64
		Number, _ int32
	}
	const mostStreams, largestBuffer = 64, 1 << 16
	read := func(address uint64, into any) bool {
		return address != 0 && binary.Read(io.NewSectionReader(a.memory, int64(address), largestBuffer), binary.NativeEndian, into) == nil
	}
	read(a.streams, &stream.Next)
	for i := 0; i < mostStreams && read(stream.Next, &stream); i++ {
		if size := stream.To - stream.From; int(stream.Number) == descriptor && size <= largestBuffer {
			return a.read(make([]byte, size), stream.From)
		}
	}
	return nil
}

// belowHost drops the calls by which a runtime came to the game's first function, or else
// to its own first compiled one. They may be in a stripped launcher, which would be taken
// for the game, and Node's loader alone is twenty deep.
func (a *addressSpace) belowHost(addresses []uint64) []uint64 {
	compiled := 0 // calls up to the outermost compiled one
	for i, address := range slices.Backward(addresses) {
		if f, _ := a.compiled.Pinned(address); f != nil && f.Origin != jit.Runtime {
			return addresses[:i+1]
		} else if f != nil {
			compiled = max(compiled, i+1)
		}
	}
	return addresses[:cmp.Or(compiled, len(addresses))]
}

// pin is for a sample that is kept. The JIT may give its address to other code later.
func (a *addressSpace) pin(address uint64) uint64 {
	if r := a.find(address); r != nil && r.file != nil {
		return address
	}
	return a.compiled.Pin(address)
}

// compiledRule is for code without tables.
func (a *addressSpace) compiledRule(at place) symbols.Rule {
	pinned := a.compiled.Pin(at.pc)
	rule, known := a.frames[pinned]
	if f, offset := a.compiled.Pinned(pinned); f != nil && !known {
		var prologue [jit.PrologueBytes]byte
		var next [1]byte
		rule = jit.FrameRule(a.read(prologue[:min(offset, jit.PrologueBytes)], f.Start))
		if at.interrupted && bytes.Equal(a.read(next[:], at.pc), []byte{opReturn}) {
			rule = symbols.Rule{Base: symbols.StackPointer, Offset: 8}
		}
		a.frames[pinned] = rule
	}
	return rule
}

// replacedFrame reports whether what seems to have called some code is only the slower tier
// that it took over from. The chain of frame pointers skips that frame, and so would lose
// the real caller. height is as jit.FrameHeight's.
func (a *addressSpace) replacedFrame(code, caller uint64) (height uint64, replaced bool) {
	if f, _ := a.compiled.Pinned(a.compiled.Pin(code)); f == nil || !f.TookOver {
		return 0, false
	}
	slower, offset := a.compiled.Pinned(a.compiled.Pin(caller))
	if slower == nil || slower.Tier != jit.Cold {
		return 0, false
	}
	var prologue [jit.PrologueBytes]byte
	return jit.FrameHeight(a.read(prologue[:min(offset, jit.PrologueBytes)], slower.Start))
}

// isFrameless reports whether a program's code, of which nothing is known, has left its
// return address on top of the stack. Its frame pointer is then its caller's.
func (a *addressSpace) isFrameless(at position, word func(uint64) (uint64, bool)) bool {
	returnTo, ok := word(at.sp)
	return ok && a.process != self && (a.find(returnTo) != nil || a.compiled.Pin(returnTo) != returnTo) && a.endsCall(returnTo-1)
}

// endsCall reports whether a call of any kind may end with the byte at an address.
func (a *addressSpace) endsCall(address uint64) bool {
	var op [1]byte
	return bytes.Equal(a.read(op[:], address-4), []byte{opCall}) || a.callsPointer(address)
}

// mainRegion is the code of a native program's own executable, or nil.
func (a *addressSpace) mainRegion() *region {
	executable := executableOf(a.process)
	for _, r := range a.regions {
		if r.file != nil && !r.system && r.path == executable {
			return r
		}
	}
	return nil
}

// programLabels leave it to the samples to show where the game's source is.
func (n *namer) programLabels() map[string][]string {
	labels := map[string][]string{blame.ProgramLabel: {filepath.Base(executableOf(n.space.process))}}
	if n.game != nil {
		if crates := n.game.file.Crates(); crates != nil {
			labels[blame.CratesLabel] = []string{strings.Join(crates, " ")}
		}
	}
	return labels
}

// runtimeWork is the value of a sample's blame.RuntimeLabel, or "". collected says that the
// collector ran in its tick.
func (a *addressSpace) runtimeWork(addresses []uint64, stack []*profile.Location, collected bool) string {
	if a.compiled.Empty() {
		return ""
	}
	// What the runtime does for the innermost compiled function.
	var unnamed bool
	var work string
	for _, l := range stack {
		if l.Mapping.File == symbols.Compiled || l.Mapping.File == symbols.WebAssembly {
			break
		}
		switch name := outermost(l); {
		case jit.Collects(name):
			return blame.Collects
		case jit.Compiles(name, l.Mapping.File):
			work = blame.Compiles
		case blame.IsOffset(name) && symbols.IsRuntime(l.Mapping.File):
			unnamed = true
		}
	}
	if work != "" {
		return work
	}
	// .NET and Mono are shipped without names, and do little else for long in such a tick.
	if unnamed && collected {
		return blame.Collects
	}
	if i := slices.IndexFunc(addresses, func(address uint64) bool {
		f, _ := a.compiled.Pinned(address)
		return f != nil && f.Tier != jit.Untiered
	}); i >= 0 {
		if f, _ := a.compiled.Pinned(addresses[i]); f.Tier == jit.Cold {
			return blame.RunsCold
		}
	}
	return ""
}
