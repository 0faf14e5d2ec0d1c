package main

import (
	"errors"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// The faults are kept out of line only so that each is its own call, as a
// function of real size is.

//go:noinline
func spawnArrows(d time.Duration) { spend(d) }

//go:noinline
func shatterWall() { spend(faultCost) }

//go:noinline
func compressHistory() { spend(faultCost) }

//go:noinline
func rebuildIndex() { spend(faultCost) }

//go:noinline
func findPaths() { spend(faultCost) }

//go:noinline
func buildShadows() { spend(faultCost) }

//go:noinline
func mixSounds() { spend(faultCost) }

//go:noinline
func collidePairs(pairs int) { spend(time.Duration(pairs) * time.Microsecond) }

func inCode(frame int, function string) answer {
	return answer{Frame: frame, Cause: result.CauseCode, Function: function}
}

// The fault of "certain-input" needs these buttons, which plantedInputs presses once.
const (
	superButtons = game.L | game.R | game.Y
	superFrame   = 57
)

func codeFaults() []plantedGame {
	arrows := func() { spawnArrows(faultCost) }
	return []plantedGame{
		plant("spike", func(_ *world, s *game.Spec) { addFault(faultFrame, s, arrows) }, inCode(faultFrame, "spawnArrows")),

		plant("small-spike", func(w *world, s *game.Spec) {
			s.Step = func(f *game.Frame) { w.advance(f, 1500*time.Microsecond) }
			addFault(faultFrame, s, func() { spawnArrows(9 * time.Millisecond) })
		}, inCode(faultFrame, "spawnArrows")),

		plant("more-of-the-same", func(w *world, s *game.Spec) {
			s.Step = func(f *game.Frame) {
				w.advance(f, passCost)
				pairs := 250
				if f.Number() == faultFrame {
					pairs *= 100
				}
				collidePairs(pairs)
			}
		}, inCode(faultFrame, "collidePairs")),

		plant("slow-save", func(w *world, s *game.Spec) {
			s.Save = func(dst []byte) []byte {
				if w.next == faultFrame {
					compressHistory()
				}
				return w.save(dst)
			}
		}, inCode(faultFrame, "compressHistory")),

		plant("slow-load", func(w *world, s *game.Spec) {
			s.Load = func(src []byte) error {
				err := w.load(src)
				if w.next == faultFrame {
					rebuildIndex()
				}
				return err
			}
		}, inCode(faultFrame, "rebuildIndex")),

		// The caller takes the urgent task, so the other goes to a second worker.
		plant("off-main-worker", func(w *world, s *game.Spec) {
			s.Tasks = []game.Task{
				{Name: "physics", Priority: 1, Run: func(f *game.Frame) { w.advance(f, passCost) }},
				{Name: "ai", Run: onFrame(faultFrame, findPaths)},
			}
		}, inCode(faultFrame, "findPaths")),

		plant("own-goroutine", func(_ *world, s *game.Spec) {
			jobs, done := make(chan struct{}), make(chan struct{})
			go func() {
				for range jobs {
					findPaths()
					done <- struct{}{}
				}
			}()
			addFault(faultFrame, s, func() {
				jobs <- struct{}{}
				<-done
			})
		}, inCode(faultFrame, "findPaths")),

		plant("certain-input", func(w *world, s *game.Spec) {
			s.Step = func(f *game.Frame) {
				w.advance(f, passCost)
				if f.Pad(0).Buttons == superButtons {
					arrows()
				}
			}
		}, inCode(superFrame, "spawnArrows")),

		plant("two-spikes", func(_ *world, s *game.Spec) {
			addFault(faultFrame, s, arrows)
			addFault(faultFrame+3, s, shatterWall)
		}, inCode(faultFrame, "spawnArrows"), inCode(faultFrame+3, "shatterWall")),

		plant("consuming-slots", func(w *world, s *game.Spec) {
			slots := map[int]world{}
			s.SaveSlot = func(slot int) { slots[slot] = *w }
			s.LoadSlot = func(slot int) error {
				saved, full := slots[slot]
				delete(slots, slot)
				if !full {
					return errors.New("the slot is empty")
				}
				*w = saved
				return nil
			}
			s.Checksum = func() uint64 { return w.hash }
			addFault(faultFrame, s, arrows)
		}, inCode(faultFrame, "spawnArrows")),

		plant("render-only", func(_ *world, s *game.Spec) {
			s.Tasks = []game.Task{{Name: "step", Run: s.Step}, {Name: "shadows", When: game.RenderOnly, Run: onFrame(faultFrame, buildShadows)}}
		}, inCode(faultFrame, "buildShadows")),

		plant("on-confirmation", func(_ *world, s *game.Spec) {
			s.Tasks = []game.Task{{Name: "step", Run: s.Step}, {Name: "sound", When: game.OnConfirm, Run: onFrame(faultFrame, mixSounds)}}
		}, inCode(faultFrame, "mixSounds")),
	}
}

// onFrame makes a task that does nothing but a fault.
func onFrame(frame int, fault func()) func(*game.Frame) {
	return func(f *game.Frame) {
		if f.Number() == frame {
			fault()
		}
	}
}
