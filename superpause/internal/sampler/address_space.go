package sampler

import (
	"cmp"
	"io"
	"reflect"
	"slices"
	"time"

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

// memory reads this process's own. It fails, and does not fault, where there is none.
type memory interface {
	io.ReaderAt
	io.Closer
}

// addressSpace is this process's code.
type addressSpace struct {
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

func openAddressSpace() (*addressSpace, error) {
	memory, err := openMemory()
	if err != nil {
		return nil, err
	}
	a := &addressSpace{memory: memory, rules: map[place]symbols.Rule{}, mayCalls: map[[2]uint64]bool{}, outerCalls: map[activation][]uint64{}}
	a.list()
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
	for _, r := range executableRegions() {
		if a.find(r.start) != nil {
			continue
		}
		r.harness, r.system = r.start <= goCode && goCode < r.end, symbols.IsSystem(r.path)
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
	case symbols.IsAbs(r.path):
		file, _ = symbols.Open(r.path) // without it, the region has one name
	}
	libraries[r.path] = file
	return file
}

func (a *addressSpace) find(address uint64) *region {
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
		if r := a.find(at.pc); r.file != nil {
			rule = r.file.Unwind(r.fileOffset(at.pc), at.interrupted)
		}
		a.rules[at] = rule
	}
	return rule
}
