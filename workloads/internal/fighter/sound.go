package fighter

import "github.com/rbbench/rbbench/game"

// Each sound has one voice, so a new one cuts the last of its name short.
var (
	impactSounds = [...]game.Effect{
		cleanHit:      {Name: "hit", Frames: 18},
		blockedHit:    {Name: "block", Frames: 12},
		fireballClash: {Name: "clash", Frames: 30},
		arrowInFloor:  {Name: "arrow", Frames: 6},
	}
	stormSound = game.Effect{Name: "storm", Frames: 120}
	// A round's end must never be announced and then taken back.
	knockOutSound = game.Effect{Name: "knock-out", Frames: intervalFrames, ConfirmedOnly: true}
	timeUpSound   = game.Effect{Name: "time up", Frames: intervalFrames, ConfirmedOnly: true}
)

func (w *world) makeSounds(f *game.Frame) {
	var made [len(impactSounds)]bool
	for _, i := range w.impacts.all() {
		if !made[i.kind] {
			made[i.kind] = true
			f.StartEffect(placed(impactSounds[i.kind], i.at))
		}
	}
	fighters, m := &w.duel.fighters, &w.duel.match
	for p := range fighters {
		if fighters[p].releases(storm) {
			f.StartEffect(placed(stormSound, fighters[p].pos))
		}
	}
	switch {
	case m.phase != roundOver || m.clock > 0:
	case fighters[0].health == 0 || fighters[1].health == 0:
		f.StartEffect(knockOutSound)
	default:
		f.StartEffect(timeUpSound)
	}
}

func placed(sound game.Effect, at vec) game.Effect {
	for i, length := range [...]fix{at.x, at.y, at.z} {
		sound.At[i] = float32(length) / float32(one)
	}
	return sound
}
