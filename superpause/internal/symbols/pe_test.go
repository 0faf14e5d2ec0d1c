package symbols

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

const mingw = "x86_64-w64-mingw32-"

// buildDLL compiles a source file in a new folder.
func buildDLL(t *testing.T, name, source string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile(name, []byte(source), 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, mingw+"gcc -O2 -g -shared -nostdlib -Wl,--entry=0 -o game.dll "+name)
}

func openDLL(t *testing.T) *File {
	t.Helper()
	f, err := Open("game.dll")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	return f
}

func exportOf(t *testing.T, f *File, name string) uint64 {
	t.Helper()
	offset, ok := f.Exported(name)
	if !ok {
		t.Fatalf("%s is not exported", name)
	}
	return offset
}

func TestNamesInADLLFollowWhatIsLeftOfTheDebugInformation(t *testing.T) {
	buildDLL(t, "game.c", program)
	const outer, full = 0x1000, "inner game.c:1, outer game.c:2" // the first function is at the start of .text
	for _, step := range []struct{ command, want string }{
		{"objcopy --only-keep-debug game.dll game.debug", full},
		{"strip -g game.dll", "outer .:0"},
		{"strip game.dll", "game.dll+0x1000 .:0"},
		{"objcopy --add-gnu-debuglink=game.debug game.dll", full},
		{"gcc -O0 -g -shared -o game.debug game.c", "game.dll+0x1000 .:0"}, // of another build
	} {
		run(t, mingw+step.command)
		f := openDLL(t)
		if got := places(f.Lookup(outer + 1)); got != step.want {
			t.Errorf("after %s: got %q, want %q", step.command, got, step.want)
		}
		if got := f.Function(exportOf(t, f, "exported") + 1).Function; got != "exported" {
			t.Errorf("after %s: the export is called %q", step.command, got)
		}
	}
}

// frames has an exported label wherever a test looks. cold is a piece of split, as MSVC makes them.
const frames = `
.macro at name
.globl \name
\name:
.endm
.text
.seh_proc fixed
at fixed
	push %rbp; .seh_pushreg %rbp
at pushed
	push %r12; .seh_pushreg %r12
	sub $4096, %rsp; .seh_stackalloc 4096
	movaps %xmm6, 32(%rsp); .seh_savexmm %xmm6, 32
	.seh_endprologue
at body
	call *0x5d(%rax)
at called
	ret
	add $4096, %rsp
at freed
	pop %r12
	pop %rbp
at leaving
	ret
.seh_endproc

.seh_proc dynamic
at dynamic
	push %rbp; .seh_pushreg %rbp
	sub $64, %rsp; .seh_stackalloc 64
	lea 32(%rsp), %rbp; .seh_setframe %rbp, 32
	sub $16, %rsp; .seh_stackalloc 16
	.seh_endprologue
at framed
	nop
.seh_endproc

at split
	sub $40, %rsp
at cold
	mov %rbp, 48(%rsp)
at homed
	nop
splitEnd:
	.p2align 4, 0xcc
at leaf
	.fill 20, 1, 0x90
	.p2align 4, 0xcc
at next_leaf
	ret
	.p2align 4, 0xcc
at thunk
	.byte 0xe9; .long leaf - . - 4
	.byte 0xe9; .long next_leaf - . - 4

.section .xdata
.p2align 2
splitInfo: .byte 1, 4, 1, 0,  4, 0x42, 0, 0
coldInfo:  .byte 0x21, 5, 2, 0,  5, 0x54, 6, 0
	.rva split, cold, splitInfo
.section .pdata
	.rva split, cold, splitInfo
	.rva cold, splitEnd, coldInfo
`

func TestUnwindRulesOfADLL(t *testing.T) {
	buildDLL(t, "game.s", frames)
	f := openDLL(t)
	whole := Rule{Base: StackPointer, Offset: 4096 + 24, Saves: true, Saved: -16}
	for label, want := range map[string]Rule{
		"fixed":   {Base: StackPointer, Offset: 8},
		"pushed":  {Base: StackPointer, Offset: 16, Saves: true, Saved: -16},
		"body":    whole,
		"freed":   {Base: StackPointer, Offset: 24, Saves: true, Saved: -16},
		"leaving": {Base: StackPointer, Offset: 8},
		"framed":  {Base: FramePointer, Offset: 32 + 16, Saves: true, Saved: -16},
		"cold":    {Base: StackPointer, Offset: 48},
		"homed":   {Base: StackPointer, Offset: 48, Saves: true, Saved: 0},
		"leaf":    {Base: StackPointer, Offset: 8},
	} {
		got := f.Unwind(exportOf(t, f, label), true)
		if got.Depth = 0; got != want {
			t.Errorf("at %s: got %+v, want %+v", label, got, want)
		}
	}
	// The call's last byte and the next look like an epilogue.
	got := f.Unwind(exportOf(t, f, "called")-1, false)
	if got.Depth = 0; got != whole {
		t.Errorf("in a call: got %+v, want %+v", got, whole)
	}
}

