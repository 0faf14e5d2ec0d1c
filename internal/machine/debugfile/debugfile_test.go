package debugfile

import (
	"debug/elf"
	"os/exec"
	"runtime"
	"testing"
)

func TestADebugFileIsFoundByBuildID(t *testing.T) {
	if _, err := exec.LookPath("cc"); err != nil || runtime.GOOS != "linux" {
		t.Skip("this test needs cc on Linux")
	}
	t.Chdir(t.TempDir())
	usual := root
	root = "debug"
	t.Cleanup(func() { root = usual })
	const build = `mkdir -p debug/.build-id/ab && echo 'int score;' >game.c &&
		cc -g -shared -Wl,--build-id=0xabcdef01 -o debug/.build-id/ab/cdef01.debug game.c &&
		cp debug/.build-id/ab/cdef01.debug debug/.build-id/ab/cdef02.debug &&
		cc -s -shared -Wl,--build-id=0xabcdef01 -o same.so game.c &&
		cc -s -shared -Wl,--build-id=0xabcdef02 -o other.so game.c`
	if output, err := exec.CommandContext(t.Context(), "sh", "-c", build).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for library, want := range map[string]bool{"same.so": true, "other.so": false} {
		e, err := elf.Open(library)
		if err != nil {
			t.Fatal(err)
		}
		defer e.Close()
		debug := OpenELF(library, e)
		if debug != nil {
			defer debug.Close()
		}
		if found := debug != nil && debug.Section(".debug_info") != nil; found != want {
			t.Errorf("%s has a debug file: %t", library, found)
		}
	}
}
