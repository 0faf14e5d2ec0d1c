package memory

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"unsafe"

	"github.com/rbbench/rbbench/internal/source/dl"
)

// cLinkMap is the loader's record of a library, as link.h has it.
type cLinkMap struct {
	base, name, _  uintptr
	next, previous *cLinkMap
}

// The requests of dlinfo.
const (
	askLinkMap   = 2
	askTLSModule = 9
)

// library is one that is loaded.
type library struct {
	path string
	base uintptr
	link *cLinkMap
}

// globals is a run of variables.
type globals struct {
	span
	library
	threadLocal bool
}

func loaderInfo(handle, request uintptr) uintptr {
	var pinned runtime.Pinner
	defer pinned.Unpin()
	answer := new(uintptr)
	pinned.Pin(answer)
	dl.Call(dl.Global("dlinfo"), handle, request, uintptr(unsafe.Pointer(answer)))
	return *answer
}

// Adopt takes in the game's library and those that came with it, and replaces their
// malloc if the game asks. It is called before create.
func (m *Memory) Adopt(lib *dl.Library) error {
	link := (*cLinkMap)(dl.Pointer(loaderInfo(lib.Handle(), askLinkMap)))
	if link == nil {
		return errors.New("the loader does not say where the library is")
	}
	// libstdc++ builds its locale on first use, which a process that starts from a snapshot would miss.
	if classicLocale := lib.Symbol("_ZNSt6locale7classicEv"); classicLocale != 0 {
		dl.Call(classicLocale)
	}
	var all []linked
	for at := link; at != nil; at = at.next {
		all = append(all, readLinks(library{dl.String(at.name), at.base, at}))
	}
	var err error
	if m.libraries, err = savedLibraries(all, dl.String(m.arena.unsavedLibraries)); err != nil {
		return err
	}
	for _, l := range m.libraries {
		ranges, err := Ranges(l.path)
		if err != nil {
			return err
		}
		for _, r := range ranges {
			start := l.base + uintptr(r.Address)
			m.globals = append(m.globals, globals{span: span{start, start + uintptr(r.Size)}, library: l})
		}
		if err := l.replace(m.replacements()); err != nil {
			return fmt.Errorf("cannot replace malloc in %s: %w", l.path, err)
		}
	}
	return nil
}

// replacements has the game's functions by the names of those that they stand for.
func (m *Memory) replacements() map[string]uintptr {
	functions := map[string]uintptr{}
	for at := m.arena.replacements; at != 0 && *wordAt(at) != 0; at += unsafe.Sizeof(cReplacement{}) {
		r := (*cReplacement)(dl.Pointer(at))
		functions[dl.String(r.name)] = r.function
	}
	return functions
}

// replace changes every word in which the loader has put the address of one of the functions.
func (l library) replace(functions map[string]uintptr) error {
	if len(functions) == 0 {
		return nil
	}
	file, err := elf.Open(l.path)
	if err != nil {
		return err
	}
	defer file.Close()
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return err
	}
	for _, section := range file.Sections {
		if section.Type != elf.SHT_RELA || section.Flags&elf.SHF_ALLOC == 0 { //nolint:misspell // it is a name
			continue
		}
		relocations := make([]elf.Rela64, section.Size/uint64(unsafe.Sizeof(elf.Rela64{})))
		if err := binary.Read(section.Open(), file.ByteOrder, relocations); err != nil {
			return err
		}
		for _, r := range relocations {
			symbol := int(elf.R_SYM64(r.Info)) - 1 // the list lacks the null symbol
			if symbol < 0 || symbol >= len(symbols) {
				continue
			}
			name, address := symbols[symbol].Name, l.base+uintptr(r.Off)
			if functions[name] == 0 || *wordAt(address) != dl.Global(name) { // a constructor may have set a hook
				continue
			}
			if err := overwrite(address, functions[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

// addThreadLocals adds the calling thread's to the globals.
func (m *Memory) addThreadLocals() error {
	for _, l := range m.libraries {
		file, err := elf.Open(l.path)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_TLS })
		file.Close()
		if module := loaderInfo(uintptr(unsafe.Pointer(l.link)), askTLSModule); i >= 0 && module != 0 {
			index := m.MainStack().Lend(binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(nil, uint64(module)), 0))
			start := dl.Call(dl.Global("__tls_get_addr"), index)
			m.globals = append(m.globals, globals{span{start, start + uintptr(file.Progs[i].Memsz)}, l, true})
		}
	}
	return nil
}

// images returns where every library of the process lies, in the order of loading.
func (m *Memory) images() (images []span) {
	first := m.libraries[0].link
	for first.previous != nil {
		first = first.previous
	}
	for at := first.next; at != nil; at = at.next { // the first is rbbench
		file, err := elf.Open(dl.String(at.name))
		if err != nil {
			continue // the kernel's own has no file
		}
		image := span{at.base, at.base}
		for _, p := range file.Progs {
			if p.Type == elf.PT_LOAD {
				image.end = max(image.end, at.base+uintptr(p.Vaddr+p.Memsz))
			}
		}
		file.Close()
		images = append(images, image)
	}
	return images
}
