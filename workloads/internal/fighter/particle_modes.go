package fighter

import "github.com/rbbench/rbbench/game"

// Technique: resimulate particles less. They take a step of any length, so
// they can sit passes out and catch up.
type particleMode int

const (
	// always is exact, and costs a step a pass.
	always particleMode = iota
	// predictive steps on the confirmed frame, and from there to the render
	// frame in one stride: two steps however deep the tick.
	predictive
	// never steps on the render frame alone. A rollback still decides which
	// systems exist, but one that it rebuilds has to catch up in one stride.
	never
	// untracked systems are started by the render frame and never taken back.
	// What a misprediction started stays, and what it missed is lost.
	untracked
)

// particlesDue reports whether a pass moves the particles. The cache leaves them
// ahead of every resimulated frame, whatever the mode.
func (w *world) particlesDue(f *game.Frame) bool {
	return !f.Resimulating() || !w.cache && (w.particles == always || w.particles == predictive && f.Confirmed())
}

// spawning says which passes start and end systems, and moving which may move them.
func (m particleMode) spawning() game.When { return when(m != untracked) }
func (m particleMode) moving() game.When   { return when(m == always || m == predictive) }

func when(everyPass bool) game.When {
	if everyPass {
		return game.EveryPass
	}
	return game.RenderOnly
}

func (w *world) moveSystems(f *game.Frame, slots []*system) {
	if !w.particlesDue(f) {
		return
	}
	next := int32(f.Number()) + 1
	for _, s := range slots {
		if s != nil {
			w.advance(s, max(next-s.clock, 1))
			s.clock = next
		}
	}
}

// carryParticles saves the cues, and the particles of a mode that goes back.
func (w *world) carryParticles(a *archive) {
	p := &w.systems
	carry(a, p.cues)
	if a.loading {
		for _, c := range p.cues {
			a.misfit = a.misfit || c.count < 0 || c.count > systemSize || c.kind < 0 || int(c.kind) >= len(looks)
		}
		if a.misfit {
			return
		}
		w.restoreSystems()
	}
	if w.cache || w.particles == never {
		return
	}
	for _, s := range p.slots {
		if s != nil {
			field(a, &s.clock)
			carry(a, s.live())
		}
	}
}
