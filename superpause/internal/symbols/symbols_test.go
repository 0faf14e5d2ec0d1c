package symbols

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// Line 1 is inlined into line 2, in a private function after an exported one.
const program = `static inline __attribute__((always_inline)) int inner(volatile int *p) { return *p * *p * 12345; }
static __attribute__((noinline)) int outer(volatile int *p) { return inner(p); }
int (*exported(void))(volatile int *) { return outer; }
`

// build compiles program in a new folder, and returns where outer is.
func build(t *testing.T) (library string, outer elf.Symbol) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("game.c", []byte(program), 0o666); err != nil {
		t.Fatal(err)
	}
	run(t, "cc -O2 -g -shared -fPIC -Wl,--build-id -o game.so game.c")
	e, err := elf.Open("game.so")
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	all, _ := e.Symbols()
	outer = all[slices.IndexFunc(all, func(s elf.Symbol) bool { return s.Name == "outer" })]
	return "game.so", outer
}

func run(t *testing.T, line string) {
	t.Helper()
	words := strings.Fields(line)
	if _, err := exec.LookPath(words[0]); err != nil || runtime.GOOS != "linux" {
		t.Skipf("needs Linux and %s", words[0])
	}
	if out, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", line, err, out)
	}
}

// describe looks up the second byte of a function.
func describe(t *testing.T, library string, function elf.Symbol) string {
	t.Helper()
	f, err := Open(library)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	text := f.image.(*elfImage).elf.Sections[function.Section]
	return places(f.Lookup(function.Value + 1 - text.Addr + text.Offset))
}

func places(frames []Frame) string {
	var places []string
	for _, frame := range frames {
		places = append(places, fmt.Sprintf("%s %s:%d", frame.Function, filepath.Base(frame.File), frame.Line))
	}
	return strings.Join(places, ", ")
}

func TestNamesFollowWhatIsLeftOfTheDebugInformation(t *testing.T) {
	library, outer := build(t)
	const full = "inner game.c:1, outer game.c:2"
	offset := fmt.Sprintf("game.so+%#x .:0", outer.Value)
	for _, step := range []struct{ command, want string }{
		{"objcopy --only-keep-debug game.so game.debug", full},
		{"strip -g game.so", "outer .:0"},
		{"strip game.so", offset},
		{"objcopy --add-gnu-debuglink=game.debug game.so", full},
		{"objcopy -R .note.gnu.build-id game.so", full},
		{"cc -O0 -g -shared -fPIC -o game.debug game.c", offset}, // of another build
	} {
		run(t, step.command)
		if got := describe(t, library, outer); got != step.want {
			t.Errorf("after %s: got %q, want %q", step.command, got, step.want)
		}
	}
}

func TestSymbolsAreReadableAndStandardOnesAreKnown(t *testing.T) {
	for _, c := range []struct {
		symbol, want string
		standard     bool
	}{
		{"collide.constprop.0.cold", "collide", false},
		{"_ZN4core5World4stepEi", "core::World::step", false},
		{"_ZNSt6vectorIiSaIiEE9push_backERKi", "std::vector::push_back", true},
		{"_ZN4game5world4step17h0123456789abcdefE.llvm.42", "game::world::step", false},
		{"_ZN4core5slice4sort17h0123456789abcdefE", "core::slice::sort", true},
		{"_ZN49_$LT$game..Unit$u20$as$u20$core..clone..Clone$GT$5clone17h0123456789abcdefE", "<game::Unit as core::clone::Clone>::clone", false},
		{"_RNvNtCs1234_4game5world4step", "game::world::step", false},
	} {
		f := Frame{Function: Readable(c.symbol), Symbol: c.symbol}
		if f.Function != c.want || f.Standard() != c.standard {
			t.Errorf("%s is %q, standard %t; want %q, %t", c.symbol, f.Function, f.Standard(), c.want, c.standard)
		}
	}
	if !IsSystem("/lib/libm.so.6") || IsSystem("/games/libmatch.so") {
		t.Error("want libm to be the system's, and libmatch not")
	}
}

const functionStart = 0x1000

// ehFrame returns a section that gives one function these instructions.
func ehFrame(instructions ...byte) []byte {
	le := binary.LittleEndian
	// Version 1, code in bytes and data in words. On entry, the return address is on top of the stack.
	common := []byte{0, 0, 0, 0, 1, 0, 1, 0x78, rip, 0x0c, rsp, 8, 0x80 | rip, 1}
	section := append(le.AppendUint32(nil, uint32(len(common))), common...)
	function := le.AppendUint32(nil, uint32(len(section)+4))
	function = le.AppendUint64(le.AppendUint64(function, functionStart), 32)
	function = append(function, instructions...)
	return append(le.AppendUint32(section, uint32(len(function))), function...)
}

func ruleIn(section []byte, depth uint64) Rule {
	entry, ok := find(parseCallFrames(section, binary.LittleEndian, 0x2000), functionStart+depth)
	if !ok {
		return Rule{}
	}
	return entry.ruleAt(functionStart + depth)
}

func TestTheFirstFunctionOfAThreadHasNoCaller(t *testing.T) {
	if got := ruleIn(ehFrame(0x07, rip), 1); got.Base != Outermost {
		t.Errorf("got %+v", got)
	}
}

func TestDamagedUnwindRulesAreUnknown(t *testing.T) {
	for name, section := range map[string][]byte{
		"a state restored and never remembered": ehFrame(0x0b),
		"an unknown instruction":                ehFrame(0x30),
		"an operand cut short":                  ehFrame(0x0e, 0x80),
		"a common entry cut short":              {7, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0x80},
	} {
		if got := ruleIn(section, 1); got != (Rule{}) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestUnwindRulesFollowAPrologue(t *testing.T) {
	// push %rbp; mov %rsp,%rbp; and at 20 an early return.
	section := ehFrame(0x41, 0x0e, 16, 0x80|rbp, 2, 0x43, 0x0d, rbp, 0x50, 0x0a, 0x0c, rsp, 8, 0x41, 0x0b)
	for depth, want := range map[uint64]Rule{
		0:  {Base: StackPointer, Offset: 8},
		3:  {Base: StackPointer, Offset: 16, Saves: true, Saved: -16},
		4:  {Base: FramePointer, Offset: 16, Saves: true, Saved: -16},
		20: {Base: StackPointer, Offset: 8, Saves: true, Saved: -16},
		21: {Base: FramePointer, Offset: 16, Saves: true, Saved: -16},
	} {
		want.Depth = depth
		if got := ruleIn(section, depth); got != want {
			t.Errorf("at byte %d: got %+v, want %+v", depth, got, want)
		}
	}
}
