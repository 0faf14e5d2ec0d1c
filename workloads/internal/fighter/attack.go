package fighter

// signal is what a move asks of the rest of this frame.
type signal int32

const (
	noSignal signal = iota
	hitBox          // the move's hit box is out
	release         // the move spawns what it throws
)

// moveScripts start on the frame after the press.
var moveScripts = compile(`
	: advance  times lunge wait loop ;
	: strike   times hit-box lunge wait loop ;
	: rest     times wait loop ;
	: wind-up  start-up 1 - advance ;

	: melee  wind-up  active strike  recovery rest ;
	: spell  wind-up  release active advance  recovery rest ;
`, map[string]native{
	"start-up": func(me *fighter, values *stack) { values.push(moves[me.move].startUp) },
	"active":   func(me *fighter, values *stack) { values.push(moves[me.move].active) },
	"recovery": func(me *fighter, values *stack) { values.push(moves[me.move].recovery) },
	"lunge":    func(me *fighter, _ *stack) { me.lunge() },
	"hit-box":  func(me *fighter, _ *stack) { me.signal = hitBox },
	"release":  func(me *fighter, _ *stack) { me.signal = release },
})

func (m *move) script() fiber {
	if m.radius > 0 {
		return fiber{next: moveScripts.entries["melee"]}
	}
	return fiber{next: moveScripts.entries["spell"]}
}

// attack plays one frame of player p's move, and reports whether it goes on.
// The scripts and the table do the same to the fighter.
func (w *world) attack(p int) bool {
	me := &w.duel.fighters[p]
	if w.scripts {
		return moveScripts.resume(&w.fibers[p], me)
	}
	m := &moves[me.move]
	if me.clock < m.startUp+m.active {
		me.lunge()
		if m.radius > 0 && me.clock >= m.startUp {
			me.signal = hitBox
		} else if me.clock == m.startUp {
			me.signal = release
		}
	}
	return me.clock < m.frames()
}

func (me *fighter) lunge() {
	if me.connected == 0 && !me.airborne() {
		me.vel.x = moves[me.move].lunge * me.facing
	}
}

// releases reports whether move m spawns what it throws on this frame.
func (me *fighter) releases(m moveID) bool { return me.move == m && me.signal == release }
