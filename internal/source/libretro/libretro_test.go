//go:build (linux || darwin) && (amd64 || arm64)

package libretro

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
)

// tiny is a copy of the test core, with globals of its own.
type tiny struct {
	game.Game
	lib  *dl.Library
	pass game.Pass
}

// startTiny builds the core with a -D flag, and loads a file that holds
// content, or none if that is "".
func startTiny(t *testing.T, define, content string, settings ...string) (*tiny, error) {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil {
		t.Skip("building the test core needs a C compiler, cc")
	}
	path := filepath.Join(t.TempDir(), "tiny_libretro.so")
	if out, err := exec.Command("cc", "-shared", "-fPIC", "-D"+define, "-o", path, "testdata/core.c").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	runtime.LockOSThread() // as a game's process does
	t.Cleanup(runtime.UnlockOSThread)
	lib, err := dl.Open(path)
	if err != nil || !Recognise(lib) {
		t.Fatalf("not a core: %v", err)
	}
	w, err := Workload(lib, path)
	if err != nil {
		return nil, err
	}
	var pairs []game.Setting
	for _, s := range settings {
		name, value, _ := strings.Cut(s, "=")
		pairs = append(pairs, game.Setting{Name: name, Value: value})
	}
	setup, err := w.Setup(1, pairs...)
	if err != nil {
		return nil, err
	}
	if content != "" {
		setup.Content = filepath.Join(filepath.Dir(path), "game.tny")
		if err := os.WriteFile(setup.Content, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	g, err := w.New(setup)
	return &tiny{g, lib, game.Pass{InputSize: game.PadSize, Inputs: make([]byte, players*game.PadSize)}}, err
}

func mustStart(t *testing.T, settings ...string) *tiny {
	t.Helper()
	c, err := startTiny(t, "PLAIN", "T", settings...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// step plays a frame in which the second player holds pad.
func (c *tiny) step(frame int, pad game.Pad) {
	input := pad.Bytes()
	c.pass.Number = frame
	copy(c.pass.Inputs[game.PadSize:], input[:])
	c.Step(c.pass.Frame())
}

func (c *tiny) call(name string, args ...uintptr) int {
	return int(int32(dl.Call(c.lib.Symbol(name), args...)))
}

func TestStarting(t *testing.T) {
	for _, c := range []struct{ define, content, setting, want string }{
		{"FULL_PATH=true", "T", "", ""},
		{"NO_CONTENT=true", "", "", ""},
		{"PLAIN", "T", "tiny_fault=boots", ""},
		{"QUIRKS=87", "T", "tiny_fault=boots", ""},
		{"QUIRKS=0x1002c", "T", "", "rejected"}, // 44 with the experimental bit asks for a shared OpenGL context
		{"API_VERSION=2", "T", "", "API version 2: want a build for version 1"},
		{"NO_UNSERIALIZE", "T", "", "lacks retro_unserialize"},
		{"PLAIN", "", "", "needs content: name a game's file (.tny, .bin) with --content"},
		{"PLAIN", "A", "", `game.tny (it said`},
		{"PLAIN", "T", "tiny_fault=gpu", "needs OpenGL"},
		{"PLAIN", "T", "tiny_fault=no-size", "cannot be rolled back: retro_serialize_size returned 0"},
		{"PLAIN", "T", "tiny_fault=no-save", "cannot be rolled back: retro_serialize failed"},
		{"PLAIN", "T", "tiny_fault=no-load", "cannot be rolled back: retro_unserialize refused"},
		{"PLAIN", "T", "system=nowhere", "not a folder"},
	} {
		t.Run(c.define+" "+c.setting, func(t *testing.T) {
			if runtime.GOOS == "linux" && c.content == "A" {
				c.want = `game.tny (it said "the cartridge starts with byte 65")`
			}
			_, err := startTiny(t, c.define, c.content, strings.Fields(c.setting)...)
			if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestSavesDependOnlyOnTheInputs(t *testing.T) {
	c := mustStart(t)
	first, asked := c.Save(nil), c.call("tiny_sizes_asked")
	play := func(buttons game.Buttons, dst []byte) []byte {
		if err := c.Load(first); err != nil {
			t.Fatal(err)
		}
		if again := c.Save(nil); !bytes.Equal(again, first) {
			t.Errorf("the first state came back as %x, want %x", again, first)
		}
		for frame := range 20 {
			c.step(frame, game.Pad{Buttons: buttons})
			dst = c.Save(dst[:0])
		}
		return dst
	}
	a := play(game.A, nil)
	if dirty := play(game.A, bytes.Repeat([]byte{0xff}, 200)); !bytes.Equal(a, dirty) || len(a) <= len(first) {
		t.Errorf("saved %x, then %x; the first state was %x", a, dirty, first)
	}
	if bytes.Equal(a, play(game.B, nil)) {
		t.Error("A and B gave one state")
	}
	if n := c.call("tiny_sizes_asked") - asked; n != 3 {
		t.Errorf("asked for the size %d times, want once after each frame 0", n)
	}
}

func TestRAMChecksumIgnoresTheRestOfTheState(t *testing.T) {
	c := mustStart(t, "tiny_fault=noisy", "checksum=ram")
	checksum := game.SpecOf(c.Game).Checksum
	before := checksum()
	if bytes.Equal(c.Save(nil), c.Save(nil)) || checksum() != before {
		t.Error("want saves that differ, and a checksum that does not")
	}
	c.step(0, game.Pad{})
	if checksum() == before {
		t.Error("a frame left the checksum as it was")
	}
}

func TestOnlyResimulatedFramesAreSilent(t *testing.T) {
	for mode, want := range map[string]int{
		"": 2, "resimulation=full": 0, "tiny_fault=saves-output": 0, "tiny_fault=saves-output resimulation=silent": 2,
	} {
		c := mustStart(t, strings.Fields(mode)...)
		before := c.call("tiny_silent_frames")
		for frame, again := range []bool{false, true, true, false, false} {
			c.pass.Resimulating = again
			c.step(frame, game.Pad{})
		}
		if got := c.call("tiny_silent_frames") - before; got != want {
			t.Errorf("%s: %d silent frames, want %d", mode, got, want)
		}
	}
}

func TestWhatTheCoreReadsFromThePad(t *testing.T) {
	c := mustStart(t)
	for _, q := range []struct {
		pad               game.Pad
		device, index, id uintptr
		want              int
	}{
		{game.Pad{Buttons: game.A | game.Z | game.Start}, 1, 0, 256, 1<<8 | 1<<2 | 1<<3},
		{game.Pad{Buttons: game.X | game.Y}, 1, 0, 256, 1 << 1}, // X is turbo
		{game.Pad{Buttons: game.B}, 1, 0, 0, 1},
		{game.Pad{Buttons: game.B}, 1, 0, 8, 0},
		{game.Pad{StickX: -60, StickY: 127}, 1, 0, 256, 1<<6 | 1<<4},
		{game.Pad{Buttons: game.Right, StickX: -127, StickY: 20}, 1, 0, 256, 1 << 7},
		{game.Pad{StickY: 127}, 5, 0, 1, -32767},
		{game.Pad{CStickX: -128}, 5, 1, 0, -32767},
		{game.Pad{Trigger: 255}, 5, 2, 13, 32767},
	} {
		c.step(1, q.pad)
		if got := c.call("tiny_input", 1, q.device, q.index, q.id); got != q.want {
			t.Errorf("%+v: got %d", q, got)
		}
	}
	// The assembly and the Go must agree, out of range too.
	c.step(1, game.Pad{Buttons: game.A | game.B | game.L, StickX: 70, StickY: -9, CStickX: 3, CStickY: 4, Trigger: 200})
	for _, port := range []uint32{0, 1, maxPorts, 1 << 31} {
		for _, device := range []uint32{0, 1, 2, 5, 0x101, 0x105} {
			for index := range uint32(5) {
				for id := range uint32(260) {
					var want int16
					if port < maxPorts {
						want = shared.ports[port].read(device, index, id)
					}
					if got := c.call("tiny_input", uintptr(port), uintptr(device), uintptr(index), uintptr(id)); got != int(want) {
						t.Fatalf("port %d, device %d, index %d, id %d: got %d, want %d", port, device, index, id, got, want)
					}
				}
			}
		}
	}
}

func TestAPassAllocatesNothing(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("calls and callbacks allocate on this system")
	}
	c := mustStart(t)
	frame, state := c.pass.Frame(), make([]byte, 0, 200)
	if n := testing.AllocsPerRun(50, func() {
		c.Step(frame)
		if err := c.Load(c.Save(state)); err != nil {
			t.Fatal(err)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestACoreThatRunsOnAFiber(t *testing.T) {
	play := func(define string) []byte {
		c, err := startTiny(t, define, "T")
		if err != nil {
			t.Fatal(err)
		}
		for frame := range 200 {
			if c.step(frame, game.Pad{Buttons: game.A}); frame%50 == 0 {
				runtime.GC()
			}
		}
		return c.Save(nil)
	}
	if want, got := play("PLAIN"), play("ON_FIBER"); !bytes.Equal(got, want) {
		t.Errorf("it ends in %x, and in %x without the fiber", got, want)
	}
}

func TestRateIsTheLastBeforeFrame0(t *testing.T) {
	for settings, want := range map[string]float64{"": 50.007, "tiny_fault=no-rate": 0, "tiny_fault=new-rate intro=30": 75} {
		mustStart(t, strings.Fields(settings)...)
		if got, isCore := Rate(); got != want || !isCore {
			t.Errorf("%q: got %g Hz, want %g", settings, got, want)
		}
	}
}

func TestIntro(t *testing.T) {
	got, err := parseIntro("2, Start,1")
	want := slices.Concat(make([]game.Buttons, 2), slices.Repeat([]game.Buttons{game.Start}, 5), make([]game.Buttons, 6))
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %x, %v", got, err)
	}
	for _, bad := range []string{"jump", "-1", "3601", "3600,a", "18446744073709551615"} {
		if _, err := parseIntro(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
	if bytes.Equal(mustStart(t, "intro=a").Save(nil), mustStart(t, "intro=10").Save(nil)) {
		t.Error("the intro's tap did not reach the core")
	}
}

func TestLocate(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("LIBRETRO_DIRECTORY", dir)
	extension, _ := installed()
	want := filepath.Join(dir, "tiny_libretro"+extension)
	if err := os.WriteFile(want, nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{
		"tiny_libretro" + extension: want, "tiny_libretro": want, "./tiny_libretro" + extension: "", "other_libretro": "",
	} {
		if got, found := Locate(name); got != want || found != (want != "") {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
