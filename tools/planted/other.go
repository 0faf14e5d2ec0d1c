package planted

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

//go:noinline
func waitForAsset() { time.Sleep(heavy) }

//go:noinline
func lockAudio(mu *sync.Mutex) {
	mu.Lock()
	defer mu.Unlock()
	keep(0)
}

//go:noinline
func readTexture(from *os.File) {
	if _, err := from.Read(make([]byte, 1)); err != nil {
		panic(err)
	}
}

//go:noinline
func buildTable() { spend(heavy) }

//go:noinline
func loadFont() { time.Sleep(heavy) }

//go:noinline
func scanHistory(entries uint64) { spend(time.Duration(entries) * 60 * time.Microsecond) }

//go:noinline
func solveCloth() {
	x := uint64(1)
	for range rounds(2500 * time.Microsecond) {
		x = (x ^ x>>29) * 0x9e3779b97f4a7c15
	}
	keep(x)
}

type node struct{ next *node }

var garbage []byte //nolint:unused // the store is what makes each allocation escape

//go:noinline
func makeParticles() {
	for range 192 {
		garbage = make([]byte, 2048)
	}
}

// whenAsked runs slow work on another goroutine. The function it returns comes
// back once begin has run there.
func whenAsked(begin, end func()) func() {
	asked, begun := make(chan struct{}), make(chan struct{})
	go func() {
		for range asked {
			begin()
			begun <- struct{}{}
			time.Sleep(heavy)
			end()
		}
	}()
	return func() { asked <- struct{}{}; <-begun }
}

func otherFaults() []Game {
	growing := plant("growing-history", func(w *world, s *game.Spec) {
		s.Step = func(f *game.Frame) { w.advance(f, 2*ordinary); scanHistory(w.next) }
	}, Answer{NoFrame, result.CauseSustained, "scanHistory"})
	growing.Trend = true
	return []Game{
		plant("sleep", func(_ *world, s *game.Spec) { at(faulty, s, waitForAsset) }, Answer{faulty, result.CauseBlocked, "waitForAsset"}),

		plant("lock", func(_ *world, s *game.Spec) {
			mu := new(sync.Mutex)
			hog := whenAsked(mu.Lock, mu.Unlock)
			at(faulty, s, func() { hog(); lockAudio(mu) })
		}, Answer{faulty, result.CauseBlocked, "lockAudio"}),

		plant("read", func(_ *world, s *game.Spec) {
			r, w, err := os.Pipe()
			if err != nil {
				panic(err)
			}
			request := whenAsked(func() {}, func() { fmt.Fprint(w, "x") })
			at(faulty, s, func() { request(); readTexture(r) })
		}, Answer{faulty, result.CauseBlocked, "readTexture"}),

		plant("lazy-table", func(_ *world, s *game.Spec) { at(faulty, s, sync.OnceFunc(buildTable)) },
			Answer{faulty, result.CauseFirstTime, "buildTable"}),

		plant("lazy-file", func(_ *world, s *game.Spec) { at(faulty, s, sync.OnceFunc(loadFont)) },
			Answer{faulty, result.CauseFirstTime, "loadFont"}),

		// A long list is slow to mark, and one thread must do it, so whoever
		// allocates meanwhile is made to wait.
		plant("garbage", func(w *world, s *game.Spec) {
			var scene *node
			for range 5_000_000 {
				scene = &node{scene}
			}
			s.Step = func(f *game.Frame) { w.advance(f, ordinary); makeParticles(); runtime.KeepAlive(scene) }
		}, Answer{NoFrame, result.CauseGC, "makeParticles"}),

		// The stall strikes the first process to get there and no other, like
		// one that the machine causes.
		plant("stall", func(_ *world, s *game.Spec) {
			at(faulty, s, func() {
				if err := os.Mkdir("stalled", 0o777); !errors.Is(err, fs.ErrExist) {
					time.Sleep(heavy)
				}
			})
		}, Answer{NoFrame, result.CauseMachine, ""}),

		plant("always-over", func(w *world, s *game.Spec) {
			s.Step = func(f *game.Frame) { w.advance(f, ordinary); solveCloth() }
		}, Answer{NoFrame, result.CauseSustained, "solveCloth"}),

		growing,
	}
}
