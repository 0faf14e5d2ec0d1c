package native

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/engine/zonesink"
	"github.com/rbbench/rbbench/internal/plan"
)

func TestIsLibrary(t *testing.T) {
	for name, want := range map[string]bool{
		"./libgame.so": true, "libgame.so.1.2": true, "Game.DLL": true, "a/b.dylib": true,
		"fighter": false, "also": false, "game.so.toml": false, "x.so/model": false,
	} {
		if IsLibrary(name) != want {
			t.Errorf("IsLibrary(%q) is not %v", name, want)
		}
	}
}

func TestDefaults(t *testing.T) {
	if w := must(Open(edited(t, ""))); w.Name != "fixture" || w.Players != 2 || w.InputSize != game.PadSize {
		t.Errorf("got %+v", w)
	}
}

func TestDescriptionAndSetup(t *testing.T) {
	w := must(Open(edited(t, `PARAMS, game.name = "n", game.description = "d", game.players = 3, game.input_size = 5, game.create = create`)))
	setup := must(w.Setup(1<<40, game.Setting{Name: "mode", Value: "WILD"}))
	setup.Content = "/levels/één"
	spec := game.SpecOf(must(w.New(setup)))
	if got, want := string(spec.Dump([]byte("> "))), "> seed 1099511627776 players 3 content /levels/één size=3 mode=wild"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	w.New = nil
	want := game.Workload{Name: "n", Description: "d", Players: 3, InputSize: 5, Params: []game.Param{
		{Name: "size", Description: "how many", Default: "3", Min: 1, Max: 9},
		{Name: "mode", Default: "calm", Choices: []string{"calm", "wild"}},
	}}
	if !reflect.DeepEqual(w, want) {
		t.Errorf("got %+v, want %+v", w, want)
	}
}

func TestRatePlayersAndNoRollback(t *testing.T) {
	w := must(Open(edited(t, `PARAMS, game.rate = 29.97, game.players_param = "size", game.no_rollback = 1, game.create = create`)))
	if w.Rate != 29.97 || w.Players != 3 || !w.NoRollback {
		t.Errorf("got %+v", w)
	}
	if got := notes(must(w.New(must(w.Setup(1, game.Setting{Name: "size", Value: "7"}))))); !strings.Contains(got, "players 7 ") {
		t.Errorf("the game noted %q, want 7 players", got)
	}
}

func TestAbilitiesUnderRollback(t *testing.T) {
	const confirmed = "confirmed 0 confirmed 1 confirmed 2 "
	for edit, want := range map[string]string{
		"":                                  "",
		"SLOTS, game.save = 0":              "",
		"TASKS, PARTS, game.step = NULL":    confirmed,
		"game.create = add_tasks":           confirmed,
		"game.version.game_size += 8":       "",
		"game.version.task_size = 0, PARTS": "",
	} {
		t.Run(edit, func(t *testing.T) {
			// The fixture notes any serial callback that is off the loading thread.
			if got := notes(checkRollback(t, edited(t, edit))); got != want {
				t.Errorf("the game noted %q, want %q", got, want)
			}
		})
	}
}

func TestSerialCallbacksStayOnOneThread(t *testing.T) {
	g := create(edited(t, "TASKS, SLOTS, game.task_count = 3"))
	play(g, plan.Forced(inputs(1), 30, 7), 4, func(*timing.Tick) { runtime.GC() })
	if got := notes(g); got != "" {
		t.Errorf("the game noted %q", got)
	}
	var elsewhere sync.WaitGroup
	elsewhere.Go(func() { game.SpecOf(g).Checksum() })
	elsewhere.Wait()
	if notes(g) != "strayed " {
		t.Error("the fixture cannot tell threads apart")
	}
}

