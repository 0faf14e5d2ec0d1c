package libretro

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/game"
)

const (
	maxIntroFrames = 3600
	tapFrames      = 5 // down, then as many up
)

var introButtons = map[string]game.Buttons{
	"a": game.A, "b": game.B, "x": game.X, "y": game.Y, "l": game.L, "r": game.R, "start": game.Start, "select": game.Z,
	"up": game.Up, "down": game.Down, "left": game.Left, "right": game.Right,
}

// parseIntro returns the first player's buttons for each frame of an intro.
// It takes a game past its menus, since seeded players never press Start.
func parseIntro(script string) ([]game.Buttons, error) {
	var frames []game.Buttons
	for _, word := range strings.Fields(strings.ReplaceAll(script, ",", " ")) {
		wait, err := strconv.ParseUint(word, 10, 64)
		if button, ok := introButtons[strings.ToLower(word)]; ok {
			frames, wait = append(frames, slices.Repeat([]game.Buttons{button}, tapFrames)...), tapFrames
		} else if err != nil {
			return nil, fmt.Errorf("intro has %q: want a number of frames, or one of start, select, a, b, x, y, l, r, up, down, left, right", word)
		}
		if wait > maxIntroFrames || len(frames)+int(wait) > maxIntroFrames {
			return nil, fmt.Errorf("intro is too long: want at most %d frames", maxIntroFrames)
		}
		frames = append(frames, make([]game.Buttons, wait)...)
	}
	return frames, nil
}
