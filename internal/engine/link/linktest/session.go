package linktest

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/scheduler"
)

// noThread is above any id that Linux gives. The workers' ids are made up from it.
const noThread = 1 << 30

// session is one game that is being served.
type session struct {
	workload game.Workload
	settings []game.Setting
	game     game.Game
	spec     game.Spec
	slots    [][][]byte // by slot and part
	pool     *scheduler.Pool
	graphs   map[game.When]*scheduler.Graph // of the passes that run such tasks
	pass     game.Pass

	mu    sync.Mutex
	reply []link.Record
}

func (s *session) add(r link.Record) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reply = append(s.reply, r)
	return len(s.reply) - 1
}

func (s *session) carryOut(r link.Record) (err error) {
	done := link.Record{Kind: link.Done, A: scheduler.Now()}
	switch r.Kind {
	case link.Setting:
		s.settings = append(s.settings, game.Setting{Name: r.Text(0), Value: r.Text(1)})
		return nil
	case link.Start:
		return s.start(r)
	case link.Load:
		err = s.load(int(r.A))
	case link.Save:
		done.C = s.save(int(r.A))
	case link.Advance, link.Confirm:
		err = s.simulate(r)
	case link.Checksum:
		done.C = int64(s.checksum(int(r.A)))
	case link.Dump:
		s.add(link.Record{Kind: link.Bytes, Data: s.spec.Dump(nil)})
	case link.Export:
		for _, part := range s.slots[r.A] {
			s.add(link.Record{Kind: link.Bytes, Data: part})
		}
	case link.Import:
		s.slots[r.A][r.B] = bytes.Clone(r.Data)
	case link.Bot:
		input := bytes.Clone(r.Data)
		s.workload.Bot(s.game, game.Turn{Frame: int(r.A), Player: int(r.B), Random: uint64(r.C), Input: input})
		s.add(link.Record{Kind: link.Bytes, Data: input})
	default:
		return nil
	}
	if done.B = scheduler.Now(); err == nil {
		s.add(done)
	}
	return err
}

func (s *session) start(r link.Record) error {
	g, err := s.workload.New(game.Setup{Seed: uint64(r.A), Players: int(r.B), Content: r.Text(0), Settings: s.settings})
	if err != nil {
		return err
	}
	s.game, s.spec = g, game.SpecOf(g)
	slots := s.spec.SaveSlot != nil
	s.add(link.Record{Kind: link.Ready, A: link.FlagIf(link.GivesBytes, !slots) | link.FlagIf(link.LoadUsesSlot, slots) |
		link.FlagIf(link.LiveChecksum, s.spec.Checksum != nil) | link.FlagIf(link.GivesDump, s.spec.Dump != nil)})
	for _, part := range s.spec.Parts {
		s.add(link.Record{Kind: link.Part, A: link.FlagIf(1, part.Cosmetic), Data: link.Texts(part.Name)})
	}
	if len(s.spec.Parts) == 0 {
		s.spec.Parts = []game.Part{{Save: s.spec.Save, Load: s.spec.Load}}
	}
	for range r.C {
		s.slots = append(s.slots, make([][]byte, len(s.spec.Parts)))
	}
	s.listen()
	return s.declareTasks(int(r.D))
}

func (s *session) declareTasks(workers int) error {
	var tasks []scheduler.Task
	for _, t := range s.spec.Tasks {
		s.add(link.Record{Kind: link.Task, A: int64(t.When), Data: link.Texts(t.Name, strings.Join(t.After, ","))})
		tasks = append(tasks, scheduler.Task{Name: t.Name, After: t.After, Exclusive: t.Exclusive, Chunks: t.Chunks(), Run: func(_, chunk int) { t.RunChunk(s.pass.Frame(), chunk) }})
	}
	if tasks == nil {
		return nil
	}
	all, err := scheduler.Compile(tasks)
	if err != nil {
		return err
	}
	s.pool, s.graphs = scheduler.NewPool(scheduler.Options{Workers: workers}), map[game.When]*scheduler.Graph{}
	for when := range game.OnConfirm + 1 {
		s.graphs[when] = all.Only(func(i int) bool {
			return s.spec.Tasks[i].When == when || s.spec.Tasks[i].When == game.EveryPass && when == game.RenderOnly
		})
	}
	return nil
}