func TestDeclarations(t *testing.T) {
	g := create(edited(t, "TASKS, PARTS, game.fix_up = fix_up, game.checksum = checksum"))
	spec := game.SpecOf(g)
	var got []string
	for _, task := range spec.Tasks {
		got = append(got, fmt.Sprintf("%s %q %v %d %d %d", task.Name, task.After, task.Exclusive, task.Priority, task.When, task.Chunks()))
	}
	for _, part := range spec.Parts {
		got = append(got, fmt.Sprintf("%s %v", part.Name, part.Cosmetic))
	}
	want := []string{
		`fill [] [] -2 0 4`, `sum ["fill"] [total] 0 0 1`, `sparkle ["fill" "sum"] [] 0 1 1`, `confirm [] [] 0 2 1`,
		"total false", "sparks true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	must(0, g.Load(g.Save(nil)))
	if notes(g) != "fixed " || spec.Checksum() != 1<<63 {
		t.Errorf("the game noted %q, and its checksum is %#x", notes(g), spec.Checksum())
	}
}

func TestOlderTableLacksLaterFields(t *testing.T) {
	if game.SpecOf(create(edited(t, "game.version.game_size = offsetof(rbbench_game, dump)"))).Dump != nil {
		t.Error("a field beyond the table's size was read")
	}
}

func TestFrame(t *testing.T) {
	for _, step := range []string{"use_frame", "use_older_frame"} {
		t.Run(step, func(t *testing.T) { checkFrame(t, create(edited(t, "game.step = "+step)), step == "use_frame") })
	}
}

// checkFrame has a game report one of everything, through the log or by calls.
func checkFrame(t *testing.T, g game.Game, logged bool) {
	t.Helper()
	var got, zones []string
	pad := game.Pad{Buttons: game.A, StickX: -3, CStickY: 4, Trigger: 200}.Bytes()
	pass := game.Pass{
		Number: 7, Resimulating: true, Inputs: append(make([]byte, game.PadSize), pad[:]...), InputSize: game.PadSize,
		BeginZone:   func(name string) int { zones = append(zones, name); return len(zones) - 1 },
		EndZone:     func(id int) { got = append(got, zones[id]) },
		Fencepost:   func(name string, sum uint64) { got = append(got, fmt.Sprint(name, " ", sum)) },
		StartEffect: func(e game.Effect) { got = append(got, fmt.Sprint(e)) },
		StopEffect:  func(name string, id uint64) { got = append(got, fmt.Sprint(name, " ", id)) },
		Observe:     func(name string, value float64) { got = append(got, fmt.Sprint(name, " ", value)) },
	}
	frame := pass.Frame()
	if logged {
		pass.BeginZone, pass.EndZone = nil, nil
		listen(t, frame, func(name string, _ zonesink.Zone) { got = append(got, name) })
	}
	g.Step(frame)
	want := []string{"zone 0", "zone 1", "flags 710", "{hit 1099511628032 30 [-3 4 200] true}", "hum 9", "depth -0.1", "left open"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	got, pass.Resimulating, pass.Confirmed = nil, false, true
	g.Step(pass.Frame())
	if !slices.Contains(got, "flags 701") {
		t.Errorf("a confirmed frame gave %q", got)
	}
}

func TestReportedZonesBeyondTheDepthLimit(t *testing.T) {
	var begun, ended int
	pass := game.Pass{BeginZone: func(string) int { begun++; return 0 }, EndZone: func(int) { ended++ }}
	create(edited(t, "game.step = nest_deeply")).Step(pass.Frame())
	if begun != maxLiveDepth || ended != begun {
		t.Errorf("%d zones began and %d ended", begun, ended)
	}
}

func TestZonesOnSeveralWorkers(t *testing.T) {
	g := create(edited(t, "TASKS"))
	fill := game.SpecOf(g).Tasks[0]
	var workers sync.WaitGroup
	for chunk := range fill.Chunks() {
		workers.Go(func() {
			frame, zones := new(game.Pass).Frame(), 0
			listen(t, frame, func(string, zonesink.Zone) { zones++; runtime.Gosched() })
			for range 200 {
				fill.RunChunk(frame, chunk)
			}
			if zones != 200*16 {
				t.Errorf("worker %d had %d zones", chunk, zones)
			}
		})
	}
	workers.Wait()
}

func TestTicksAllocateNothing(t *testing.T) {
	plans := plan.Forced(inputs(1), ticks, 7)
	e := must(engine.New(create(edited(t, "game.step = use_frame")), engine.Options{InputSize: game.PadSize, Window: plans.Window}))
	defer e.Close()
	cursor := plans.Cursor()
	if n := testing.AllocsPerRun(ticks-1, func() { must(e.Run(cursor.Next())) }); n != 0 {
		t.Errorf("%v allocations a tick", n)
	}
}

func TestNamesOutlastTheirBuffer(t *testing.T) {
	table, buffer := new(nameTable), make([]byte, 1<<17)
	table.init()
	var got, want []string
	for i := range 3 * maxNames {
		want = append(want, strings.Repeat("n", i%3)+fmt.Sprint(i/2))
		copy(buffer, want[i])
		got = append(got, table.of(unsafe.String(&buffer[0], len(want[i]))))
	}
	if !slices.Equal(got, want) {
		t.Error("names changed")
	}
}
