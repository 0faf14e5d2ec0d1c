package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Variable is a global, or a static of a file, class or function.
type Variable struct {
	// Name has its scopes, as in ai::think::calls.
	Name string
	// File, Line and Type are empty without debug information.
	File string
	Line int
	Type *Type
	// Address is, for a ThreadLocal one, from the start of a thread's own variables.
	Address     uint64
	Size        int
	ThreadLocal bool
}

// Variables lists the writable ones by address, and then the thread-local ones. None overlap.
func (f *File) Variables() []Variable {
	x := f.index()
	var all []Variable
	for _, e := range x.statics {
		at, _ := x.locate(e)
		v := Variable{Name: threadStorage.ReplaceAllString(x.qualified(e.Offset), ""), Address: at.address, ThreadLocal: at.threadLocal}
		if !v.ThreadLocal {
			v.Address -= f.base
		}
		if v.Name == "" || !f.writable(v) {
			continue
		}
		v.File, v.Line = x.declared(e)
		if t := x.typeAt(reference(x.having(e, dwarf.AttrType), dwarf.AttrType), 0); at.whole && t.Size > 0 {
			v.Type, v.Size = t, t.Size
		}
		all = append(all, v)
	}
	for _, s := range f.symbols {
		if f.writable(s) {
			s.Name = readable(s.Name)
			all = append(all, s)
		}
	}
	slices.SortStableFunc(all, byPlace)

	var list []Variable
	for _, v := range all {
		if n := len(list) - 1; n >= 0 && byPlace(list[n], v) == 0 {
			// A symbol may know what the debug information did not: clang leaves out the name
			// of a function that it has inlined everywhere.
			list[n].Size = cmp.Or(list[n].Size, v.Size)
			if scoped := strings.Replace(v.Name, ".", "::", 1); strings.HasSuffix(scoped, "::"+list[n].Name) {
				list[n].Name = scoped
			}
		} else if n < 0 || list[n].ThreadLocal != v.ThreadLocal || v.Address >= list[n].Address+uint64(list[n].Size) {
			list = append(list, v)
		}
	}
	return slices.DeleteFunc(list, func(v Variable) bool { return v.Size <= 0 || !f.writable(v) })
}

func byPlace(a, b Variable) int {
	switch {
	case a.ThreadLocal == b.ThreadLocal:
		return cmp.Compare(a.Address, b.Address)
	case a.ThreadLocal:
		return 1
	}
	return -1
}

func (f *File) writable(v Variable) bool {
	if v.ThreadLocal {
		return Section{Size: f.threadBytes}.holds(v.Address, v.Size)
	}
	return slices.ContainsFunc(f.sections, func(s Section) bool { return s.holds(v.Address, v.Size) })
}

// numbered matches what compilers add to a static's name to tell it from others.
var numbered = regexp.MustCompile(`(\.(llvm|lto_priv|__uniq|\d+))+$`)

// threadStorage matches what Rust's thread_local! adds to a name.
var threadStorage = regexp.MustCompile(`(::\{.*\})*::(__RUST_STD_INTERNAL_VAL|__getit::(__KEY|VAL))$`)

func readable(symbol string) string {
	name := demangle.Filter(numbered.ReplaceAllString(symbol, ""), demangle.NoParams, demangle.NoEnclosingParams, demangle.NoTemplateParams)
	return strings.NewReplacer("(anonymous namespace)::", "", "()::", "::").Replace(threadStorage.ReplaceAllString(name, ""))
}

// location is where a variable that outlives calls is.
type location struct {
	address     uint64
	threadLocal bool
	// whole says that it lies there as its type has it. An optimiser may have split or shrunk it.
	whole bool
}

// The operations of a DWARF expression that give such a place.
const (
	opAddress          = 0x03
	opConst4           = 0x0c
	opConst8           = 0x0e
	opPlus             = 0x23
	opThreadAddress    = 0x9b
	opStackValue       = 0x9f
	opIndexedAddress   = 0xa1
	opGNUThreadAddress = 0xe0
)

func (x *index) locate(e *dwarf.Entry) (at location, static bool) {
	code, _ := e.Val(dwarf.AttrLocation).([]byte)
	if len(code) < 2 {
		return at, false
	}
	op, code := code[0], code[1:]
	switch {
	case (op == opAddress || op == opConst8) && len(code) >= 8:
		at.address, code = binary.LittleEndian.Uint64(code), code[8:]
	case op == opConst4 && len(code) >= 4:
		at.address, code = uint64(binary.LittleEndian.Uint32(code)), code[4:]
	case op == opIndexedAddress:
		i, n := binary.Uvarint(code)
		slot := uint64(number(x.unitOf(e.Offset).entry, dwarf.AttrAddrBase)) + 8*i
		if n <= 0 || !(Section{Size: len(x.addresses)}).holds(slot, 8) {
			return at, false
		}
		at.address, code = binary.LittleEndian.Uint64(x.addresses[slot:]), code[n:]
	default:
		return at, false
	}
	if op == opConst4 || op == opConst8 {
		at.threadLocal, at.whole = true, true
		return at, len(code) == 1 && (code[0] == opThreadAddress || code[0] == opGNUThreadAddress)
	}
	if len(code) > 1 && code[0] == opPlus { // within a block of merged globals
		if offset, n := binary.Uvarint(code[1:]); n > 0 {
			at.address, code = at.address+offset, code[1+n:]
		}
	}
	at.whole = len(code) == 0
	// A value that is an address is a local pointer's, not the variable's place.
	return at, at.whole || code[0] != opStackValue && code[0] != opAddress
}
