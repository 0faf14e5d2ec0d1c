package controls

import (
	"math"
	"math/rand/v2"

	"github.com/rbbench/rbbench/game"
)

// Play says what play to make up.
type Play struct {
	Seed uint64
	// Rate is the frames a second. A player given a lower one than the game's seems faster.
	Rate float64
	// LeadIn is how many of the first frames are for getting through the menus.
	LeadIn int
}

// Player makes up one person's inputs, frame after frame. What it has made never
// depends on how many more are asked for.
type Player struct {
	clock
	layout  *Layout
	fingers fingers
	menus   Menus
	hands   []hand // for all but the buttons
	frame   int
}

// NewPlayer returns the player with that number, before its first frame.
func (l *Layout) NewPlayer(play Play, number int) *Player {
	p := &Player{clock: clock{rand.New(rand.NewPCG(play.Seed, uint64(number))), play.Rate}, layout: l, menus: l.NewMenus(play, number)}
	for _, f := range l.Fields {
		if f.Kind != game.Button {
			p.hands = append(p.hands, newHand(f))
		} else if !f.Menu {
			p.fingers.buttons = append(p.fingers.buttons, finger{Field: f})
		}
	}
	return p
}

// Next writes the next frame's input. Every control gets a legal value.
func (p *Player) Next(input []byte) {
	clear(input)
	p.fingers.work(p.clock, p.frame, input)
	for i := range p.hands {
		if h := &p.hands[i]; h.Menu && !p.menus.open(p.frame) {
			h.Set(input, h.Rest())
		} else {
			h.Set(input, h.next(p.clock, p.frame))
		}
	}
	p.menus.Press(p.frame, input)
	p.frame++
}

// span is a length of time, in seconds, that is drawn from between two others.
type span struct{ least, most float64 }

// clock draws a player's chances and times.
type clock struct {
	*rand.Rand
	rate float64
}

// frames draws a span, which lasts a frame at least.
func (c clock) frames(s span) int {
	least := max(1, int(math.Ceil(s.least*c.rate)))
	return least + c.IntN(max(0, int(s.most*c.rate)-least)+1)
}

// deck deals each of some numbers once before it deals any again, so that even
// a short match sees them all.
type deck []int

// deal returns a number below n.
func (d *deck) deal(c clock, n int) int {
	if len(*d) == 0 {
		*d = c.Perm(n)
	}
	top := (*d)[0]
	*d = (*d)[1:]
	return top
}
