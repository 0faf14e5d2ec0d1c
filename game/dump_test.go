package game

import (
	"math"
	"strings"
	"testing"
)

type point struct{ x, y int32 }

type link struct {
	id   int
	next *link
}

func wantDump[T any](t *testing.T, state *T, lines ...string) {
	t.Helper()
	want := "kept\n" + strings.Join(lines, "\n") + "\n"
	for range 20 { // map order differs each time
		if got := string(AppendDump([]byte("kept\n"), state)); got != want {
			t.Fatalf("got\n%swant\n%s", got, want)
		}
	}
}

func TestDumpNamesEveryLeaf(t *testing.T) {
	wantDump(t, &struct {
		players [1]struct{ pos point }
		Shots   []uint8
		none    []point
		name    string
		over    bool
		target  *point
		shape   any
		cache   int `rbbench:"-"`
		_       int
		hook    func()
		events  chan int
		address uintptr
	}{Shots: []uint8{255}, name: "a\nb", shape: point{1, -2}, cache: 1, hook: t.Fail, address: 1},
		"players[0].pos.x = 0", "players[0].pos.y = 0", "Shots.len = 1", "Shots[0] = 255", "none.len = 0", `name = "a\nb"`,
		"over = false", "target = nil", "shape.type = game.point", "shape.x = 1", "shape.y = -2")
	wantDump(t, new(7), "state = 7")
	wantDump(t, (*point)(nil), "state = nil")
}

func TestDumpTellsFloatsApart(t *testing.T) {
	wantDump(t, &struct {
		wide   [4]float64
		narrow map[int]float32
		z      complex64
	}{
		[4]float64{math.Copysign(0, -1), math.Nextafter(1, 2), math.Inf(1), math.Float64frombits(0x7ff8000000000002)},
		map[int]float32{0: 0.1, 1: math.Float32frombits(0x7f800001)}, 1 - 2i,
	},
		"wide[0] = -0", "wide[1] = 1.0000000000000002", "wide[2] = +Inf", "wide[3] = NaN(0x7ff8000000000002)",
		"narrow.len = 2", "narrow[0] = 0.1", "narrow[1] = NaN(0x7f800001)", "z = (1, -2)")
}

func TestDumpSortsMaps(t *testing.T) {
	wantDump(t, &struct {
		ids     map[int]bool
		names   map[string]int
		cells   map[point]int
		mixed   map[any]int
		objects map[*link]int
	}{
		map[int]bool{10: true, 9: false, -1: true}, map[string]int{"b": 1, "a = b": 2}, map[point]int{{2, 1}: 1, {1, 2}: 2},
		map[any]int{1: 1, uint8(1): 2}, map[*link]int{{id: 1}: 6, {id: 1}: 5},
	},
		"ids.len = 3", "ids[-1] = true", "ids[9] = false", "ids[10] = true",
		"names.len = 2", `names["a \x3d b"] = 2`, `names["b"] = 1`,
		"cells.len = 2", "cells[{1 2}] = 2", "cells[{2 1}] = 1",
		"mixed.len = 2", "mixed[int(1)] = 1", "mixed[uint8(1)] = 2",
		"objects.len = 2", "objects[&{1 nil}] = 5", "objects[&{1 nil}#2] = 6")
}

func TestDumpEndsOnCycles(t *testing.T) {
	ring := &link{id: 1}
	ring.next = &link{2, ring}
	wantDump(t, ring, "id = 1", "next.id = 2", "next.next = (same as state)")

	type nest []nest
	type web map[int]web
	n, w := make(nest, 1), web{}
	n[0], w[0] = n, w
	wantDump(t, &struct {
		n nest
		w web
	}{n, w}, "n.len = 1", "n[0].len = 1", "n[0] = (same as n)", "w.len = 1", "w[0].len = 1", "w[0] = (same as w)")
}

func TestDumpStopsAtItsDepth(t *testing.T) {
	var list *link
	for id := range 100_000 {
		list = &link{id, list}
	}
	if text := string(AppendDump(nil, list)); !strings.HasSuffix(text, ".next = (too deep)\n") || strings.Count(text, "\n") > maxDumpDepth {
		t.Errorf("%d bytes, which end in %q", len(text), text[len(text)-30:])
	}
}

func BenchmarkDumpOneMiB(b *testing.B) {
	type unit struct{ pos, vel point }
	state := struct{ units []unit }{make([]unit, 1<<16)}
	for i := range state.units {
		state.units[i] = unit{point{int32(i), -int32(i)}, point{3, 1000}}
	}
	text := AppendDump(nil, &state)
	b.SetBytes(1 << 20)
	b.ReportAllocs()
	for b.Loop() {
		text = AppendDump(text[:0], &state)
	}
}
