package fighter

import (
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/scheduler"
)

// small keeps tests quick. lean also keeps gameplay as it is by default.
var (
	lean = []game.Setting{
		{Name: "crowd", Value: "3"}, {Name: "petals", Value: "64"}, {Name: "grass", Value: "32"},
		{Name: "eddies", Value: "0"}, {Name: "pond", Value: "4"}, {Name: "chimes", Value: "32"},
	}
	small = append([]game.Setting{{Name: "arrows", Value: "96"}, {Name: "rubble", Value: "48"}}, lean...)
)

// driver stands in for the engine: it runs a world's tasks and parts on a pool.
type driver struct {
	*world
	tb     testing.TB
	pool   *scheduler.Pool
	passes []game.Pass // one for each worker
	ring   [ringSize][][]byte
	slot   int
	sounds []sounded // of the newest timeline, in order
	hear   func(game.Effect)

	observed map[string][]float64 // if not nil
	observe  func(string, float64)

	resimulate, render, confirm, save, load *scheduler.Graph
}

type sounded struct {
	name  string
	frame int
}

const ringSize = 9

func newDriver(tb testing.TB, seed uint64, workers int, settings ...game.Setting) *driver {
	tb.Helper()
	setup, err := Workload().Setup(seed, settings...)
	if err != nil {
		tb.Fatal(err)
	}
	d := &driver{world: newWorld(configOf(setup)), tb: tb, passes: make([]game.Pass, workers), sounds: make([]sounded, 0, 4096)}
	d.hear = func(e game.Effect) { d.sounds = append(d.sounds, sounded{e.Name, d.passes[0].Number}) }
	d.observe = func(name string, value float64) {
		if d.observed != nil {
			d.observed[name] = append(d.observed[name], value)
		}
	}
	options := scheduler.Options{Workers: workers}
	if _, timed := tb.(*testing.B); !timed {
		options.Spin = -1
	}
	d.pool = scheduler.NewPool(options)
	tb.Cleanup(d.pool.Close)

	var frames []*game.Frame
	for i := range d.passes {
		frames = append(frames, d.passes[i].Frame())
	}
	spec := d.spec()
	var tasks, saves, loads []scheduler.Task
	for _, t := range spec.Tasks {
		tasks = append(tasks, scheduler.Task{
			Name: t.Name, After: t.After, Exclusive: t.Exclusive, Priority: t.Priority, Chunks: t.Chunks(),
			Run: func(worker, chunk int) { t.RunChunk(frames[worker], chunk) },
		})
	}
	for i, p := range spec.Parts {
		for slot := range d.ring {
			d.ring[slot] = append(d.ring[slot], p.Save(nil))
		}
		saves = append(saves, scheduler.Task{Name: p.Name, Run: func(_, _ int) {
			d.ring[d.slot][i] = p.Save(d.ring[d.slot][i][:0])
		}})
		loads = append(loads, scheduler.Task{Name: p.Name, Run: func(_, _ int) {
			if err := p.Load(d.ring[d.slot][i]); err != nil {
				tb.Error(err)
			}
		}})
	}
	all := d.compile(tasks)
	d.resimulate = all.Only(func(i int) bool { return spec.Tasks[i].When == game.EveryPass })
	d.render = all.Only(func(i int) bool { return spec.Tasks[i].When != game.OnConfirm })
	d.confirm = all.Only(func(i int) bool { return spec.Tasks[i].When == game.OnConfirm })
	d.save, d.load = d.compile(saves), d.compile(loads)
	return d
}

func (d *driver) compile(tasks []scheduler.Task) *scheduler.Graph {
	g, err := scheduler.Compile(tasks)
	if err != nil {
		d.tb.Fatal(err)
	}
	return g
}

func (d *driver) run(g *scheduler.Graph, pass game.Pass) {
	pass.InputSize, pass.StartEffect, pass.Observe = game.PadSize, d.hear, d.observe
	if pass.Inputs != nil {
		d.sounds = slices.DeleteFunc(d.sounds, func(s sounded) bool { return s.frame >= pass.Number })
	}
	for i := range d.passes {
		d.passes[i] = pass
	}
	if err := d.pool.Run(g, nil); err != nil {
		d.tb.Fatal(err)
	}
}

// tick resimulates depth frames with their true inputs, and then simulates
// frame t with the inputs guessed for it.
func (d *driver) tick(t, depth int, truth, guess plan.Inputs) {
	first := max(t-depth, 0)
	if first < t {
		d.slot = first % ringSize
		d.run(d.load, game.Pass{})
		d.fixUp()
	}
	for frame := first; frame <= t; frame++ {
		if frame < t {
			d.run(d.resimulate, game.Pass{Number: frame, Inputs: truth.Frame(frame), Resimulating: true, Confirmed: frame == t-depth})
		} else {
			d.run(d.render, game.Pass{Number: frame, Inputs: guess.Frame(frame), Confirmed: depth == 0})
		}
		d.slot = (frame + 1) % ringSize
		d.run(d.save, game.Pass{})
	}
	if t >= depth {
		d.run(d.confirm, game.Pass{Number: t - depth, Confirmed: true})
	}
}

// framesOf lists the frames that asked for a sound.
func (d *driver) framesOf(sound game.Effect) (frames []int) {
	for _, s := range d.sounds {
		if s.name == sound.Name {
			frames = append(frames, s.frame)
		}
	}
	return frames
}

// snapshot returns the parts as they were before a recent frame.
func (d *driver) snapshot(frame int) []byte { return slices.Concat(d.ring[frame%ringSize]...) }

// with is the small game under more settings, given as name=value.
func with(settings ...string) []game.Setting {
	all := slices.Clone(small)
	for _, s := range settings {
		name, value, _ := strings.Cut(s, "=")
		all = append(all, game.Setting{Name: name, Value: value})
	}
	return all
}

func seeded(seed uint64, frames int) plan.Inputs {
	return plan.Seeded(seed, frames, players, game.PadSize, 60)
}
