package e2e

import (
	"testing"

	"github.com/rbbench/rbbench/internal/source/libretro"
	"github.com/rbbench/rbbench/result"
)

// wantInertAndProfiled runs a game, and then verifies it without its cure and with it.
func (s *sandbox) wantInertAndProfiled(game string, shapes ...string) *result.Result {
	s.t.Helper()
	printed := s.run("run --budget 1h " + game).wantExit(0).stdout.String()
	res := s.load(defaultOut)
	if d := res.Desync; d == nil || d.Diagnosis != result.InertBytes || len(d.Cure) != 2 || res.Slowest == nil || res.Slowest.Function == "" {
		s.t.Fatalf("desync %+v, slowest tick %+v", d, res.Slowest)
	}
	wantText(s.t, printed, res.Desync.Cure[1])
	wantText(s.t, res.Desync.Evidence, shapes...)

	d := decode[result.Result](s.run("verify --json -o verified " + game).wantExit(1)).Desync
	if d == nil || d.Diagnosis != result.InertBytes {
		s.t.Fatalf("verify found %+v", d)
	}
	s.run("verify -o cured "+game, d.Cure...).wantExit(0)
	return res
}

func TestPaddingAndPointersDoNotStopARun(t *testing.T) {
	s := newSandbox(t)
	s.buildLibrary("cc", "libpadded.so", "testdata/padded.c")
	res := s.wantInertAndProfiled("libpadded.so --ticks 60", "padding", "addresses")
	s.run("pause --tick 50", defaultOut).wantExit(0)
	if res.Slowest.Function != "chase" {
		t.Errorf("the slowest tick is put down to %s", res.Slowest.Function)
	}
}

func TestADesyncBehindPaddingAndPointersFailsAGate(t *testing.T) {
	s := newSandbox(t)
	s.buildLibrary("cc", "libpadded.so", "-DFAULT", "testdata/padded.c")
	d := decode[result.Result](s.run("gate libpadded.so --ticks 60 --budget 1h --json").wantExit(1)).Desync
	if d == nil || d.Diagnosis != result.UnsavedState || d.Frame != 30 {
		t.Errorf("got %+v, want unsaved state at frame 30", d)
	}
}

// Gambatte saves some uninitialised fields, and the time at which it was started.
func TestGambatteReachesAProfile(t *testing.T) {
	if _, found := libretro.Locate("gambatte_libretro.so"); !found {
		t.Skip("needs Debian's libretro-gambatte")
	}
	rom := make([]byte, 32<<10)
	copy(rom[0x100:], []byte{0x00, 0xc3, 0x50, 0x01}) // nop; jp $150
	copy(rom[0x150:], []byte{
		0x3e, 0x10, 0xe0, 0x00, 0xf0, 0x00, // read the buttons
		0x21, 0x00, 0xc0, 0x86, 0x07, 0x77, // mix them into $c000
		0xc3, 0x50, 0x01, // again
	})
	s := newSandbox(t)
	s.write("mix.gb", string(rom))
	s.wantInertAndProfiled("gambatte_libretro.so --content mix.gb --ticks 40", "uninitialised", "time of day")
}