// listen turns what the game reports into records.
func (s *session) listen() {
	s.pass.InputSize = s.workload.InputSize
	s.pass.BeginZone = func(name string) int {
		return s.add(link.Record{Kind: link.Zone, A: scheduler.Now(), Data: link.Texts(name)})
	}
	s.pass.EndZone = func(id int) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.reply[id].B = scheduler.Now()
	}
	s.pass.Observe = func(name string, value float64) {
		s.add(link.Record{Kind: link.Observe, A: int64(math.Float64bits(value)), Data: link.Texts(name)})
	}
	s.pass.StartEffect = func(e game.Effect) {
		place, _ := binary.Append(nil, binary.LittleEndian, e.At) // fails only for other types
		s.add(link.Record{Kind: link.StartEffect, A: int64(e.ID), B: int64(e.Frames), C: link.FlagIf(link.ConfirmedOnly, e.ConfirmedOnly), Data: append(place, e.Name...)})
	}
	s.pass.StopEffect = func(name string, id uint64) {
		s.add(link.Record{Kind: link.StopEffect, A: int64(id), Data: link.Texts(name)})
	}
}

func (s *session) simulate(r link.Record) error {
	p, when := &s.pass, game.RenderOnly
	p.Number, p.Inputs, p.Resimulating, p.Confirmed, p.Fencepost = int(r.A), r.Data, r.B&link.Resimulating != 0, r.B&link.Confirmed != 0, nil
	if r.B&link.Verifying != 0 {
		p.Fencepost = func(name string, sum uint64) {
			s.add(link.Record{Kind: link.Fencepost, A: int64(sum), Data: link.Texts(name)})
		}
	}
	switch {
	case s.pool == nil:
		s.spec.Step(p.Frame())
		return nil
	case r.Kind == link.Confirm:
		when, p.Confirmed = game.OnConfirm, true
	case p.Resimulating:
		when = game.EveryPass
	}
	spans := make([]scheduler.Span, s.graphs[when].Len())
	err := s.pool.Run(s.graphs[when], spans)
	for _, span := range spans {
		s.add(link.Record{Kind: link.Span, A: span.Start, B: span.End, C: link.FlagIf(noThread+int64(span.Worker), span.Worker > 0), D: int64(span.Task)})
	}
	return err
}

func (s *session) save(slot int) (size int64) {
	if s.spec.SaveSlot != nil {
		s.spec.SaveSlot(slot)
		return 0
	}
	for i, part := range s.spec.Parts {
		began := scheduler.Now()
		s.slots[slot][i] = part.Save(s.slots[slot][i][:0])
		size += int64(len(s.slots[slot][i]))
		if len(s.spec.Parts) > 1 {
			s.add(link.Record{Kind: link.Span, A: began, B: scheduler.Now(), D: int64(i)})
			s.add(link.Record{Kind: link.PartSize, A: int64(len(s.slots[slot][i])), D: int64(i)})
		}
	}
	return size
}

func (s *session) load(slot int) (err error) {
	if s.spec.LoadSlot != nil {
		err = s.spec.LoadSlot(slot)
	}
	for i := 0; s.spec.LoadSlot == nil && i < len(s.spec.Parts) && err == nil; i++ {
		err = s.spec.Parts[i].Load(s.slots[slot][i])
	}
	if err == nil && s.spec.FixUp != nil {
		s.spec.FixUp()
	}
	return err
}

func (s *session) checksum(slot int) (sum uint64) {
	if s.spec.Checksum != nil {
		return s.spec.Checksum()
	}
	for i, part := range s.spec.Parts {
		if !part.Cosmetic {
			sum = xxh3.HashSeed(s.slots[slot][i], sum)
		}
	}
	return sum
}
