package fighter

import (
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/game"
)

// presets name a choice for every switch. partway is a game on its way from the
// first to the last.
var presets = [...]string{"naive", "partway", "shipped"}

// asPreset is the value of a switch that follows the preset.
const asPreset = "preset"

// techniques is the switches, read once. None changes gameplay.
type techniques struct {
	deferDeletion, recreatables   bool
	particles                     particleMode
	pool, cache, parallelEmitters bool

	// These say on which passes each runs.
	cloth, ik, environment, scenery game.When

	bulk, changedOnly, parallelRestore bool
	denseLists, scripts                bool
	gridScatter, parallelAim           bool
	ledger, confirmedKnockOut          bool
}

// technique is one switch. Its first choice is the naive one, and its second
// the shipped one.
type technique struct {
	name, description string
	choices           []string
	partway           int // the choice of that preset
	set               func(choice int)
}

func toggle(on *bool) func(int) { return func(choice int) { *on = choice == 1 } }

func renderOnly(runs *game.When) func(int) { return func(choice int) { *runs = when(choice == 0) } }

var (
	offOn       = []string{"off", "on"}
	everyRender = []string{"every", "render"}
	serialWide  = []string{"serial", "parallel"}
)

// switches lists the techniques, each of which sets a field of t.
func (t *techniques) switches() []technique {
	return []technique{
		{"lifetime", "rebuild every particle system at a restore, or keep them and defer their deletion", []string{"recreate", "deferred"}, 1, toggle(&t.deferDeletion)},
		{"recreatables", "reuse a particle system or a volley that a resimulated frame asks for again", offOn, 0, toggle(&t.recreatables)},
		{"particles", "simulate them on every pass, on the confirmed and render frames, on the render frame, or outside rollback",
			[]string{always: "always", predictive: "predictive", never: "never", untracked: "untracked"}, 0,
			func(choice int) { t.particles = particleMode(choice) }},
		{"pool", "take particle systems from a pool, in place of the heap", offOn, 1, toggle(&t.pool)},
		{"cache", "carry loosely matching particle systems across a rollback, unsaved and unsimulated", offOn, 0, toggle(&t.cache)},
		{"emitters", "move the particle systems on one worker, or on all", serialWide, 1, toggle(&t.parallelEmitters)},
		{"cloth", "swing capes and banners on every pass, or on the render frame", everyRender, 1, renderOnly(&t.cloth)},
		{"ik", "plant hands and feet on every pass, or on the render frame", everyRender, 0, renderOnly(&t.ik)},
		{"environment", "run the crowd, grass, pond and camera on every pass, or on the render frame", everyRender, 0, renderOnly(&t.environment)},
		{"scenery", "roll back every chime, or only the one promoted to gameplay", []string{"tracked", "promoted"}, 1, renderOnly(&t.scenery)},
		{"serialise", "save field by field, or copy memory in bulk", []string{"objects", "bulk"}, 1, toggle(&t.bulk)},
		{"saves", "save all of the floor and the arrows, or only what has changed", []string{"everything", "changed"}, 0, toggle(&t.changedOnly)},
		{"restore", "restore and save the state as one part, or as many at once", serialWide, 1, toggle(&t.parallelRestore)},
		{"lists", "walk the whole pool of arrows, or a list of the live ones", []string{"sparse", "dense"}, 1, toggle(&t.denseLists)},
		{"scatter", "space the super's arrows by comparing all with all, or through a grid", []string{"brute", "grid"}, 0, toggle(&t.gridScatter)},
		{"aim", "aim the super's arrows on one worker, or on all", serialWide, 0, toggle(&t.parallelAim)},
		{"moves", "drive moves from their frame data, or by scripts whose stacks are saved", []string{"table", "script"}, 1, toggle(&t.scripts)},
		{"sounds", "play a sound on every pass that makes it, or through the effect ledger", []string{"direct", "ledger"}, 1, toggle(&t.ledger)},
		{"knockout", "announce a round's end at once, or when its frame is confirmed", []string{"immediate", "confirmed"}, 1, toggle(&t.confirmedKnockOut)},
	}
}

func techniqueParams() []game.Param {
	params := []game.Param{{
		Name: "preset", Description: "the switches below: all off, some on, or all on", Default: presets[1], Choices: presets[:],
	}}
	for _, s := range new(techniques).switches() {
		params = append(params, game.Param{
			Name: s.name, Default: asPreset, Choices: append([]string{asPreset}, s.choices...),
			Description: fmt.Sprintf("%s (naive: %s; partway: %s; shipped: %s)", s.description, s.choices[0], s.choices[s.partway], s.choices[1]),
		})
	}
	return params
}

// choice is the one in force: the switch's own, or else the preset's.
func (s technique) choice(setup game.Setup) int {
	if own := slices.Index(s.choices, setup.Get(s.name)); own >= 0 {
		return own
	}
	return [len(presets)]int{0, s.partway, 1}[max(0, slices.Index(presets[:], setup.Get("preset")))]
}

func techniquesOf(setup game.Setup) (t techniques) {
	for _, s := range t.switches() {
		s.set(s.choice(setup))
	}
	return t
}

// presetChoices names the choice of each switch that follows the preset.
func presetChoices(setup game.Setup) (choices []game.Setting) {
	for _, s := range new(techniques).switches() {
		if setup.Get(s.name) == asPreset {
			choices = append(choices, game.Setting{Name: s.name, Value: s.choices[s.choice(setup)]})
		}
	}
	return choices
}
