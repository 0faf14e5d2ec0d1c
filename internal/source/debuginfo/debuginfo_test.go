package debuginfo

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func run(t *testing.T, command ...string) {
	t.Helper()
	if _, err := exec.LookPath(command[0]); err != nil || runtime.GOOS != "linux" {
		t.Skipf("needs %s on Linux", command[0])
	}
	if out, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
}

func compile(t *testing.T, command string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "libworld.so")
	run(t, append(strings.Fields(command), "-o", path)...)
	return path
}

func open(t *testing.T, path string) *File {
	t.Helper()
	f, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(f.Close)
	return f
}

func own(f *File) (list []string) {
	for _, v := range f.Variables() {
		if !v.Foreign() && (v.File != "" || len(f.index().nodes) == 0) {
			list = append(list, fmt.Sprintf("%s %s:%d %d", v.Name, filepath.Base(v.File), v.Line, v.Size))
		}
	}
	slices.Sort(list)
	return list
}

func describe(f Field) string {
	return fmt.Sprintf("%s %d+%d %s", f.Path, f.Offset, f.Size, [...]string{"value", "pointer", "padding"}[f.Kind])
}

func checkBytes(t *testing.T, f *File, name string, size int, want map[int]string) *Type {
	t.Helper()
	layout, err := f.Type(name, size)
	if err != nil {
		t.Fatal(err)
	}
	for offset, field := range want {
		if got := describe(layout.At(offset)); got != field {
			t.Errorf("byte %d of %s is %q, want %q", offset, name, got, field)
		}
	}
	return layout
}

func checkList(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

const (
	cLibrary  = " -shared -fPIC testdata/world.c"
	worldSize = 8 + 100*32 + 4000*5000 + 8
)

func TestC(t *testing.T) {
	for _, compiler := range []string{"gcc -g -O2", "gcc -gdwarf-2 -gz", "gcc -g -O2 -flto", "clang -g -O2", "x86_64-w64-mingw32-gcc -g -mno-ms-bitfields"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			f := open(t, compile(t, compiler+cLibrary))
			want := []string{"scratch world.c:25 4", "seed world.c:23 8", "step::calls world.c:28 4", "world world.c:22 20003216"}
			if strings.Contains(compiler, "mingw") { // whose thread-local variables are on the heap
				want = want[1:]
			}
			checkList(t, own(f), want...)
			if _, exported := f.Exported("step"); !exported || !slices.Contains(f.Imports(), "rand") {
				t.Errorf("step is exported: %v; the imports are %q", exported, f.Imports())
			}
			const unit3 = 8 + 3*32
			world := checkBytes(t, f, "World", worldSize, map[int]string{
				5: " 4+4 padding", unit3 + 2: "units[3] 105+3 padding", unit3 + 9: "units[3].pos.y 112+4 value",
				unit3 + 13: "units[3].team|rank 116+2 value", unit3 + 14: "units[3] 118+2 padding", unit3 + 16: "units[3].target 120+8 pointer",
				unit3 + 31: "units[3].whole 132+4 value", 3208 + 5001: "grid[1][1] 8209+1 value",
				worldSize - 8: "either 20003208+1 value", worldSize - 1: "either 20003209+7 pointer",
			})
			var fields []string
			for _, field := range world.Fields(3) {
				fields = append(fields, describe(field))
			}
			checkList(t, fields, "frame 0+4 value", " 4+4 padding", "units 8+3200 value", "grid 3208+20000000 value", "either 20003208+8 value")
			checkList(t, []string{
				world.At(0).Type.Format([]byte{0xfe, 0xff, 0xff, 0xff}), world.At(8).Type.Format([]byte{1}), world.At(12).Type.Format([]byte{0, 0, 0xc0, 0x3f}),
				world.At(32).Type.Format([]byte{0xfe, 0xff, 0xff, 0xff}), world.At(24).Type.Format([]byte{0, 1, 0, 0, 0, 0, 0, 0}), world.At(20).Type.Format([]byte{1, 2}),
			}, "-2", "true", "1.5", "ANGRY", "0x100", "0102")
			if guessed := f.Guess(worldSize); guessed == nil || guessed.Name != "World" || f.Guess(worldSize+4) != nil {
				t.Errorf("guessed %+v", guessed)
			}
		})
	}
}

