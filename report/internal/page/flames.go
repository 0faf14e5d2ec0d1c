package page

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/flame"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

// pageFlameBytes is the room for all of a page's flame graphs, before base64.
const pageFlameBytes = 1_000_000

// flameSet is the flame graphs of one finding or comparison, the most telling
// first. The page shows one of them at a time.
type flameSet struct {
	Graphs []flameGraph
	// Function is marked, and the graphs open on it unless Whole is set.
	Function string
	Whole    bool
	// Problems say why a profile has no graph.
	Problems []string
}

type flameGraph struct {
	Name, Caption string
	Difference    bool
	Index         int // in pageData.Flames

	path   string
	scale  flame.Scale
	whole  string // what scale.Total is
	bytes  bool
	scaled bool // to that, once it is drawn
}

// totalText says what a graph adds up to.
func (g *flameGraph) totalText(drawn flame.Graph) string {
	switch {
	case drawn.Scaled:
		return fmt.Sprintf(", scaled to %s of %s", g.whole, wording.Duration(drawn.Total))
	case g.bytes:
		return ": " + wording.Bytes(drawn.Total) + " in all"
	case g.Difference && drawn.Total < 0:
		return ": " + wording.Duration(-drawn.Total) + " less in all, as sampled"
	case g.Difference:
		return ": " + wording.Duration(drawn.Total) + " more in all, as sampled"
	}
	return ": " + wording.Duration(drawn.Total) + " in all, as sampled"
}

// flameDrawer draws the profiles of a result folder while there is room.
type flameDrawer struct {
	folder fs.FS
	stacks [][]byte
	size   int
	viewer flame.Viewer
}

func (d *flameDrawer) finding(f view.Finding) flameSet {
	cpu := flameGraph{Name: "CPU", Caption: "Processor time over the whole loop", path: f.CPUProfile}
	ordinary := "an ordinary tick"
	if loop := f.Loop; loop != nil {
		if loop.Iterations > 0 {
			cpu.Caption, cpu.scale.Iterations = fmt.Sprintf("Processor time in one loop of tick %d, summed over threads", f.Tick), loop.Iterations
		}
		if loop.OrdinaryTick != nil {
			ordinary = fmt.Sprint("ordinary tick ", *loop.OrdinaryTick)
		}
	}
	difference := flameGraph{Name: "Difference from an ordinary tick", Caption: fmt.Sprintf("Tick %d minus %s", f.Tick, ordinary), Difference: true, path: f.DiffProfile}
	wall := flameGraph{Name: "Wall clock", Caption: "Time running or waiting, over the whole loop", path: f.WallProfile}
	heap := flameGraph{Name: "Allocations", Caption: "Bytes allocated in the profiled ticks", path: f.HeapProfile, bytes: true}

	if f.Scaled() {
		difference.Caption = fmt.Sprintf("What tick %d adds to %s", f.Tick, ordinary)
		difference.scale.Total, difference.whole = f.Excess, "the excess"
	}
	if f.Spread() {
		cpu.scale.Total, cpu.whole = f.Whole(), "the tick's time"
	}

	graphs := []flameGraph{cpu, difference, wall, heap}
	switch f.Cause {
	case result.CauseBlocked:
		graphs = []flameGraph{wall, difference, cpu, heap}
	case result.CauseGC:
		graphs = []flameGraph{heap, cpu, difference, wall}
	}
	set := d.draw(f.Function, f.Spread(), graphs...)
	// The graph whose figures agree with the incident's comes first.
	if i := slices.IndexFunc(set.Graphs, func(g flameGraph) bool { return g.scaled }); i > 0 && !f.Spread() {
		set.Graphs[0], set.Graphs[i] = set.Graphs[i], set.Graphs[0]
	}
	return set
}

func (d *flameDrawer) comparison(c *result.Comparison) flameSet {
	return d.draw(c.Function, false, flameGraph{Name: "Head minus base", Caption: "One tick of the head minus one of the base", Difference: true, path: c.DiffProfile})
}

func (d *flameDrawer) draw(function string, whole bool, graphs ...flameGraph) flameSet {
	set := flameSet{Whole: whole}
	if function != "" {
		set.Function = flame.Name(function)
	}
	var err error
	for _, g := range slices.DeleteFunc(graphs, func(g flameGraph) bool { return g.path == "" }) {
		// A difference follows the profile that it was taken from. If that one is
		// empty, it would show the slow tick as quicker in everything.
		if g.Difference && errors.Is(err, flame.ErrNoSamples) {
			continue
		}
		if err = d.add(&g); err != nil {
			set.Problems = append(set.Problems, fmt.Sprintf("No flame graph of %s: the profile %v.", g.path, err))
		} else {
			set.Graphs = append(set.Graphs, g)
		}
	}
	return set
}

func (d *flameDrawer) add(g *flameGraph) error {
	if d.size > pageFlameBytes {
		return errNoRoom
	}
	drawn, err := flame.Draw(d.folder, g.path, g.scale)
	if err != nil {
		return err
	}
	d.size += len(drawn.Stacks)
	if d.size > pageFlameBytes {
		return errNoRoom
	}
	g.Caption, g.scaled = g.Caption+g.totalText(drawn), drawn.Scaled
	if drawn.Thinned {
		g.Caption += ", with the smallest and deepest calls merged"
	}
	g.Index, d.stacks, d.viewer = len(d.stacks), append(d.stacks, drawn.Stacks), drawn.Viewer
	return nil
}

var errNoRoom = errors.New("does not fit on this page")

// assets returns pprof's viewer, if any graph was drawn. Its styles are confined
// to the graphs. Its script is wrapped in a function, whose parameters hide the
// globals that it would use: web/flame.js passes each graph its own.
func (d *flameDrawer) assets() (style, script string) {
	if len(d.stacks) == 0 {
		return "", ""
	}
	script = "// The flame graph of github.com/google/pprof. Copyright Google Inc., Apache License 2.0.\n" +
		"function pprofViewer({ window, document, history, viewer, pprofQuoteMeta }) {\n" + d.viewer.Script + "\nreturn stackViewer;\n}\n"
	return ":where(.flame) {\n" + d.viewer.Style + "}\n", script
}
