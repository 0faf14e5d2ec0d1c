package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/timing"
)

func saveNothing(dst []byte) []byte { return dst }
func loadNothing([]byte) error      { return nil }

func stateless(tasks ...game.Task) game.Spec {
	return game.Spec{Step: func(*game.Frame) {}, Tasks: tasks, Save: saveNothing, Load: loadNothing}
}

func TestWhatTheGameSees(t *testing.T) {
	var seen []string
	note := func(name string) func(*game.Frame) {
		return func(f *game.Frame) {
			s := name + strconv.Itoa(f.Number())
			if f.Resimulating() {
				s += "r"
			}
			if f.Confirmed() {
				s += "c"
			}
			seen = append(seen, s)
		}
	}
	plain := stateless()
	plain.Step = note("step")
	tasks := stateless(
		game.Task{Name: "sound", When: game.OnConfirm, Run: note("sound")},
		game.Task{Name: "draw", When: game.RenderOnly, After: []string{"step"}, Run: note("draw")},
		game.Task{Name: "step", Run: note("step")},
	)
	for _, c := range []struct {
		spec         game.Spec
		ticks, depth int
		want         string
	}{
		{plain, 4, 2, "step0 step0r step1 step0rc step1r step2 step1rc step2r step3"},
		{tasks, 2, 0, "step0c draw0c sound0c step1c draw1c sound1c"},
		{tasks, 3, 2, "step0 draw0 step0r step1 draw1 step0rc step1r step2 draw2 sound0c sound1c sound2c"},
	} {
		seen = nil
		play(t, c.spec, forced(c.ticks, c.depth), 2, 0)
		if got := strings.Join(seen, " "); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
	seen = nil
	l := forced(1, 0)
	e := start(t, tasks, l, 1)
	e.SkipConfirmation(true)
	if _, err := e.Run(l.Cursor().Next()); err != nil || len(seen) != 2 {
		t.Errorf("without confirmation ran %v, %v", seen, err)
	}
}

func TestExclusiveTasksKeepTheirOrder(t *testing.T) {
	var ran string
	task := func(name string, priority int, after ...string) game.Task {
		return game.Task{Name: name, Priority: priority, After: after, Exclusive: []string{"x"}, Run: func(*game.Frame) { ran += name }}
	}
	play(t, stateless(task("b", 0, "a"), task("c", 5), task("a", 1), task("d", 9)), forced(30, 0), 4, 0)
	if ran != strings.Repeat("abcd", 30) {
		t.Errorf("ran %s", ran)
	}
}

func TestFixUpFollowsAllParts(t *testing.T) {
	var loaded atomic.Int32
	var atFixUp []int32
	spec := game.Spec{
		FixUp: func() { atFixUp = append(atFixUp, loaded.Swap(0)) },
		Step: func(*game.Frame) {
			if loaded.Load() != 0 {
				t.Error("a step ran before the fix-up")
			}
		},
	}
	for i := range 5 {
		spec.Parts = append(spec.Parts, game.Part{Name: strconv.Itoa(i), Save: saveNothing, Load: func([]byte) error { loaded.Add(1); return nil }})
	}
	play(t, spec, forced(11, 3), 4, 0)
	if !slices.Equal(atFixUp, slices.Repeat([]int32{5}, 10)) {
		t.Errorf("parts loaded at each fix-up: %v", atFixUp)
	}
}

func TestWhatTheChecksumCovers(t *testing.T) {
	sum := func(own func() uint64, values ...byte) uint64 {
		spec := game.Spec{Step: func(*game.Frame) {}, Checksum: own}
		for i, v := range values {
			save := func(dst []byte) []byte { return append(dst, v) }
			spec.Parts = append(spec.Parts, game.Part{Name: strconv.Itoa(i), Cosmetic: i == 2, Save: save, Load: loadNothing})
		}
		return checksum(t, start(t, spec, forced(1, 0), 1))
	}
	base := sum(nil, 1, 2, 3)
	if sum(nil, 1, 2, 4) != base {
		t.Error("a cosmetic part is hashed")
	}
	if sum(nil, 0, 2, 3) == base || sum(nil, 1, 0, 3) == base || sum(nil, 2, 1, 3) == base {
		t.Error("a gameplay part or its place is not hashed")
	}
	if got := sum(func() uint64 { return 42 }, 1); got != 42 {
		t.Errorf("the game's own checksum became %d", got)
	}
}

func TestRecord(t *testing.T) {
	l := forced(3, 1)
	e, c := start(t, newSpec("parts"), l, 2), l.Cursor()
	var tick *timing.Tick
	var zones []string
	for range l.Ticks {
		var err error
		tick, err = e.Run(c.Next())
		must(t, err)
		zones = append(zones, tick.NewZones...)
	}
	var steps []string
	for i, step := range tick.Steps {
		from, to := tick.Bounds(i)
		spans := tick.StepSpans(nil, i)
		for _, s := range spans {
			if s.Start < from || s.End < s.Start || s.End > to {
				t.Errorf("span %+v is outside step %d", s, i)
			}
		}
		steps = append(steps, fmt.Sprintf("%s %d: %d", step.Phase.Name(), step.Frame, len(spans)))
	}
	if got, want := strings.Join(steps, ", "), "restore 1: 4, resimulate 1: 11, save 2: 3, render 2: 12, save 3: 3, confirm 1: 1"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if !slices.Equal(tick.PartBytes, []int{8, 24, 1}) || !slices.Equal(zones, []string{"step", "cells", "sound"}) || len(tick.ZoneSpans) != 19 {
		t.Errorf("parts %v, zones %v in %d spans", tick.PartBytes, zones, len(tick.ZoneSpans))
	}
	times := make([]int64, len(zones))
	for _, s := range tick.ZoneSpans {
		times[s.Task] += s.End - s.Start
	}
	if !slices.Equal(times, tick.ZoneTimes) {
		t.Errorf("zone totals are %v, their spans add up to %v", tick.ZoneTimes, times)
	}
}

func TestZonesNestAndOverflow(t *testing.T) {
	spec := stateless()
	spec.Step = func(f *game.Frame) {
		defer f.Zone("outer").End()
		for i := range 2 * maxZoneSpans {
			f.Zone(strconv.Itoa(i)).End()
		}
	}
	l := forced(1, 0)
	tick, err := start(t, spec, l, 1).Run(l.Cursor().Next())
	must(t, err)
	var inner int64
	for _, time := range tick.ZoneTimes[1:] {
		inner += time
	}
	if len(tick.NewZones) != maxZones || tick.NewZones[maxZones-1] != otherZones || len(tick.ZoneSpans) != maxZoneSpans || inner > tick.ZoneTimes[0] {
		t.Errorf("%d names, %d spans, %d ns inside %d", len(tick.NewZones), len(tick.ZoneSpans), inner, tick.ZoneTimes[0])
	}
}

func explode() { panic("boom") }

func TestFaultsAreNamed(t *testing.T) {
	saves := 0
	save := func(dst []byte) []byte {
		saves++
		if saves > 1 {
			explode()
		}
		return dst
	}
	load := func([]byte) error { explode(); return nil }
	refuse := func([]byte) error { return errors.New("boom") }
	for _, c := range []struct {
		kind, want string
		damage     func(*game.Spec)
	}{
		{"bytes", "step: boom", func(s *game.Spec) { s.Step = func(*game.Frame) { explode() } }},
		{"bytes", "state: boom", func(s *game.Spec) { s.Save = save }},
		{"bytes", "state: boom", func(s *game.Spec) { s.Load = load }},
		{"bytes", "state: load failed: boom", func(s *game.Spec) { s.Load = refuse }},
		{"parts", "derive: boom", func(s *game.Spec) { s.Tasks[3].Run = func(*game.Frame) { explode() } }},
		{"parts", "sound: boom", func(s *game.Spec) { s.Tasks[5].Run = func(*game.Frame) { explode() } }},
		{"parts", "cells: boom", func(s *game.Spec) { s.Parts[1].Save = save }},
		{"parts", "drawn: boom", func(s *game.Spec) { s.Parts[2].Load = load }},
		{"parts", "cells: load failed: boom", func(s *game.Spec) { s.Parts[1].Load = refuse }},
		{"parts", "fix-up: boom", func(s *game.Spec) { s.FixUp = explode }},
		{"slots", "state: load failed: boom", func(s *game.Spec) { s.LoadSlot = func(int) error { return refuse(nil) } }},
		{"slots", "checksum: boom", func(s *game.Spec) { s.Checksum = func() uint64 { explode(); return 0 } }},
	} {
		saves = 0
		spec, l := newSpec(c.kind), forced(3, 1)
		c.damage(&spec)
		e, cursor := start(t, spec, l, 2), l.Cursor()
		var err error
		for err == nil && cursor.Tick < l.Ticks {
			_, err = e.Run(cursor.Next())
			if err == nil {
				_, err = e.Checksum()
			}
		}
		e.Park()
		panics := !strings.Contains(c.want, "load failed")
		if f, ok := errors.AsType[*Fault](err); !ok || f.Error() != c.want || f.Panic != panics || strings.Contains(f.Stack, "engine.explode") != panics {
			t.Errorf("%s: got %#v, want %q", c.kind, err, c.want)
		}
	}
}

func TestBadGraphsAreRefused(t *testing.T) {
	run := func(*game.Frame) {}
	for want, task := range map[string]game.Task{
		"missing":               {Name: "a", After: []string{"missing"}, Run: run},
		"nothing to resimulate": {Name: "a", When: game.RenderOnly, Run: run},
	} {
		g, err := game.New(stateless(task))
		must(t, err)
		if _, err := New(g, Options{Workers: 1, Window: 2}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestTickDoesNotAllocate(t *testing.T) {
	for _, kind := range []string{"bytes", "parts"} {
		l := forced(101, 7)
		e, c := start(t, newSpec(kind), l, 2), l.Cursor()
		e.NoteWaits(kind == "bytes")
		if n := testing.AllocsPerRun(100, func() {
			if _, err := e.Run(c.Next()); err != nil {
				t.Fatal(err)
			}
		}); n != 0 {
			t.Errorf("%s: %v allocations a tick", kind, n)
		}
	}
}

func TestGrowingStateFindsRoom(t *testing.T) {
	spec, l := newSpec("growing"), forced(100, 7)
	save, cramped := spec.Save, 0
	spec.Save = func(dst []byte) []byte {
		saved := save(dst)
		if len(saved) > cap(dst) {
			cramped++
		}
		return saved
	}
	play(t, spec, l, 1, 0)
	if cramped != 1 {
		t.Errorf("%d saves had to grow their buffer, want only the first", cramped)
	}
}
