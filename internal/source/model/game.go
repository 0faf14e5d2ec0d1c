package model

import (
	"time"

	"github.com/rbbench/rbbench/game"
)

// lane is one chunk of one task: the unit that runs on a worker.
type lane struct {
	rounds int64
	spikes []laneSpike
	alloc  int

	// cell is the lane's gameplay state, nil unless it runs on every pass.
	cell      *cell
	players   int       // whose inputs it reads; 0 if they reach it through reads
	reads     []*cell   // of tasks that it comes after
	resources []*cell   // shared with the tasks that it excludes
	stores    []*memory // parts that it alone writes

	// Neither is ever read into gameplay state, which keeps the checksum clear
	// of costs and calibration.
	costResult uint64
	garbage    []byte

	_ [cacheLine]byte
}

type laneSpike struct {
	first, end int
	rounds     int64
}

func (l *lane) run(f *game.Frame) {
	frame := f.Number()
	value := uint64(frame)
	if l.cell != nil {
		value = l.simulate(f)
	}
	for _, m := range l.stores {
		m.update(value)
	}
	if l.alloc > 0 {
		l.garbage = make([]byte, l.alloc)
	}
	l.costResult = ordinaryCost(l.costResult|1, l.rounds)
	for _, s := range l.spikes {
		if s.first <= frame && frame < s.end {
			l.costResult = spikeCost(l.costResult|1, s.rounds)
		}
	}
}

// simulate folds all that the lane may read into its cell, so that a wrong
// restore or a wrong order of tasks changes the checksum for good.
func (l *lane) simulate(f *game.Frame) uint64 {
	value := mix(l.cell.value, uint64(f.Number()))
	for player := range l.players {
		for _, b := range f.Input(player) {
			value = mix(value, uint64(b))
		}
	}
	for _, c := range l.reads {
		value = mix(value, c.value)
	}
	for _, c := range l.resources {
		value = mix(value, c.value)
		c.value = value
	}
	l.cell.value = value
	return value
}

func (m *model) start(setup game.Setup) (game.Game, error) {
	rate := roundsPerNanosecond() * float64(setup.Int("scale")) / 100
	st := &state{seed: setup.Seed}
	lanes := make([][]lane, len(m.tasks))
	tasks := make([]game.Task, len(m.tasks))
	for i, t := range m.tasks {
		lanes[i] = t.lanes(rate, setup.Players, st)
		tasks[i] = m.declare(t, lanes[i])
	}
	m.connect(lanes, st, setup.Players)
	memories := st.allocate(m.parts)
	m.assignWriters(memories, lanes)
	parts := make([]game.Part, len(memories))
	for i, mem := range memories {
		parts[i] = game.Part{Name: mem.name, Cosmetic: mem.cosmetic, Save: mem.save, Load: mem.load}
	}
	return game.New(game.Spec{Tasks: tasks, Parts: parts})
}

// lanes shares the task's costs among its chunks.
func (t task) lanes(roundsPerNs float64, players int, st *state) []lane {
	share := func(cost time.Duration) int64 { return int64(float64(cost) * roundsPerNs / float64(t.chunks)) }
	var spikes []laneSpike
	for _, s := range t.spikes {
		spikes = append(spikes, laneSpike{s.frame, s.frame + s.frames, share(s.cost)})
	}
	lanes := make([]lane, t.chunks)
	for i := range lanes {
		lanes[i] = lane{rounds: share(t.cost + t.costPerPlayer*time.Duration(players)), spikes: spikes, alloc: (t.alloc + i) / t.chunks}
		if t.when == game.EveryPass {
			lanes[i].cell = st.newCell()
		}
	}
	return lanes
}

func (m *model) declare(t task, lanes []lane) game.Task {
	out := game.Task{Name: t.name, Exclusive: t.exclusive, Priority: t.priority, When: t.when}
	for _, d := range t.after {
		out.After = append(out.After, m.tasks[d].name)
	}
	if len(lanes) == 1 {
		out.Run = lanes[0].run
		return out
	}
	out.Split = &game.Split{
		Chunks: len(lanes),
		Len:    func() int { return len(lanes) },
		Run: func(f *game.Frame, lo, hi int) {
			for i := lo; i < hi; i++ {
				lanes[i].run(f)
			}
		},
	}
	return out
}

// connect gives each gameplay lane the cells that the graph makes safe to use.
func (m *model) connect(lanes [][]lane, st *state, players int) {
	resources := map[string]*cell{}
	for i, t := range m.tasks {
		if t.when != game.EveryPass {
			continue
		}
		for chunk := range lanes[i] {
			l := &lanes[i][chunk]
			for _, d := range t.after {
				if c := lanes[d][chunk%len(lanes[d])].cell; c != nil {
					l.reads = append(l.reads, c)
				}
			}
			if len(l.reads) == 0 {
				l.players = players
			}
		}
		// The chunks of one task do not exclude each other, so one acts for all.
		first := &lanes[i][0]
		for _, name := range t.exclusive {
			if resources[name] == nil {
				resources[name] = st.newCell()
			}
			first.resources = append(first.resources, resources[name])
		}
	}
}

// assignWriters gives each part one writer: for a cosmetic part, a render-only task
// if there is one.
func (m *model) assignWriters(memories []*memory, lanes [][]lane) {
	writers := map[game.When][]*lane{}
	for i, t := range m.tasks {
		writers[t.when] = append(writers[t.when], &lanes[i][0])
	}
	for i, mem := range memories {
		candidates := writers[game.EveryPass]
		if mem.cosmetic && len(writers[game.RenderOnly]) > 0 {
			candidates = writers[game.RenderOnly]
		}
		l := candidates[i%len(candidates)]
		l.stores = append(l.stores, mem)
	}
}
