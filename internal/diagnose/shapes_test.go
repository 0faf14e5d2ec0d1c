package diagnose_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/result"
)

// answer is an incident that a generated game must give.
type answer struct {
	frame, slack int // frame is noFrame, or right within slack
	cause        result.Cause
	function     string
	period       int
	afterRestore bool
	holder       string
}

const noFrame = -1

// generated is a game of ordinary work with one shape of cost planted in it.
type generated struct {
	*rand.Rand
	ticks, depth int
	rate         float64
	net          bool
	// calm is an ordinary tick. added is the least that the shape adds to its slowest
	// one, and the budget lies between.
	calm, added, budget float64
	at                  int // where the shape begins
	// function is the guilty one: new, or one that ordinary frames call too.
	function            string
	pass, save, restore func(scripted.Pass) []scripted.Work
	// background scales the ordinary work of a frame.
	background func(frame int) float64
	want       []answer
	busy       bool
}

func (g *generated) between(low, high float64) float64 { return low + (high-low)*g.Float64() }

// scale is between, evenly on a scale of ratios.
func (g *generated) scale(low, high float64) float64 { return low * math.Pow(high/low, g.Float64()) }

func (g *generated) passes() float64 { return float64(g.depth + 1) }

// plant makes a script of one function's cost by frame.
func plant(function string, cost func(frame int) float64) func(scripted.Pass) []scripted.Work {
	return func(p scripted.Pass) []scripted.Work {
		if d := time.Duration(cost(p.Frame)); d > 0 {
			return []scripted.Work{{Function: function, Time: d}}
		}
		return nil
	}
}

func both(a, b func(scripted.Pass) []scripted.Work) func(scripted.Pass) []scripted.Work {
	return func(p scripted.Pass) []scripted.Work { return append(a(p), b(p)...) }
}

func when(condition bool, cost float64) float64 {
	if condition {
		return cost
	}
	return 0
}

// rough makes a cost vary from frame to frame, the same in every run, and never fall.
func (g *generated) rough(most float64, cost func(int) float64) func(int) float64 {
	factors, by := make([]float64, g.ticks+2), g.between(0, most)
	for i := range factors {
		factors[i] = 1 + by*math.Abs(g.NormFloat64())
	}
	return func(frame int) float64 { return cost(frame) * factors[frame] }
}

func (g *generated) code() *answer {
	g.want = append(g.want, answer{frame: g.at, cause: result.CauseCode, function: g.function})
	return &g.want[len(g.want)-1]
}

func (g *generated) once(frame int) float64 { return when(frame == g.at, g.added) }

func (g *generated) firstPass(w scripted.Work) {
	w.Time = time.Duration(g.added)
	g.pass = func(p scripted.Pass) []scripted.Work {
		if p.Frame == g.at && p.New && !p.Looped {
			return []scripted.Work{w}
		}
		return nil
	}
}

type shapeKind struct {
	name string
	// The shape adds at least leastAdded, and leastRatio times a calm tick.
	leastAdded, leastRatio float64
	onNetwork              bool
	make                   func(g *generated)
}

const ms = float64(time.Millisecond)

// A spike can be small beside its tick. A gradual change must outgrow the game's own wandering.
const sharpRatio, gradualRatio = 0.07, 0.7

