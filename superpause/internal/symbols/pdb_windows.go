package symbols

import (
	"path/filepath"
	"sync"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	dbghelp = windows.NewLazySystemDLL("dbghelp.dll")
	// dbghelpLock is needed as all of its functions are single-threaded.
	dbghelpLock sync.Mutex

	undecorateName       = dbghelp.NewProc("UnDecorateSymbolNameW")
	symGetOptions        = dbghelp.NewProc("SymGetOptions")
	symSetOptions        = dbghelp.NewProc("SymSetOptions")
	symInitialize        = dbghelp.NewProc("SymInitializeW")
	symCleanup           = dbghelp.NewProc("SymCleanup")
	symLoadModule        = dbghelp.NewProc("SymLoadModuleExW")
	symFromAddr          = dbghelp.NewProc("SymFromAddrW")
	symLineFromAddr      = dbghelp.NewProc("SymGetLineFromAddrW64")
	symInlineDepth       = dbghelp.NewProc("SymAddrIncludeInlineTrace")
	symQueryInlineTrace  = dbghelp.NewProc("SymQueryInlineTrace")
	symFromInlineContext = dbghelp.NewProc("SymFromInlineContextW")
	symLineFromInline    = dbghelp.NewProc("SymGetLineFromInlineContextW")
)

// sessions counts the handles given to dbghelp. They need only differ from each other,
// and from any process's that the game gives it, so they start beyond real ones.
var sessions uintptr = 1 << 30

// pdb answers from a DLL's program database, through the system's dbghelp.
type pdb struct{ session uintptr }

// symbolInfo is dbghelp.h's SYMBOL_INFOW, with room for its name.
type symbolInfo struct {
	size            uint32
	_               uint32
	_               [2]uint64
	_, length       uint32
	_               uint64
	flags           uint32
	_, address      uint64
	_, _, _         uint32
	nameLength, max uint32
	name            [2000]uint16 // MAX_SYM_NAME
}

// lineInfo is IMAGEHLP_LINEW64.
type lineInfo struct {
	size   uint32
	_      uintptr
	number uint32
	file   *uint16
	_      uint64
}

func newSymbolInfo() *symbolInfo {
	const declaredSize = 88 // with a name of one character
	s := &symbolInfo{size: declaredSize}
	s.max = uint32(len(s.name))
	return s
}

func newLineInfo() *lineInfo { return &lineInfo{size: uint32(unsafe.Sizeof(lineInfo{}))} }

// succeeded takes what a call returns whose result is a BOOL.
func succeeded(result, _ uintptr, _ error) bool { return uint32(result) != 0 }

// openPDB returns nil without dbghelp. That looks for the PDB beside the DLL and where
// the linker wrote it, never on a symbol server, and refuses one of another build.
func openPDB(library string, base uint64) *pdb {
	dbghelpLock.Lock()
	defer dbghelpLock.Unlock()
	library = filepath.FromSlash(library)
	name, err := windows.UTF16PtrFromString(library)
	if err != nil || symLineFromInline.Find() != nil { // the newest of the functions
		return nil
	}
	folder, _ := windows.UTF16PtrFromString(filepath.Dir(library)) // part of a valid name
	const plainNames, loadLines, noDialogs, noPrompts = 0x2, 0x10, 0x200, 0x80000
	options, _, _ := symGetOptions.Call()
	_, _, _ = symSetOptions.Call(options | plainNames | loadLines | noDialogs | noPrompts)
	sessions += 4
	p := &pdb{sessions}
	if !succeeded(symInitialize.Call(p.session, uintptr(unsafe.Pointer(folder)), 0)) {
		return nil
	}
	_, _, _ = symLoadModule.Call(p.session, 0, uintptr(unsafe.Pointer(name)), 0, uintptr(base), 0, 0, 0) // if not, nothing is found
	return p
}

func (p *pdb) close() {
	dbghelpLock.Lock()
	defer dbghelpLock.Unlock()
	_, _, _ = symCleanup.Call(p.session)
}

func (p *pdb) lookup(address uint64) []Frame {
	dbghelpLock.Lock()
	defer dbghelpLock.Unlock()
	const fromExports = 0x200 // SYMFLAG_EXPORT: the nearest export stands in for a missing PDB
	at, s := uintptr(address), newSymbolInfo()
	var distance uint64
	if !succeeded(symFromAddr.Call(p.session, at, uintptr(unsafe.Pointer(&distance)), uintptr(unsafe.Pointer(s)))) ||
		s.flags&fromExports != 0 || s.length > 0 && distance >= uint64(s.length) {
		return nil
	}
	outer := s.frame(p.lineAt(address))
	if first := p.lineAt(s.address); first.path() == outer.File {
		outer.Start = int(first.number)
	}
	return append(p.inlined(at), outer)
}

// inlined returns the calls at an address that were inlined, innermost first.
func (p *pdb) inlined(at uintptr) (frames []Frame) {
	var context, index uint32
	depth, _, _ := symInlineDepth.Call(p.session, at)
	if uint32(depth) == 0 || !succeeded(symQueryInlineTrace.Call(p.session, at, 0, at, at, uintptr(unsafe.Pointer(&context)), uintptr(unsafe.Pointer(&index)))) {
		return nil
	}
	for i := range uint32(depth) {
		var distance uint64
		s, line := newSymbolInfo(), newLineInfo()
		if succeeded(symFromInlineContext.Call(p.session, at, uintptr(context+i), uintptr(unsafe.Pointer(&distance)), uintptr(unsafe.Pointer(s)))) {
			_, _, _ = symLineFromInline.Call(p.session, at, uintptr(context+i), 0, uintptr(unsafe.Pointer(&distance)), uintptr(unsafe.Pointer(line)))
			frames = append(frames, s.frame(line))
		}
	}
	return frames
}

// lineAt is empty if the PDB has none. Its file's name lasts until the next call.
func (p *pdb) lineAt(address uint64) *lineInfo {
	var distance uint32
	line := newLineInfo()
	_, _, _ = symLineFromAddr.Call(p.session, uintptr(address), uintptr(unsafe.Pointer(&distance)), uintptr(unsafe.Pointer(line)))
	return line
}

func (l *lineInfo) path() string { return windows.UTF16PtrToString(l.file) }

func (s *symbolInfo) frame(line *lineInfo) Frame {
	name := windows.UTF16ToString(s.name[:])
	return Frame{Function: readablePDB(name), Symbol: name, File: line.path(), Line: int(line.number)}
}

// undecorate returns the name in one of MSVC's symbols or, failing that, the symbol.
func undecorate(symbol string) string {
	dbghelpLock.Lock()
	defer dbghelpLock.Unlock()
	const nameOnly = 0x1000
	name := &newSymbolInfo().name
	decorated, err := windows.UTF16PtrFromString(symbol)
	if err != nil || undecorateName.Find() != nil ||
		!succeeded(undecorateName.Call(uintptr(unsafe.Pointer(decorated)), uintptr(unsafe.Pointer(name)), uintptr(len(name)), nameOnly)) {
		return symbol
	}
	return windows.UTF16ToString(name[:])
}
