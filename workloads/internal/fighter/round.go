package fighter

import "github.com/rbbench/rbbench/game"

type phase int32

const (
	fighting phase = iota
	roundOver
)

const (
	roundFrames    = 99 * 60
	intervalFrames = 90
	roundsToWin    = 2
	openingMeter   = fullMeter * 5 / 6 // so that a short run sees a super
)

// match is best of three, and a rematch follows at once.
type match struct {
	phase   phase
	clock   int32 // frames into the phase
	round   int32 // since the game began
	wins    [players]int32
	skyBusy int32 // frames until another storm may start
}

// fresh reports whether a round began on this frame.
func (m *match) fresh() bool { return m.phase == fighting && m.clock == 0 }

func (w *world) initMatch() {
	for p := range players {
		w.duel.fighters[p].meter = openingMeter
	}
	w.startRound()
}

func (w *world) startRound() {
	m := &w.duel.match
	if max(m.wins[0], m.wins[1]) == roundsToWin {
		m.wins = [players]int32{}
	}
	m.phase, m.clock = fighting, 0
	m.round++
	for p, facing := range [players]fix{1, -1} {
		me := &w.duel.fighters[p]
		*me = fighter{pos: vec{x: -facing * one}, facing: facing, health: fullHealth, meter: me.meter}
		w.duel.poses[p] = actionClips[standing][0].pose
	}
	clear(w.duel.fireballs[:])
}

func (w *world) judgeRound(*game.Frame) {
	m, fighters := &w.duel.match, &w.duel.fighters
	m.clock++
	m.skyBusy = max(m.skyBusy-1, 0)
	if m.phase == roundOver {
		if m.clock == intervalFrames {
			w.startRound()
		}
		return
	}
	if fighters[0].health > 0 && fighters[1].health > 0 && m.clock < roundFrames {
		return
	}
	m.phase, m.clock = roundOver, 0
	for p := range players {
		if fighters[p].health > fighters[1-p].health {
			m.wins[p]++
		}
		if fighters[p].health == 0 {
			fighters[p].begin(knockedOut)
		}
	}
}
