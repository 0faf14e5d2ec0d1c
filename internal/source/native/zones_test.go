package native

import (
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/zonesink"
	"github.com/rbbench/rbbench/scheduler"
)

// listener is a sink that hands on each zone with its name.
type listener struct {
	names []string
	hear  func(name string, z zonesink.Zone)
}

func (l *listener) ZoneID(name string) int32 {
	if !slices.Contains(l.names, name) {
		l.names = append(l.names, name)
	}
	return int32(slices.Index(l.names, name))
}

func (l *listener) AddZone(z zonesink.Zone) { l.hear(l.names[z.ID], z) }
func (*listener) NeedsThreads() bool        { return true }

func listen(t *testing.T, f *game.Frame, hear func(name string, z zonesink.Zone)) {
	zonesink.Attach(f, &listener{hear: hear})
	t.Cleanup(func() { zonesink.Detach(f) })
}

// The frames of testdata/fibers.c.
const (
	everythingOnAFiber = iota
	overlappingFibers
	fiberChangesThreads
	fiberOutlastsCall
	fiberEndsInLaterCall
	zoneBeginsFarDown
	manyThreads
	sleepingZone
	overflowingLog
)

// fiberGame notes the names of a frame's events, with each zone at its end.
type fiberGame struct {
	game.Game
	pass   game.Pass
	frame  *game.Frame
	events []string
	zones  []zonesink.Zone
}

func startFibers(t *testing.T, path string) *fiberGame {
	g := &fiberGame{Game: create(path)}
	note := func(name string) { g.events = append(g.events, name) }
	g.pass = game.Pass{
		Fencepost:   func(name string, _ uint64) { note(name) },
		Observe:     func(name string, _ float64) { note(name) },
		StartEffect: func(e game.Effect) { note(e.Name) },
		StopEffect:  func(name string, _ uint64) { note(name) },
	}
	g.frame = g.pass.Frame()
	listen(t, g.frame, func(name string, z zonesink.Zone) { note(name); g.zones = append(g.zones, z) })
	return g
}

func (g *fiberGame) play(frame int) {
	g.pass.Number, g.events, g.zones = frame, nil, nil
	g.Step(g.frame)
}

func TestEventsFromFibersAndThreads(t *testing.T) {
	path := library(t, "-pthread", "testdata/fibers.c")
	for name, check := range map[string]func(*testing.T, *fiberGame){
		"order": checkOrder, "threads": checkThreads, "times": checkTimes, "overflow": checkOverflow, "kept frame": checkKeptFrame,
	} {
		t.Run(name, func(t *testing.T) {
			runtime.LockOSThread() // as a game's process does for its step
			defer runtime.UnlockOSThread()
			check(t, startFibers(t, path))
		})
	}
}

func checkOrder(t *testing.T, g *fiberGame) {
	for frame, want := range []string{
		everythingOnAFiber:   "post seen bang hum job",
		overlappingFibers:    "first step second",
		fiberChangesThreads:  "first later step",
		fiberOutlastsCall:    "first",
		fiberEndsInLaterCall: "later step",
		zoneBeginsFarDown:    "far later step",
	} {
		if g.play(frame); strings.Join(g.events, " ") != want {
			t.Errorf("frame %d: got %q, want %s", frame, g.events, want)
		}
	}
}

// checkThreads overfills the first block, so the log grows while all are writing.
func checkThreads(t *testing.T, g *fiberGame) {
	const threads, rounds = 4, 5000
	for range 3 {
		g.play(manyThreads)
		zones := slices.DeleteFunc(g.events, func(name string) bool { return name == "seen" })
		if len(zones) != 2*threads*rounds || len(g.events) != 3*threads*rounds {
			t.Fatalf("%d zones in %d events", len(zones), len(g.events))
		}
		inner := map[string]zonesink.Zone{}
		for i, name := range zones {
			kind, thread, _ := strings.Cut(name, " ")
			in, z := inner[thread], g.zones[i]
			if kind == "inner" {
				inner[thread] = z
			} else if in.Start < z.Start || in.End > z.End || in.Thread != z.Thread {
				t.Fatalf("%s is %+v, which does not hold %+v", name, z, in)
			}
		}
	}
}

func checkTimes(t *testing.T, g *fiberGame) {
	const slept, margin = int64(30 * time.Millisecond), int64(3 * time.Millisecond)
	before := scheduler.Now()
	g.play(sleepingZone)
	if z, after := g.zones[0], scheduler.Now(); z.Start < before-margin || z.End > after+margin || z.End-z.Start < slept-margin {
		t.Errorf("a sleep of %d ns between %d and %d is %+v", slept, before, after, z)
	}
}

func checkOverflow(t *testing.T, g *fiberGame) {
	wantPanic(t, "than fit in memory, or in 1 GiB", func() { g.play(overflowingLog) })
}

func checkKeptFrame(t *testing.T, g *fiberGame) {
	g.play(everythingOnAFiber)
	g.Save(nil)
	wantPanic(t, "do not keep the frame", func() { g.play(everythingOnAFiber) })
}

func wantPanic(t *testing.T, want string, call func()) {
	t.Helper()
	defer func() {
		if got := fmt.Sprint(recover()); !strings.Contains(got, want) {
			t.Errorf("got the panic %q, want %q", got, want)
		}
	}()
	call()
}

// The threads overfill the log's first block.
func TestRustReportsFromThreads(t *testing.T) {
	dir := t.TempDir()
	tool(t, ".", "rustc", "--edition=2024", "--crate-type=lib", "--crate-name=rbbench", rustSDK+"lib.rs", "--out-dir", dir)
	tool(t, ".", "rustc", "--edition=2024", "--crate-type=cdylib", "-L", dir, "--extern=rbbench", "testdata/threads.rs", "-o", filepath.Join(dir, "libthreads.so"))
	g := startFibers(t, filepath.Join(dir, "libthreads.so"))
	g.play(0)
	counts := map[string]int{}
	for _, name := range g.events {
		counts[name]++
	}
	if want := map[string]int{"job": 8000, "seen": 8000, "bang": 1}; !maps.Equal(counts, want) {
		t.Errorf("got %v, want %v", counts, want)
	}
}
