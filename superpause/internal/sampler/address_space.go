package sampler

import (
	"cmp"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/superpause/internal/jit"
	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

const (
	vdso = "[vdso]"
	// generated stands for code in no file, such as a recompiler's.
	generated = "[generated code]"
)

// region is a stretch of executable memory.
type region struct {
	start, end, offset uint64
	path               string
	file               *symbols.File // nil if there is none to read
	system             bool
	harness            bool                // this program, with the bridge to native code
	jumps              map[uint64][][]jump // by where they lead, once they are needed
}

func (r *region) fileOffset(address uint64) uint64 { return address - r.start + r.offset }

func (r *region) holdsOffset(offset uint64) bool { return offset-r.offset < r.end-r.start }

// process is the id of the one that is sampled.
type process int

// self is this process, in which a library runs.
const self process = 0

// memory reads a process's. It fails, and does not fault, where there is none.
type memory interface {
	io.ReaderAt
	io.Closer
}

// addressSpace is a process's code.
type addressSpace struct {
	process    process
	compiled   *jit.Code               // empty if it has no JIT
	frames     map[uint64]symbols.Rule // of code without tables, by pinned address
	streams    uint64                  // the address of glibc's list of open files, or 0
	memory     memory
	regions    []*region
	listed     time.Time
	rules      map[place]symbols.Rule
	mayCalls   map[[2]uint64]bool      // by the call and the function
	outerCalls map[activation][]uint64 // as they were last seen
}

// libraries stay open, so that each round of a loop does not read their DWARF
// again. A process takes one profile at a time.
var libraries = map[string]*symbols.File{}

func openAddressSpace(of process) (*addressSpace, error) {
	memory, err := openMemory(of)
	if err != nil {
		return nil, err
	}
	a := &addressSpace{process: of, compiled: compiledCode(of), frames: map[uint64]symbols.Rule{}, memory: memory, rules: map[place]symbols.Rule{}, mayCalls: map[[2]uint64]bool{}, outerCalls: map[activation][]uint64{}}
	a.list()
	if of != self {
		a.readTables()
	}
	return a, nil
}

func (a *addressSpace) close() {
	delete(libraries, vdso) // which is read from the memory
	a.memory.Close()
}

// read returns as much of the memory at address as exists and fits in buffer.
func (a *addressSpace) read(buffer []byte, address uint64) []byte {
	n, _ := a.memory.ReadAt(buffer, int64(address))
	return buffer[:n]
}

// goCode is an address in this program.
var goCode = uint64(reflect.ValueOf(threadID).Pointer())

// list adds the regions that are new. Old ones stay for the samples in them.
func (a *addressSpace) list() {
	a.listed = time.Now()
	for _, r := range executableRegions(a.process) {
		if a.find(r.start) != nil {
			continue
		}
		r.harness, r.system = a.process == self && r.start <= goCode && goCode < r.end, symbols.IsSystem(r.path)
		if !r.harness {
			r.file = a.library(r)
		}
		a.regions = append(a.regions, r)
		slices.SortFunc(a.regions, func(a, b *region) int { return cmp.Compare(a.start, b.start) })
	}
}

func (a *addressSpace) library(r *region) *symbols.File {
	file, known := libraries[r.path]
	switch {
	case known:
	case r.path == vdso:
		file, _ = symbols.Read(vdso, io.NewSectionReader(a.memory, int64(r.start), int64(r.end-r.start)))
	case runtime.GOOS != "windows" && strings.HasSuffix(r.path, ".dll"): // .NET's, whose tables are not those of Windows
	case symbols.IsAbs(r.path):
		file, _ = symbols.Open(r.path) // without it, the region has one name
	}
	libraries[r.path] = file
	return file
}

func (a *addressSpace) find(address uint64) *region {
	if f, _ := a.compiled.Pinned(address); f != nil {
		return compiledRegions[f.Origin]
	}
	i, found := slices.BinarySearchFunc(a.regions, address, func(r *region, address uint64) int {
		if address >= r.end {
			return -1
		}
		return max(0, cmp.Compare(r.start, address))
	})
	if !found {
		return nil
	}
	return a.regions[i]
}

// native reports whether an address is of code outside this program.
func (a *addressSpace) native(address uint64) bool {
	r := a.find(address)
	if r == nil && a.compiled.Pin(address) != address { // a JIT's memory grows all the time
		return true
	}
	if r == nil && time.Since(a.listed) > 50*time.Millisecond { // the game may have loaded more
		a.list()
		r = a.find(address)
	}
	return r != nil && !r.harness
}

// place is where a frame goes on: at the instruction that a sample interrupted, or
// after the call that pc lies in.
type place struct {
	pc          uint64
	interrupted bool
}

// rule needs a place that is native.
func (a *addressSpace) rule(at place) symbols.Rule {
	rule, known := a.rules[at]
	if !known {
		if r := a.find(at.pc); r != nil && r.file != nil {
			rule = r.file.Unwind(r.fileOffset(at.pc), at.interrupted)
		}
		a.rules[at] = rule
	}
	if rule.Base == symbols.Unknown && a.process != self {
		return a.compiledRule(at)
	}
	return rule
}