func TestCPlusPlus(t *testing.T) {
	for _, compiler := range []string{"g++ -g -O2", "clang++ -gdwarf-4 -fstandalone-debug"} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			f := open(t, compile(t, compiler+" -shared -fPIC testdata/world.cpp"))
			got := own(f)
			for i := range got { // compilers differ in which line they give a static member
				got[i] = strings.Replace(got[i], "cpp:9 ", "cpp:16 ", 1)
			}
			checkList(t, got, "game::Brain::think::thoughts world.cpp:24 4", "game::Entity::count world.cpp:16 4", "game::flagship world.cpp:18 32", "menu::preview world.cpp:32 24")
			ship := checkBytes(t, f, "Ship", 32, map[int]string{
				8: "id 8+4 value", 12: "hull 12+1 value", 13: " 13+1 padding", 18: "guns[2] 18+2 value", 24: "owner 24+8 pointer",
			})
			if ship.At(0).Kind != Pointer {
				t.Errorf("the table of virtual functions is %s", describe(ship.At(0)))
			}
			checkBytes(t, f, "menu::Ship", 24, map[int]string{3: "name[3] 3+1 value"})
		})
	}
}

func TestRust(t *testing.T) {
	t.Parallel()
	f := open(t, compile(t, "rustc -g --crate-type cdylib testdata/world.rs"))
	checkList(t, own(f), "world::WORLD world.rs:11 32", "world::step::CALLS world.rs:15 4")
	checkBytes(t, f, "World", 32, map[int]string{1: " 1+3 padding", 8: "pos.1 8+4 value", 17: "pet 16+8 pointer", 28: "score 24+8 value"})
}

func TestWhatIsLeftOfAStrippedLibrary(t *testing.T) {
	t.Parallel()
	path := compile(t, "gcc -g"+cLibrary)
	whole := own(open(t, path))
	run(t, "objcopy", "--only-keep-debug", path, path+".debug")
	run(t, "objcopy", "--strip-debug", path)
	checkList(t, own(open(t, path)), "calls .:0 4", "scratch .:0 4", "seed .:0 8", "world .:0 20003216")
	run(t, "objcopy", "--strip-all", "--add-gnu-debuglink", path+".debug", path)
	checkList(t, own(open(t, path)), whole...)

	if err := os.WriteFile(path+".debug", []byte("of another build"), 0o600); err != nil {
		t.Fatal(err)
	}
	f := open(t, path)
	checkList(t, own(f), "world .:0 20003216")
	if _, err := f.Type("World", worldSize); err == nil || !strings.Contains(err.Error(), "build it with -g") || f.Guess(worldSize) != nil {
		t.Errorf("got %v", err)
	}
}

func TestATypeThatDoesNotFit(t *testing.T) {
	t.Parallel()
	f := open(t, compile(t, "gcc -g"+cLibrary))
	for _, c := range []struct {
		name string
		size int
		want string
	}{
		{"Wrold", 1, `libworld.so has no type Wrold: did you mean "World"?`},
		{"Vec", 36, "Vec has 8 bytes, and the snapshot 36: name the type that it is a plain copy of"},
		{"Vec", 32, "Vec has 8 bytes, and the snapshot 32: for an array of them, write Vec[] (Unit has 32 bytes)"},
	} {
		if _, err := f.Type(c.name, c.size); err == nil || err.Error() != c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
	checkBytes(t, f, "struct Unit[]", 64, map[int]string{36: "[1].pos.x 36+4 value"})
	checkBytes(t, f, "world", worldSize, map[int]string{0: "frame 0+4 value"})
}

func TestADamagedFileIsReadAsFarAsItGoes(t *testing.T) {
	t.Parallel()
	path := compile(t, "gcc -g"+cLibrary)
	intact, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		damaged := slices.Clone(intact)
		for range 30 {
			damaged[len(damaged)/2+random.IntN(len(damaged)/2)] = byte(random.Uint32())
		}
		if err := os.WriteFile(path, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		f, err := Open(path)
		if err != nil {
			continue
		}
		for _, v := range f.Variables() {
			offset := random.IntN(v.Size)
			if field := v.Layout().At(offset); offset < field.Offset || offset >= field.Offset+field.Size {
				t.Fatalf("byte %d of %s is in %s", offset, v.Name, describe(field))
			}
		}
		f.Guess(32)
		f.Close()
	}
}