var shapeKinds = []shapeKind{
	{"spike", ms, sharpRatio, true, func(g *generated) {
		g.pass = plant(g.function, g.once)
		g.code()
	}},
	{"spike in a save", ms, sharpRatio, false, func(g *generated) {
		g.function = "main.compress"
		g.save = plant(g.function, g.once)
		g.code()
	}},
	{"spike in a restore", ms, sharpRatio, false, func(g *generated) {
		g.function = "main.reindex"
		g.restore = plant(g.function, g.once)
		g.code()
	}},
	{"two spikes", ms, sharpRatio, true, func(g *generated) {
		second := g.at + 1 + g.IntN(30)
		g.pass = both(plant(g.function, g.once), plant("main.shatter", func(f int) float64 { return when(f == second, 1.3*g.added) }))
		g.code()
		g.want = append(g.want, answer{frame: second, cause: result.CauseCode, function: "main.shatter"})
	}},
	{"three causes, evenly spaced", 2 * ms, gradualRatio, false, func(g *generated) {
		g.at = g.ticks/4 + g.IntN(5)
		g.pass = plant(g.function, g.once)
		g.code()
		for i, function := range []string{"main.shatter", "main.flood"} {
			frame := g.at * (i + 2)
			g.pass = both(g.pass, plant(function, func(f int) float64 { return when(f == frame, g.added) }))
			g.want = append(g.want, answer{frame: frame, cause: result.CauseCode, function: function})
		}
	}},
	{"period", ms, sharpRatio, true, func(g *generated) {
		period := int(g.scale(2, float64(g.ticks)/4))
		g.at = g.IntN(period)
		if period <= g.depth { // several fall in every tick
			g.added = max(g.added, g.calm/2)
		}
		g.pass = plant(g.function, g.rough(0.2, func(f int) float64 { return when(f%period == g.at, g.added) }))
		g.code().period = period
	}},
	{"two periods", 2 * ms, gradualRatio, false, func(g *generated) {
		g.at = g.IntN(20)
		first, second, other := 23+2*g.IntN(5), 40+4*g.IntN(4), g.at+4+g.IntN(10)
		g.pass = both(plant(g.function, func(f int) float64 { return when(f%first == g.at, g.added) }),
			plant("main.shatter", func(f int) float64 { return when(f%second == other, 1.2*g.added) }))
		g.code().period = first
		g.want = append(g.want, answer{frame: other, cause: result.CauseCode, function: "main.shatter", period: second})
	}},
	{"period of bursts", 2 * ms, gradualRatio, false, func(g *generated) {
		width := 2 + g.IntN(5)
		period := 3*width + 10 + g.IntN(20)
		g.at = period/2 + g.IntN(period/2-width+1)
		each := g.added / min(float64(width), g.passes())
		g.pass = plant(g.function, g.rough(0.1, func(f int) float64 { return when(f >= g.at && (f-g.at)%period < width, each) }))
		g.code().period = period
	}},
	{"a few beats, with calm play before or after", 2 * ms, gradualRatio, false, func(g *generated) {
		beats, width := 3+g.IntN(2), []int{1, 1, 2, 5, 10}[g.IntN(5)]
		period := 2*width + 12 + g.IntN(g.ticks/beats-40)
		g.at = 20 + g.IntN(g.ticks-(beats-1)*period-width-35)
		each := g.added / min(float64(width), g.passes())
		g.pass = plant(g.function, g.rough(0.1, func(f int) float64 {
			return when(f >= g.at && f < g.at+beats*period && (f-g.at)%period < width, each)
		}))
		g.code().period = period
	}},
	{"irregular returns", 2 * ms, 0.3, false, func(g *generated) {
		g.at = 10 + g.IntN(20)
		frames := []int{g.at}
		for _, gap := range g.Perm(9)[:4+g.IntN(4)] {
			frames = append(frames, frames[len(frames)-1]+9+2*gap)
		}
		g.pass = plant(g.function, g.rough(0.3, func(f int) float64 { return when(slices.Contains(frames, f), g.added) }))
		g.code()
	}},
	{"burst", ms, 0.3, false, func(g *generated) {
		width := 3 + g.IntN(20)
		each := g.added / min(float64(width), g.passes())
		g.pass = plant(g.function, g.rough(0.2, func(f int) float64 { return when(f >= g.at && f < g.at+width, each) }))
		g.code()
	}},
	{"step", ms, 0.3, true, func(g *generated) {
		if g.net {
			g.added *= g.passes()
		}
		g.pass = plant(g.function, g.rough(0.2, func(f int) float64 { return when(f >= g.at, g.added/g.passes()) }))
		g.code()
	}},
	{"step in saves", ms, 0.3, false, func(g *generated) {
		g.function = "main.compress"
		g.save = plant(g.function, g.rough(0.2, func(f int) float64 { return when(f >= g.at, g.added/g.passes()) }))
		g.code()
	}},
	{"step in rendered passes", ms, gradualRatio, false, func(g *generated) {
		g.function = "main.shadows"
		g.pass = func(p scripted.Pass) []scripted.Work {
			return plant(g.function, func(f int) float64 { return when(f >= g.at && p.New, g.added) })(p)
		}
		g.code()
	}},
	{"ramp", ms, gradualRatio, false, func(g *generated) {
		length := 10 + g.IntN(g.ticks-g.at-20)
		g.pass = plant(g.function, g.rough(0.1, func(f int) float64 {
			return g.added / g.passes() * min(1, float64(f-g.at+1)/float64(length))
		}))
		g.code().slack = max(2, length/5) // its first frames are lost in the noise
	}},
	{"decay", ms, gradualRatio, false, func(g *generated) {
		life := g.scale(2, 60)
		top := g.added * (1 - math.Exp(-1/life)) / (1 - math.Exp(-g.passes()/life))
		g.pass = plant(g.function, g.rough(0.15, func(f int) float64 { return when(f >= g.at, top*math.Exp(-float64(f-g.at)/life)) }))
		g.code()
	}},
	{"a pile wakes, with one slow save", ms, gradualRatio, false, func(g *generated) {
		asleep, wander := g.at-12-g.IntN(25), g.background
		g.background = func(f int) float64 { return wander(f) * (1 - when(f >= asleep && f < g.at, 0.8)) }
		g.pass = plant(g.function, g.rough(0.2, func(f int) float64 { return when(f >= g.at, g.added/g.passes()) }))
		slow := g.added * g.between(0.1, 1)
		g.save = plant("main.compress", func(f int) float64 { return when(f == g.at+1, slow) })
		g.code()
	}},
	{"spike with an aftermath", ms, gradualRatio, false, func(g *generated) {
		after := g.between(0.1, 0.6) * (g.budget - g.calm) / g.passes()
		g.function = "main.spawn"
		g.pass = both(plant(g.function, g.once), plant("main.physics", func(f int) float64 { return when(f >= g.at, after) }))
		g.code()
	}},
	{"spike long after a step", ms, 0.3, false, func(g *generated) {
		g.at = g.ticks - 10 - g.IntN(20)
		step, wander := g.at-int(1.2*g.rate)-g.IntN(10), g.background
		g.background = func(f int) float64 { return wander(f) * (1 - when(f < step, 0.6)) }
		g.pass = plant(g.function, g.once)
		g.code()
	}},
	{"after each restore", ms, gradualRatio, true, func(g *generated) {
		g.function = "main.translate"
		cost := plant(g.function, g.rough(0.2, func(int) float64 { return g.added }))
		g.pass = func(p scripted.Pass) []scripted.Work {
			if p.AfterRestore {
				return cost(p)
			}
			return nil
		}
		g.want = []answer{{frame: noFrame, cause: result.CauseCode, function: g.function, afterRestore: true}}
	}},
	{"two passes after each restore", 2 * ms, gradualRatio, false, func(g *generated) {
		g.function, g.depth = "main.translate", 7
		g.pass = func(p scripted.Pass) []scripted.Work {
			return plant(g.function, func(int) float64 { return when(p.AfterRestore || p.SecondPass, g.added/2) })(p)
		}
		g.want = []answer{{frame: noFrame, cause: result.CauseCode, function: g.function, afterRestore: true}}
	}},
	{"the save after each restore", ms, gradualRatio, false, func(g *generated) {
		g.function, g.depth = "main.copyAll", 7
		g.save = func(p scripted.Pass) []scripted.Work {
			return plant(g.function, func(int) float64 { return when(p.AfterRestore, g.added) })(p)
		}
		g.want = []answer{{frame: noFrame, cause: result.CauseCode, function: g.function, afterRestore: true}}
	}},
	{"a heavy start", ms, gradualRatio, false, func(g *generated) {
		g.at = 0
		end := 12 + g.IntN(g.ticks/3)
		g.pass = plant(g.function, g.rough(0.2, func(f int) float64 { return when(f < end, g.added/g.passes()) }))
		g.code()
	}},
	{"first time", ms, sharpRatio, true, func(g *generated) {
		g.function = "main.buildTable"
		g.firstPass(scripted.Work{Function: g.function})
		g.code().cause = result.CauseFirstTime
	}},
	{"first wait for a lock", 5 * ms, 0.3, true, func(g *generated) {
		g.firstPass(scripted.Work{Function: "main.play", Blocked: true, Holder: "main.decode"})
		g.want = []answer{{frame: g.at, cause: result.CauseBlocked, function: "main.play", holder: "main.decode"}}
	}},
	{"wait", ms, 0.3, true, func(g *generated) {
		g.pass = func(p scripted.Pass) []scripted.Work {
			return []scripted.Work{{Function: "main.readFile", Time: time.Duration(g.once(p.Frame)), Blocked: true}}
		}
		g.want = []answer{{frame: g.at, cause: result.CauseBlocked, function: "main.readFile"}}
	}},
	{"always over", ms, gradualRatio, false, func(g *generated) {
		g.pass = plant("main.physics", func(int) float64 { return g.added / g.passes() })
		g.want = []answer{{frame: noFrame, cause: result.CauseSustained, function: "main.physics"}}
	}},
	{"always over, with a late first-time cost", ms, 2, false, func(g *generated) {
		g.function, g.budget = "main.buildTable", g.calm/2
		g.firstPass(scripted.Work{Function: g.function})
		g.code().cause = result.CauseFirstTime
		g.want = append(g.want, answer{frame: noFrame, cause: result.CauseSustained, function: "main.physics"})
	}},
	{"on its budget", ms, gradualRatio, false, func(g *generated) {
		g.budget, g.busy = g.calm*g.between(0.97, 1.01), false
		g.want = []answer{{frame: noFrame, cause: result.CauseSustained, function: "main.physics"}}
	}},
	{"grows from the start", ms, 2, false, func(g *generated) {
		g.pass = plant(g.function, func(f int) float64 { return g.added / g.passes() * float64(f) / float64(g.ticks-10) })
		g.want = []answer{{frame: noFrame, cause: result.CauseSustained, function: g.function}}
	}},
	{"clean", ms, gradualRatio, true, func(g *generated) { g.budget, g.busy = g.calm/0.6, false }},
	{"clean, on a busy machine", ms, gradualRatio, true, func(g *generated) { g.budget, g.busy = g.calm/0.6, true }},
}

