package planted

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
func shatterWall() { spend(heavy) }

//go:noinline
func compressHistory() { spend(heavy) }

//go:noinline
func rebuildIndex() { spend(heavy) }

//go:noinline
func findPaths() { spend(heavy) }

//go:noinline
func buildShadows() { spend(heavy) }

//go:noinline
func mixSounds() { spend(heavy) }

//go:noinline
func collidePairs(pairs int) { spend(time.Duration(pairs) * time.Microsecond) }

func code(frame int, function string) Answer { return Answer{frame, result.CauseCode, function} }

// The fault of "certain-input" needs these buttons, which Inputs presses once.
const (
	super      = game.L | game.R | game.Y
	superFrame = 57
)

func codeFaults() []Game {
	arrows := func() { spawnArrows(heavy) }
	return []Game{
		plant("spike", func(_ *world, s *game.Spec) { at(faulty, s, arrows) }, code(faulty, "spawnArrows")),

		plant("small-spike", func(w *world, s *game.Spec) {
			s.Step = func(f *game.Frame) { w.advance(f, 1500*time.Microsecond) }
			at(faulty, s, func() { spawnArrows(9 * time.Millisecond) })
		}, code(faulty, "spawnArrows")),

		plant("more-of-the-same", func(w *world, s *game.Spec) {
			s.Step = func(f *game.Frame) {
				w.advance(f, ordinary)
				pairs := 250
				if f.Number() == faulty {
					pairs *= 100
				}
				collidePairs(pairs)
			}
		}, code(faulty, "collidePairs")),

		plant("slow-save", func(w *world, s *game.Spec) {
			s.Save = func(dst []byte) []byte {
				if w.next == faulty {
					compressHistory()
				}
				return w.save(dst)
			}
		}, code(faulty, "compressHistory")),

		plant("slow-load", func(w *world, s *game.Spec) {
			s.Load = func(src []byte) error {
				err := w.load(src)
				if w.next == faulty {
					rebuildIndex()
				}
				return err
			}
		}, code(faulty, "rebuildIndex")),

		// The caller takes the urgent task, so the other goes to a second worker.
		plant("off-main-worker", func(w *world, s *game.Spec) {
			s.Tasks = []game.Task{
				{Name: "physics", Priority: 1, Run: func(f *game.Frame) { w.advance(f, ordinary) }},
				{Name: "ai", Run: on(faulty, findPaths)},
			}
		}, code(faulty, "findPaths")),

		plant("own-goroutine", func(_ *world, s *game.Spec) {
			jobs, done := make(chan struct{}), make(chan struct{})
			go func() {
				for range jobs {
					findPaths()
					done <- struct{}{}
				}
			}()
			at(faulty, s, func() { jobs <- struct{}{}; <-done })
		}, code(faulty, "findPaths")),

		plant("certain-input", func(w *world, s *game.Spec) {
			s.Step = func(f *game.Frame) {
				if w.advance(f, ordinary); f.Pad(0).Buttons == super {
					arrows()
				}
			}
		}, code(superFrame, "spawnArrows")),

		plant("two-spikes", func(_ *world, s *game.Spec) {
			at(faulty, s, arrows)
			at(faulty+3, s, shatterWall)
		}, code(faulty, "spawnArrows"), code(faulty+3, "shatterWall")),

		plant("consuming-slots", func(w *world, s *game.Spec) {
			slots := map[int]world{}
			s.SaveSlot = func(slot int) { slots[slot] = *w }
			s.LoadSlot = func(slot int) error {
				saved, full := slots[slot]
				if delete(slots, slot); !full {
					return errors.New("the slot is empty")
				}
				*w = saved
				return nil
			}
			s.Checksum = func() uint64 { return w.hash }
			at(faulty, s, arrows)
		}, code(faulty, "spawnArrows")),

		plant("render-only", func(_ *world, s *game.Spec) {
			s.Tasks = []game.Task{{Name: "step", Run: s.Step}, {Name: "shadows", When: game.RenderOnly, Run: on(faulty, buildShadows)}}
		}, code(faulty, "buildShadows")),

		plant("on-confirmation", func(_ *world, s *game.Spec) {
			s.Tasks = []game.Task{{Name: "step", Run: s.Step}, {Name: "sound", When: game.OnConfirm, Run: on(faulty, mixSounds)}}
		}, code(faulty, "mixSounds")),
	}
}

// on makes a task that does nothing but a fault.
func on(frame int, fault func()) func(*game.Frame) {
	return func(f *game.Frame) {
		if f.Number() == frame {
			fault()
		}
	}
}
