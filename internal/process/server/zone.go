package server

import (
	"context"
	"runtime/pprof"
	"slices"
	"sync"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/zonesink"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/superpause"
)

// zoneMarker labels the samples that fall inside one zone, and no others. It
// stands between the engine and the game, which slows every call a little and
// drops effects and observations. So it is only for a process that takes profiles.
type zoneMarker struct {
	name    string
	players int
	labels  context.Context

	mu      sync.Mutex
	workers map[*game.Frame]*zoneWorker // each worker has a frame of its own
	native  *superpause.Native          // the running profiler of a library, or nil
}

// zoneWorker is the frame that the game gets in place of one worker's.
type zoneWorker struct {
	marker *zoneMarker
	number int
	pass   game.Pass
	frame  *game.Frame
	open   int // how deep the zone is nested in itself
}

// The ids that a zoneWorker gives to zones.
const otherZone, markedZone = 0, 1

func newZoneMarker(name string, players int) *zoneMarker {
	labels := pprof.WithLabels(context.Background(), pprof.Labels("phase", protocol.ZonePhase, "task", name))
	return &zoneMarker{name: name, players: players, labels: labels, workers: map[*game.Frame]*zoneWorker{}}
}

// wrap returns g with its steps and tasks passing through z.
func (z *zoneMarker) wrap(g game.Game) (game.Game, error) {
	spec := game.SpecOf(g)
	spec.Tasks = slices.Clone(spec.Tasks)
	if spec.Step != nil {
		spec.Step = z.around(spec.Step, true)
	}
	for i, task := range spec.Tasks {
		hasInputs := task.When != game.OnConfirm
		if task.Split == nil {
			spec.Tasks[i].Run = z.around(task.Run, hasInputs)
			continue
		}
		split := *task.Split
		split.Run = func(f *game.Frame, lo, hi int) {
			w := z.enter(f, hasInputs)
			task.Split.Run(w.frame, lo, hi)
			w.leaveZone()
		}
		spec.Tasks[i].Split = &split
	}
	return game.New(spec)
}

func (z *zoneMarker) around(run func(*game.Frame), hasInputs bool) func(*game.Frame) {
	return func(f *game.Frame) {
		w := z.enter(f, hasInputs)
		run(w.frame)
		w.leaveZone()
	}
}

// enter readies the stand-in for f.
func (z *zoneMarker) enter(f *game.Frame, hasInputs bool) *zoneWorker {
	z.mu.Lock()
	w := z.workers[f]
	if w == nil {
		w = &zoneWorker{marker: z, number: len(z.workers)}
		w.pass.BeginZone, w.pass.EndZone, w.frame = w.begin, w.end, w.pass.Frame()
		zonesink.Attach(w.frame, w)
		z.workers[f] = w
	}
	z.mu.Unlock()
	p := &w.pass
	p.Number, p.Resimulating, p.Confirmed, p.Inputs = f.Number(), f.Resimulating(), f.Confirmed(), p.Inputs[:0]
	for player := 0; hasInputs && player < z.players; player++ {
		p.Inputs, p.InputSize = append(p.Inputs, f.Input(player)...), len(f.Input(player))
	}
	return w
}

func (w *zoneWorker) begin(name string) int {
	z := w.marker
	if name != z.name {
		return otherZone
	}
	w.open++
	switch {
	case w.open > 1:
	case z.native != nil:
		z.native.Begin(w.number, protocol.ZonePhase, w.pass.Number, name)
	default:
		pprof.SetGoroutineLabels(z.labels)
	}
	return markedZone
}

func (w *zoneWorker) end(id int) {
	switch {
	case id != markedZone:
	case w.open > 1:
		w.open--
	default:
		w.leaveZone()
	}
}

// ZoneID, AddZone and NeedsThreads make w a [zonesink.Sink], for a library that
// tells of its zones after the call.
func (w *zoneWorker) ZoneID(name string) int32 {
	if name == w.marker.name {
		return markedZone
	}
	return otherZone
}

func (w *zoneWorker) AddZone(zone zonesink.Zone) {
	if z := w.marker; zone.ID == markedZone && z.native != nil {
		z.native.Add(zone.Thread, zone.Start, zone.End, protocol.ZonePhase, w.pass.Number, z.name)
	}
}

func (*zoneWorker) NeedsThreads() bool { return true }

// leaveZone takes the label off, if it is on. A zone ends with its task at the latest.
func (w *zoneWorker) leaveZone() {
	switch {
	case w.open == 0:
	case w.marker.native != nil:
		w.marker.native.End(w.number)
	default:
		pprof.SetGoroutineLabels(context.Background())
	}
	w.open = 0
}

// unlabelled tells a library's profiler of the engine's tasks, so that it looks for their
// waits, but gives them no labels. The first workers of the profiler are the zones'.
type unlabelled struct {
	*superpause.Native
	first int
}

func (u unlabelled) Begin(worker int, _ string, _ int, _ string) {
	u.Native.Begin(u.first+worker, "", 0, "")
}
func (u unlabelled) End(worker int) { u.Native.End(u.first + worker) }

// zoneProfiler is [server.profiler] for a process that marks a zone.
func (s *server) zoneProfiler(kind superpause.Kind) superpause.Profiler {
	if !s.native {
		return kind
	}
	s.zone.native = superpause.NewNative(kind, 2*s.engine.Workers())
	s.engine.Notify(unlabelled{s.zone.native, s.engine.Workers()})
	return s.zone.native
}
