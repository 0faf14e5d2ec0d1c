package memory

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// compile builds C source, and returns the path of the output.
func compile(t *testing.T, source string, flags ...string) string {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil || runtime.GOOS != "linux" {
		t.Skip("this test needs cc on Linux")
	}
	path := filepath.Join(t.TempDir(), "libgame.so")
	command := exec.Command("cc", append(flags, "-I../../../include", "-xc", "-", "-o", path)...)
	command.Stdin = strings.NewReader(source)
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return path
}

func TestHeaderMatchesGo(t *testing.T) {
	source := "#define RBBENCH_IMPLEMENTATION\n#include \"rbbench.h\"\n"
	assert := func(expression string, want uintptr) {
		source += fmt.Sprintf("_Static_assert(%[1]s == %[2]d, \"%[1]s\");\n", expression, want)
	}
	for _, mirror := range []reflect.Type{reflect.TypeFor[cArena](), reflect.TypeFor[cReplacement](), reflect.TypeFor[cHeap]()} {
		for field := range mirror.Fields() {
			name := regexp.MustCompile("[A-Z]").ReplaceAllString(field.Name, "_$0")
			assert(strings.ToLower(fmt.Sprintf("offsetof(rbbench_%s, %s)", mirror.Name()[1:], name)), field.Offset)
		}
	}
	assert("RBBENCH_REGION_BYTES", regionBytes)
	assert("RBBENCH_HEAP_BYTES", heapBytes)
	assert("(sizeof(rbbench_heap) + RBBENCH_BLOCK_HEAD) % RBBENCH_ALIGNMENT", 0)
	compile(t, source, "-fsyntax-only")
}

func TestRangesHoldTheVariablesAndNoneOfTheLoaders(t *testing.T) {
	const source = `#include "rbbench.h"
		int puts(const char *);
		int set = 1, unset; RBBENCH_UNSAVED int unsaved; int *const fixed = &set;
		void print(void) { puts(""); }`
	for _, link := range []string{"-Wl,-z,now,-z,relro", "-Wl,-z,lazy,-z,norelro"} {
		path := compile(t, source, "-shared", "-fPIC", link)
		ranges, err := Ranges(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := elf.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		symbols, _ := file.Symbols()
		want := map[string]bool{"set": true, "unset": true, "unsaved": false, "fixed": false, "_GLOBAL_OFFSET_TABLE_": false, "_DYNAMIC": false}
		for _, s := range symbols {
			saved := slices.ContainsFunc(ranges, func(r Range) bool { return s.Value-r.Address < r.Size })
			if wanted, named := want[s.Name]; named && saved != wanted {
				t.Errorf("%s: %s is saved: %t", link, s.Name, saved)
			}
			delete(want, s.Name)
		}
		if len(want) > 0 {
			t.Errorf("%s: no symbols for %v", link, want)
		}
	}
	if _, err := Ranges(os.DevNull); err == nil {
		t.Error("an empty file has ranges")
	}
}

func TestATokenNamesTheSamePlaceInAnotherProcess(t *testing.T) {
	var here, there addresses
	here.add([]span{{0x9000, 0x9100}, {0x1000, 0x2000}})
	there.add([]span{{0x3000, 0x3100}, {0x5000, 0x6000}})
	for address, want := range map[uintptr]uintptr{0x9000: 0x3000, 0x9100: 0x3100, 0x1234: 0x5234, 0xfff: 0, 0x2001: 0, 0x9101: 0} {
		token, found := here.token(address)
		if got, known := there.address(token); got != want || found != (want != 0) || known != found {
			t.Errorf("%#x became %#x, want %#x", address, got, want)
		}
	}
	for _, word := range []uint64{lostToken, tokenTag | 0x101, tokenTag | 2<<32, 1<<64 - 1} {
		if _, known := there.address(word); known {
			t.Errorf("%#x is taken for a token", word)
		}
	}
}

func TestWhatOnlyUnsavedLibrariesNeedIsUnsaved(t *testing.T) {
	var all []linked
	for _, line := range []string{
		"libgame.so libSDL2-2.0.so.0 libartisan.so libc-game.so libtbb.so.12 libstdc++.so.6",
		"libSDL2-2.0.so.0 libX11.so.6 libz.so.1", "libartisan.so /opt/libz.so.1", "libc-game.so", "libtbb.so.12 libhwloc.so.15",
		"libstdc++.so.6", "libX11.so.6 libxcb.so.1", "libz.so.1", "libhwloc.so.15", "libxcb.so.1", "plugin.so liblua.so", "liblua.so",
	} {
		names := strings.Fields(line)
		all = append(all, linked{library{path: names[0]}, names[:1], names[1:]})
	}
	saved, err := savedLibraries(all, "libSDL2, libSDL2-2")
	var got []string
	for _, l := range saved {
		got = append(got, l.path)
	}
	if want := "libgame.so libartisan.so libc-game.so libz.so.1 plugin.so liblua.so"; err != nil || strings.Join(got, " ") != want {
		t.Errorf("got %q and %v, want %s", got, err, want)
	}
}

func TestALibraryWhoseAddressesPassForNumbersIsNoticed(t *testing.T) {
	for _, c := range []struct {
		start, end uint64
		want       bool
	}{
		{0x7f0d_9c7c_c000, 0x7f0d_9c9a_df50, false},
		{0x7fc6_0001_8740, 0x7fc6_0001_8740, true},  // the main thread, just above 4 GiB
		{0x7fc5_ffe0_0000, 0x7fc5_ffff_0000, true},  // ends just below
		{0x7fc5_ffe0_0000, 0x7fc6_0020_0000, true},  // lies across
		{0x6b3c_0000_0010, 0x6b3c_0000_0020, false}, // a block, which malloc's record vouches for
	} {
		later := uint64(0x6b2d << 32)
		m := &Memory{space: &space{later: span{uintptr(later), uintptr(later + 64<<30)}}}
		m.addresses.add([]span{{uintptr(c.start), uintptr(c.end)}})
		if got := m.AddressesLikeNumbers(); got != c.want {
			t.Errorf("%x to %x: got %v", c.start, c.end, got)
		}
	}
}