func TestFunctionsOfADLLAreFoundWithoutSymbols(t *testing.T) {
	buildDLL(t, "game.s", frames)
	f := openDLL(t)
	leaf := exportOf(t, f, "leaf")
	for _, c := range []struct{ offset, depth, size uint64 }{
		{exportOf(t, f, "homed"), 9, 10},
		{leaf + 18, 18, 32},
		{leaf + 32, 0, 16},
	} {
		if depth, size := f.Extent(c.offset); depth != c.depth || size != c.size {
			t.Errorf("%#x is %d into %d bytes, want %d into %d", c.offset, depth, size, c.depth, c.size)
		}
	}
	if got := exportOf(t, f, "thunk"); got != leaf {
		t.Errorf("the incremental linker's jump leads to %#x, want %#x", got, leaf)
	}
}

func TestADamagedDLLIsReadWithoutAPanic(t *testing.T) {
	buildDLL(t, "game.s", frames)
	run(t, mingw+"strip game.dll")
	whole, err := os.ReadFile("game.dll")
	if err != nil {
		t.Fatal(err)
	}
	opened := 0
	for i := range whole {
		damaged := bytes.Clone(whole)
		damaged[i] ^= 0xa5
		if f, err := Read("game.dll", bytes.NewReader(damaged)); err == nil {
			opened++
			for offset := uint64(0x1000); offset < 0x1090; offset += 7 {
				f.Unwind(offset, true)
				f.Lookup(offset)
			}
		}
	}
	if opened < len(whole)/2 {
		t.Errorf("only %d of %d could be opened", opened, len(whole))
	}
}

func TestNamesFromAPDBAreReadable(t *testing.T) {
	for name, want := range map[string]string{
		"core::Sprites<std::pair<int,int> >::reorder":               "core::Sprites::reorder",
		"`anonymous namespace'::cook":                               "(anonymous namespace)::cook",
		"`World::step'::`2'::<lambda_1>::operator()":                "World::step::{lambda}::operator()",
		"World::step::__l5::<lambda_a0b1>::operator()":              "World::step::{lambda}::operator()",
		"`anonymous namespace'::cook::<lambda_0>::operator()<int>":  "(anonymous namespace)::cook::{lambda}::operator()",
		"Grid<float>::operator<<":                                   "Grid::operator<<",
		"Handle<Body>::operator->":                                  "Handle::operator->",
		"game::world::step::closure$0<alloc::vec::Vec<u8,Global> >": "game::world::step::{lambda}",
	} {
		if got := readablePDB(name); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
}

func TestTheRuntimesOfWindowsAreKnown(t *testing.T) {
	for library, want := range map[string]bool{
		"C:/WINDOWS/SYSTEM32/ntdll.dll": true, "D:/game/VCRUNTIME140.dll": true, "D:/game/libstdc++-6.dll": true,
		"D:/game/windows/game.dll": false, "D:/msvcr/game.dll": false,
	} {
		if IsSystem(library) != want {
			t.Errorf("%s: want IsSystem to be %t", library, want)
		}
	}
	for file, want := range map[string]bool{
		`C:\Program Files\Microsoft Visual Studio\2022\Community\VC\Tools\MSVC\14.38\include\algorithm`: true,
		`C:\msys64\ucrt64\include\math.h`: true, `C:\game\include\world.h`: false, `\\server\game\world.c`: false,
	} {
		f := Frame{Function: "f", File: withSlashes(file)}
		if f.Standard() != want || !IsAbs(f.File) || strings.Contains(f.File, `\`) {
			t.Errorf("%s: want an absolute path with slashes, and Standard to be %t", f.File, want)
		}
	}
}

func TestAFolderOfWindowsHasOneSpelling(t *testing.T) {
	oneSpelling("C:/Duel/Src/main.cpp")
	if got := oneSpelling("c:/duel/src/Grid.h"); got != "C:/Duel/Src/Grid.h" {
		t.Errorf("got %s", got)
	}
}

func TestAnInlinedLambdaIsNamedAfterWhereItIsWritten(t *testing.T) {
	frames := []Frame{
		{Function: "operator()", File: "ai.cpp", Line: 42},
		{Function: "for_each", File: "algorithm", Line: 41},
		{Function: "each", File: "ai.cpp", Line: 7},
		{Function: "update_ai", File: "ai.cpp", Line: 40},
		{Function: "step", File: "ai.cpp", Line: 90},
	}
	if qualifyLambdas(frames); frames[0].Function != "update_ai::{lambda}::operator()" {
		t.Errorf("got %s", frames[0].Function)
	}
}
