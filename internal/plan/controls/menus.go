package controls

import (
	"math"

	"github.com/rbbench/rbbench/game"
)

const (
	// menuTaps is how many times a second a player taps a menu's button.
	menuTaps = 3
	// The menus are left alone for the last 1/settlingShare of a lead-in, so that the last
	// tap's screen or fade is over when the match begins.
	settlingShare = 5
)

// Menus taps one player's menu buttons in turn, during the lead-in.
type Menus struct {
	buttons       []Field
	period, delay int // frames from one tap to the next, and to the first
	end           int // the frame from which the menus are left alone
}

// NewMenus returns the taps of the player with that number.
func (l *Layout) NewMenus(play Play, number int) Menus {
	const shortest = 4 // frames, which lets two players take turns
	m := Menus{period: max(shortest, int(math.Ceil(play.Rate/menuTaps))), end: play.LeadIn - play.LeadIn/settlingShare}
	// A game sees a press only after a frame without it. Neighbours take turns, so that
	// one's tap is not lost in the other's.
	m.delay = 1 + number%2*m.period/2
	for _, f := range l.Fields {
		if f.Menu && f.Kind == game.Button {
			m.buttons = append(m.buttons, f)
		}
	}
	return m
}

func (m Menus) open(frame int) bool { return frame < m.end }

// Press adds to a frame's input the button that is down in it, if any.
func (m Menus) Press(frame int, input []byte) {
	since := frame - m.delay
	if len(m.buttons) > 0 && m.open(frame) && since >= 0 && since%m.period < m.period/4 {
		m.buttons[since/m.period%len(m.buttons)].Set(input, 1)
	}
}

// Buttons is how many menu buttons there are.
func (m Menus) Buttons() int { return len(m.buttons) }

// PressOnceMore is Press for one more tap of a button, counted from 0, after all the others.
func (m Menus) PressOnceMore(button, frame int, input []byte) {
	if since := frame - m.end - shortestRelease; since >= 0 && since < m.period/4 {
		m.buttons[button].Set(input, 1)
	}
}
