package fighter

import "github.com/rbbench/rbbench/game"

type sound int

const (
	// The first sounds are those of the impacts, in impactKind's order.
	stormSound = sound(arrowInFloor) + 1 + iota
	roundOverSound
	soundCount
)

// soundWindow is how many frames a sound can wait to be confirmed.
const soundWindow = 1024

// soundtrack holds sounds back until their frame is final, because a sound
// cannot be taken back. It is not saved: a frame that is simulated again
// overwrites what it queued.
type soundtrack struct {
	queued [soundWindow][soundCount]bool
	played [soundCount]int // what a mixer would be asked for
}

func (w *world) queueSounds(f *game.Frame) {
	var sounds [soundCount]bool
	for _, i := range w.impacts.all() {
		sounds[i.kind] = true
	}
	sounds[stormSound] = w.duel.fighters[0].releases(storm) || w.duel.fighters[1].releases(storm)
	sounds[roundOverSound] = w.duel.match.phase == roundOver && w.duel.match.clock == 0
	w.sound.queued[f.Number()%soundWindow] = sounds
}

func (w *world) playSounds(f *game.Frame) {
	for s, due := range w.sound.queued[f.Number()%soundWindow] {
		if due {
			w.sound.played[s]++
		}
	}
}
