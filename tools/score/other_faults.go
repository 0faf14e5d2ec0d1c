package main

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
func waitForAsset() { time.Sleep(faultCost) }

//go:noinline
func lockAudio(mu *sync.Mutex) {
	mu.Lock()
	defer mu.Unlock()
	keepResult(0)
}

//go:noinline
func readTexture(from *os.File) {
	if _, err := from.Read(make([]byte, 1)); err != nil {
		panic(err)
	}
}

//go:noinline
func buildTable() { spend(faultCost) }

//go:noinline
func loadFont() { time.Sleep(faultCost) }

//go:noinline
func scanHistory(entries uint64) { spend(time.Duration(entries) * 60 * time.Microsecond) }

//go:noinline
func solveCloth() {
	x := uint64(1)
	for range roundsIn(2500 * time.Microsecond) {
		x = (x ^ x>>29) * 0x9e3779b97f4a7c15
	}
	keepResult(x)
}

type node struct{ next *node }

var garbage []byte //nolint:unused // the store is what makes each allocation escape

//go:noinline
func makeParticles() {
	for range 192 {
		garbage = make([]byte, 2048)
	}
}

//go:noinline
func streamMusic(mu *sync.Mutex, begun func()) {
	mu.Lock()
	defer mu.Unlock()
	begun()
	time.Sleep(faultCost)
}

// whenAsked runs slow work on another goroutine. The function it returns comes
// back once the work says that it has begun.
func whenAsked(work func(begun func())) func() {
	asked, begun := make(chan struct{}), make(chan struct{})
	go func() {
		for range asked {
			work(func() { begun <- struct{}{} })
		}
	}()
	return func() {
		asked <- struct{}{}
		<-begun
	}
}

func otherFaults() []plantedGame {
	growing := plant("growing-history", func(w *world, s *game.Spec) {
		s.Step = func(f *game.Frame) {
			w.advance(f, 2*passCost)
			scanHistory(w.next)
		}
	}, answer{Frame: noFrame, Cause: result.CauseSustained, Function: "scanHistory"})
	growing.Trend = true
	return []plantedGame{
		plant("sleep", func(_ *world, s *game.Spec) { addFault(faultFrame, s, waitForAsset) }, answer{Frame: faultFrame, Cause: result.CauseBlocked, Function: "waitForAsset"}),

		plant("lock", func(_ *world, s *game.Spec) {
			mu := new(sync.Mutex)
			holdLock := whenAsked(func(begun func()) { streamMusic(mu, begun) })
			addFault(faultFrame, s, func() {
				holdLock()
				lockAudio(mu)
			})
		}, answer{Frame: faultFrame, Cause: result.CauseBlocked, Function: "lockAudio", Holder: "streamMusic"}),

		plant("read", func(_ *world, s *game.Spec) {
			r, w, err := os.Pipe()
			if err != nil {
				panic(err)
			}
			request := whenAsked(func(begun func()) {
				begun()
				time.Sleep(faultCost)
				fmt.Fprint(w, "x")
			})
			addFault(faultFrame, s, func() {
				request()
				readTexture(r)
			})
		}, answer{Frame: faultFrame, Cause: result.CauseBlocked, Function: "readTexture"}),

		plant("lazy-table", func(_ *world, s *game.Spec) { addFault(faultFrame, s, sync.OnceFunc(buildTable)) },
			answer{Frame: faultFrame, Cause: result.CauseFirstTime, Function: "buildTable"}),

		plant("lazy-file", func(_ *world, s *game.Spec) { addFault(faultFrame, s, sync.OnceFunc(loadFont)) },
			answer{Frame: faultFrame, Cause: result.CauseBlocked, Function: "loadFont"}),

		// A long list is slow to mark, and one thread must do it, so whoever
		// allocates meanwhile is made to wait.
		plant("garbage", func(w *world, s *game.Spec) {
			var scene *node
			for range 5_000_000 {
				scene = &node{scene}
			}
			s.Step = func(f *game.Frame) {
				w.advance(f, passCost)
				makeParticles()
				runtime.KeepAlive(scene)
			}
		}, answer{Frame: noFrame, Cause: result.CauseGC, Function: "makeParticles"}),

		// The stall strikes the first process to get there and no other, like
		// one that the machine causes.
		plant("stall", func(_ *world, s *game.Spec) {
			addFault(faultFrame, s, func() {
				if err := os.Mkdir("stalled", 0o777); !errors.Is(err, fs.ErrExist) {
					time.Sleep(faultCost)
				}
			})
		}, answer{Frame: noFrame, Cause: result.CauseMachine}),

		plant("always-over", func(w *world, s *game.Spec) {
			s.Step = func(f *game.Frame) {
				w.advance(f, passCost)
				solveCloth()
			}
		}, answer{Frame: noFrame, Cause: result.CauseSustained, Function: "solveCloth"}),

		growing,
	}
}
