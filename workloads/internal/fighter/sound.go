package fighter

import "github.com/rbbench/rbbench/game"

// Technique: sound through the effect ledger. A game that plays a sound from
// its step plays it again on every pass of that frame. One that asks the ledger
// is heard once, and corrected after a misprediction. What must never be taken
// back, such as a knock-out, waits until its frame is confirmed.

// Each sound has one voice, so a new one cuts the last of its name short.
var (
	impactSounds = [...]game.Effect{
		cleanHit:      {Name: "hit", Frames: 18},
		blockedHit:    {Name: "block", Frames: 12},
		fireballClash: {Name: "clash", Frames: 30},
		arrowInFloor:  {Name: "arrow", Frames: 6},
		chimeOnFloor:  {Name: "chime", Frames: 60},
	}
	stormSound    = game.Effect{Name: "storm", Frames: 120}
	knockOutSound = game.Effect{Name: "knock-out", Frames: intervalFrames, ConfirmedOnly: true}
	timeUpSound   = game.Effect{Name: "time up", Frames: intervalFrames, ConfirmedOnly: true}
)

func (w *world) makeSounds(f *game.Frame) {
	var made [len(impactSounds)]bool
	for _, i := range w.impacts.all() {
		if !made[i.kind] {
			made[i.kind] = true
			w.play(f, placed(impactSounds[i.kind], i.at))
		}
	}
	fighters, m := &w.duel.fighters, &w.duel.match
	for p := range fighters {
		if fighters[p].releases(storm) {
			w.play(f, placed(stormSound, fighters[p].pos))
		}
	}
	switch {
	case m.phase != roundOver || m.clock > 0:
	case fighters[0].health == 0 || fighters[1].health == 0:
		w.play(f, knockOutSound)
	default:
		w.play(f, timeUpSound)
	}
}

func (w *world) play(f *game.Frame, sound game.Effect) {
	sound.ConfirmedOnly = sound.ConfirmedOnly && w.confirmedKnockOut
	if w.ledger || sound.ConfirmedOnly {
		f.StartEffect(sound)
	} else {
		f.Observe("sounds played directly", 1)
	}
}

func placed(sound game.Effect, at vec) game.Effect {
	for i, length := range [...]fix{at.x, at.y, at.z} {
		sound.At[i] = float32(length) / float32(one)
	}
	return sound
}
