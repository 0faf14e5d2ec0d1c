package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/internal/engine/link/linktest"
	"github.com/rbbench/rbbench/internal/plan"
)

// served is a program on a goroutine. It fails the test if a request's frame is not the game's.
type served struct {
	t        *testing.T
	conn     *link.Conn
	messages int
	frame    int64
	slots    map[int64]int64 // the frame in each
}

func (s *served) Exchange(requests ...link.Record) ([]link.Record, error) {
	s.messages++
	for _, r := range requests {
		got, want := r.B, s.frame
		switch r.Kind {
		case link.Load:
			want, s.frame = s.slots[r.A], s.slots[r.A]
		case link.Save:
			s.slots[r.A] = s.frame
		case link.Advance:
			got, s.frame = r.A, s.frame+1
		default:
			continue
		}
		if got != want {
			s.t.Errorf("a %v says frame %d, and it is %d", r.Kind, got, want)
		}
	}
	if err := s.conn.Send(requests...); err != nil {
		return nil, err
	}
	return s.conn.Receive()
}

func serve(t *testing.T, spec game.Spec, window int, tamper func([]link.Record) []link.Record) (*Engine, *served) {
	gameIn, requests := io.Pipe()
	replies, gameOut := io.Pipe()
	t.Cleanup(func() { requests.Close() })
	w := game.Workload{Players: 1, InputSize: 1, New: func(game.Setup) (game.Game, error) { return game.New(spec) }}
	go linktest.Program{Workload: w, Tamper: tamper}.ServeOn(gameIn, gameOut)
	s := &served{t: t, conn: link.NewConn(replies, requests), slots: map[int64]int64{}}
	_, _ = s.conn.Receive()
	reply, _ := s.Exchange(link.Starting(game.Setup{Players: 1}, Slots(window), 1)...)
	g, err := link.ReadGame(reply, 1)
	if err != nil {
		t.Fatal(err)
	}
	e, err := NewForProgram(s, g, Options{InputSize: 1, Window: window})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(e.Close)
	return e, s
}

// summing is a game of bytes or, with slots, one whose loads spoil them.
func summing(slots bool) game.Spec {
	sum, kept := uint64(1), map[int]uint64{}
	spec := game.Spec{Step: func(f *game.Frame) {
		defer f.Zone("sum").End()
		sum = sum*31 + uint64(f.Number())
		f.Observe("passes", 1)
		f.StartEffect(game.Effect{Name: "tick", ID: uint64(f.Number()), Frames: 1})
	}}
	if slots {
		spec.SaveSlot, spec.Checksum = func(slot int) { kept[slot] = sum }, func() uint64 { return sum }
		spec.LoadSlot = func(slot int) error { sum, kept[slot] = kept[slot], 0; return nil }
	} else {
		spec.Save = func(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, sum) }
		spec.Load = func(src []byte) error { sum = binary.LittleEndian.Uint64(src); return nil }
	}
	return spec
}

// playAll returns each tick's checksum. With loops, it runs each tick three times.
func playAll(t *testing.T, e *Engine, plans *plan.List, loops bool) (sums []uint64) {
	for cursor := plans.Cursor(); cursor.Tick < plans.Ticks; {
		p, errs := cursor.Next(), []error(nil)
		if loops {
			errs = append(errs, e.PrepareRewind(p))
		}
		_, err := e.Run(p)
		for i := 0; loops && i < 2; i++ {
			errs = append(errs, err, e.Rewind(p))
			_, err = e.Run(p)
		}
		sum, sumErr := e.Checksum()
		if err = errors.Join(append(errs, err, sumErr)...); err != nil {
			t.Fatal(err)
		}
		sums = append(sums, sum)
	}
	return sums
}

func TestAProgramEndsEachTickAsInAStraightRun(t *testing.T) {
	inputs := plan.NewInputs(20, 1, 1)
	for _, slots := range []bool{false, true} {
		e, _ := serve(t, summing(slots), 2, nil)
		want := playAll(t, e, plan.Straight(inputs, 20), false)
		for _, saving := range []plan.Saving{{Strategy: plan.SaveAll}, {Strategy: plan.SaveConfirmed}} {
			for depth := range 4 {
				plans := plan.ForcedWith(inputs, 20, depth, saving)
				e, _ := serve(t, summing(slots), plans.Window, nil)
				if got := playAll(t, e, plans, true); !slices.Equal(got, want) {
					t.Errorf("slots %v, %v, depth %d: got %x, want %x", slots, saving, depth, got, want)
				}
			}
		}
	}
}

func TestATickAndItsChecksumAreOneMessage(t *testing.T) {
	plans := plan.Forced(plan.NewInputs(20, 1, 1), 20, 7)
	e, program := serve(t, summing(false), plans.Window, nil)
	before := program.messages
	if playAll(t, e, plans, false); program.messages-before != plans.Ticks {
		t.Errorf("%d ticks took %d messages", plans.Ticks, program.messages-before)
	}
}

func TestAWarmUpLeavesNoTrace(t *testing.T) {
	plans := plan.Forced(plan.NewInputs(20, 1, 1), 20, 3)
	for _, slots := range []bool{false, true} {
		var seen [2]string
		for rounds := range seen {
			e, program := serve(t, summing(slots), plans.Window, nil)
			before := program.messages
			if err := e.WarmUp(plans, 10, func(round int) bool { return round < 2*rounds }); err != nil || program.messages-before < 20*rounds {
				t.Fatalf("%d messages (%v)", program.messages-before, err)
			}
			announced := len(e.zones.announced)
			sums := playAll(t, e, plans, false)
			observed, _ := e.Observations()
			seen[rounds] = fmt.Sprint(announced, sums, observed, e.Effects())
		}
		if seen[0] != seen[1] {
			t.Errorf("cold %s\nwarm %s", seen[0], seen[1])
		}
	}
}

func TestSpansThatCannotBeRightAreRefused(t *testing.T) {
	spec := summing(false)
	spec.Tasks = []game.Task{{Name: "move", Run: spec.Step}, {Name: "collide", After: []string{"move"}, Run: spec.Step}}
	for want, change := range map[string]func(task int64) int64{
		`"collide" began before "move" had ended`: func(task int64) int64 { return 1 - task },
		"of task 2, and it declared 2":            func(task int64) int64 { return task + 1 },
	} {
		e, _ := serve(t, spec, 2, func(m []link.Record) []link.Record {
			for i := range m {
				if m[i].Kind == link.Span {
					m[i].D = change(m[i].D)
				}
			}
			return m
		})
		if _, err := e.Run(plan.Straight(plan.NewInputs(1, 1, 1), 1).Cursor().Next()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
