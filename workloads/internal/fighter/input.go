package fighter

import "github.com/rbbench/rbbench/game"

const (
	deadZone     = 32
	hardTilt     = 80
	bufferFrames = 12 // how long a press waits for the fighter to be free
)

// controller turns a pad into intentions.
type controller struct {
	held     uint32 // game.Buttons
	walk     fix    // -1 to 1
	vertical int32  // -1 down, 1 up
	wanted   moveID // the buffered move
	patience int32  // frames until it is forgotten
	// luck digests every input so far. It seeds the storm's spread, so that
	// no two matches get the same one.
	luck uint32
}

func (c *controller) holds(b game.Buttons) bool { return game.Buttons(c.held)&b != 0 }

func (w *world) readInput(f *game.Frame, p int) {
	c := &w.duel.inputs[p]
	for _, b := range f.Input(p) {
		c.luck = hash(c.luck, uint32(b))
	}
	pad := f.Pad(p)
	if pad.Trigger > hardTilt {
		pad.Buttons |= game.L
	}
	if max(pad.CStickX, pad.CStickY) > hardTilt/2 || min(pad.CStickX, pad.CStickY) < -hardTilt/2 {
		pad.Buttons |= game.X
	}
	pressed := pad.Buttons &^ game.Buttons(c.held)
	c.held = uint32(pad.Buttons)
	c.walk = axis(pad.StickX, c.holds(game.Left), c.holds(game.Right), deadZone)
	c.vertical = int32(axis(pad.StickY, c.holds(game.Down), c.holds(game.Up|game.Y), hardTilt).clamp(-1, 1))

	c.patience = max(c.patience-1, 0)
	if c.patience == 0 {
		c.wanted = noMove
	}
	if m := moveFor(pressed, c.vertical); m != noMove {
		c.wanted, c.patience = m, bufferFrames
	}
}

// axis merges a stick with the buttons that stand for its two ends.
func axis(tilt int8, low, high bool, threshold int8) fix {
	switch {
	case low && !high:
		return -one
	case high && !low:
		return one
	case tilt > -threshold && tilt < threshold:
		return 0
	}
	return fix(tilt) * (one / 128)
}

func moveFor(pressed game.Buttons, vertical int32) moveID {
	switch {
	case pressed&game.B != 0:
		return fireballMove
	case pressed&game.Z != 0:
		return throw
	case pressed&game.X != 0 && vertical < 0:
		return uppercut
	case pressed&game.X != 0:
		return kick
	case pressed&game.A != 0 && vertical < 0:
		return sweep
	case pressed&game.A != 0:
		return jab
	}
	return noMove
}