// generate makes the game of a seed.
func generate(kind shapeKind, seed uint64) (*generated, *scripted.Game) {
	g := &generated{Rand: rand.New(rand.NewPCG(seed, 15))}
	g.ticks, g.depth, g.rate = 200+g.IntN(200), []int{7, 7, 7, 7, 3, 1, 10}[g.IntN(7)], []float64{60, 60, 60, 30, 120}[g.IntN(5)]
	g.at, g.function = 70+g.IntN(g.ticks-130), []string{"main.spawn", "main.spawn", "main.physics"}[g.IntN(3)]
	g.net, g.busy = kind.onNetwork && g.IntN(5) == 0, g.IntN(6) == 0
	g.added = g.scale(kind.leastAdded, 40*ms)
	least := max(kind.leastRatio, g.added/(16*ms), when(g.net, 3), when(g.busy, 0.5))
	ratio := g.scale(least, max(least, 12))
	g.calm = g.added / ratio
	g.budget = g.calm + g.added*g.between(0.4, 0.6)
	if g.net { // a spike may fall in a tick with no rollback
		g.depth, g.budget = 7, g.added*g.between(0.6, 0.9)
	}
	// Noise may take a tick over in one run, but the game's own variation never does.
	room := min(1, ratio)
	wander, wavelength, phase := g.between(0, 0.1*room), g.between(100, 600), g.between(0, 2*math.Pi)
	g.background = g.rough(0.08*room, func(f int) float64 { return 1 + wander*math.Sin(phase+2*math.Pi*float64(f)/wavelength) })
	none := func(scripted.Pass) []scripted.Work { return nil }
	g.pass, g.save, g.restore = none, none, none
	kind.make(g)

	saving := g.between(0.02, 0.25)
	each := g.calm / (g.passes() + saving)
	ordinary := func(function string, part float64) func(scripted.Pass) []scripted.Work {
		return plant(function, func(f int) float64 { return each * part * g.background(f) })
	}
	return g, &scripted.Game{
		Work:    both(both(ordinary("main.physics", 0.7*(1-saving)), ordinary("main.animate", 0.3*(1-saving))), g.pass),
		Save:    both(ordinary("main.copyState", saving), g.save),
		Restore: both(ordinary("main.copyState", saving), g.restore),
		Machine: g.machine(room), Chance: rand.NewPCG(seed, 1),
	}
}

// machine has jitter, a speed that changes every so often, rare stalls that nothing
// reports and, if it is busy, waits for a core.
func (g *generated) machine(room float64) func(time.Duration) (took, waited time.Duration) {
	jitter, drift, speed := g.between(0.002, 0.05)*room, g.between(0, 0.25)*room, 1.0
	return func(d time.Duration) (took, waited time.Duration) {
		// happens reports whether something that comes once in so long falls in d.
		happens := func(every time.Duration) bool { return g.Float64() < float64(d)/float64(every) }
		if happens(time.Second) {
			speed = 1 + drift*g.Float64()
		}
		took = time.Duration(float64(d) * speed * (1 + jitter*g.ExpFloat64()))
		if happens(2 * time.Second) {
			took += time.Duration(g.scale(0.2*ms, 20*ms))
		}
		for left := d; g.busy && left > 0; left -= 6 * time.Millisecond {
			if g.Float64() < float64(left)/(6*ms) {
				waited += time.Duration(g.between(2*ms, 6*ms))
			}
		}
		return took, waited
	}
}
