package config

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

var workloads = source.Catalog{{Name: "first", Params: []game.Param{{Name: "size"}, {Name: "fast"}}}, {Name: "second"}, {Name: "third"}}

func load(t *testing.T, text string) (*File, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "c.toml")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func mustLoad(t *testing.T, text string) *File {
	t.Helper()
	f, err := load(t, text)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func resolve(d Draft, workloads source.Catalog, purpose Purpose) (settings.Run, error) {
	src, w, err := d.Game(workloads).Find(context.Background(), d.Timeout)
	if err != nil {
		return settings.Run{}, d.At("workload", err)
	}
	return d.Resolve(context.Background(), src, w, purpose)
}

func budgetsOf(r Draft) string {
	var all []string
	for _, b := range r.Budgets {
		all = append(all, fmt.Sprint(b.Name(), "=", b.Limit))
	}
	return strings.Join(all, " ")
}

func TestDefaultsAreValid(t *testing.T) {
	for _, key := range Keys {
		if err := new(Layer).Set(key, key.Default); key.Default != "" && err != nil {
			t.Errorf("%s: %v", key.Name, err)
		}
	}
}

func TestAWorkloadsOwnDefaults(t *testing.T) {
	server := source.Catalog{{Name: "server", Rate: 30, NoRollback: true}, {Name: "plain"}}
	for text, want := range map[string]string{
		"":                        "30 Hz, verified at 7, timed at 0",
		"workload = 'plain'":      "60 Hz, verified at 7, timed at 7",
		"rate = 60\nrollback = 7": "60 Hz, verified at 7, timed at 7",
		"rollback = 0":            "30 Hz, verified at 0, timed at 0",
		"net = 'wifi'":            "30 Hz, verified at 7, timed at 7",
		"net = 'off'":             "30 Hz, verified at 7, timed at 0",
	} {
		d := mustLoad(t, text).Draft("", Layer{})
		checked, errChecked := resolve(d, server, ForChecking)
		r, err := resolve(d, server, ForTiming)
		if err := errors.Join(errChecked, err); err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%g Hz, verified at %d, timed at %d", r.Rate, checked.Rollback, r.Rollback); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestBudgets(t *testing.T) {
	const scenario = "\n[[scenario]]\nname='s'\n"
	for text, want := range map[string]string{
		"":                           "tick.max=99",
		"budget = '12ms'":            "tick.max=12000000",
		"budget = 'OFF'":             "",
		"[Budget]\nTick.P99 = '2ns'": "tick.max=99 tick.p99=2",
		"[budget]\ntick = {max='off', p50='2ns'}\nalloc-bytes='1KiB'\nallocs=0":     "tick.p50=2 alloc_bytes.max=1024 allocs.max=0",
		"[budget]\ntask.a.B.p99='1ns'\ntask.'c.max'='2ns'\nzone.max='3ns'":          "tick.max=99 task.a.B.p99=1 task.c.max.max=2 zone.max.max=3",
		"[budget]\n'task.a.mean'='1ns'\npart.a.b.bytes=5\npart.c.save.p90='1us'":    "tick.max=99 task.a.mean=1 part.a.b.bytes.max=5 part.c.save.p90=1000",
		"budget.tick={max='1ns',p99='2ns'}" + scenario + "budget.tick.p99='3ns'":    "tick.max=1 tick.p99=3",
		"budget.tick={max='1ns',p99='2ns'}" + scenario + "budget.tick.p99='off'":    "tick.max=1",
		"budget={tick.p99='2ns',save='1ns'}" + scenario + "budget='off'":            "save.max=1",
		"\ufeffbudget='off'\r\n" + scenario + "[scenario.budget]\r\ntick='5ns'\r\n": "tick.max=5",
	} {
		r := mustLoad(t, text).Draft("s", Layer{})
		r.Budgets = r.BudgetsWith(99)
		if budgetsOf(r) != want {
			t.Errorf("%q gives %q, want %q", text, budgetsOf(r), want)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nrolback = 3":                                      `:2: unknown key "rolback": did you mean "rollback"?`,
		"novel = 1\nformat = 2":                              ":2: format 2 is newer",
		"rollback = 601":                                     ":1: rollback is \"601\": want a whole number from 0 to 600",
		"rollback = [1, 2]":                                  ":1: rollback is a list",
		"ticks = 1\nTicks = 2":                               ":2: ticks is given twice",
		"threshold = 0.03":                                   `write "0.03%" or "3%"`,
		"allocs = 0":                                         "goes under [budget]",
		"[budgte]":                                           `:1: unknown key "budgte": did you mean "budget"?`,
		"[budget]\nrestor = '1ms'":                           `:2: unknown budget "restor": did you mean "restore"?`,
		"[budget]\nseed = 1":                                 "move it above",
		"[budget.tick]\np98 = '1ms'":                         `:2: budget tick has no statistic "p98"`,
		"[budget]\ntick = 12":                                `:2: budget tick: "12" has no unit`,
		"[budget]\npart.world = 12":                          "want part.NAME.save",
		"[budget]\nallocs = -1":                              "is not a count",
		"budget = '1ms'\nbudget.allocs = 0":                  ":2: budget has a value on line 1",
		"[scenario]\nname = 'a'":                             "[[scenario]]",
		"\n[[scenario]]":                                     ":2: the scenario has no name",
		"[[scenario]]\nname = '../a'":                        ":2: scenario name \"../a\" cannot name a folder",
		"[[scenario]]\nname = 'Summary.md'":                  "is taken",
		"[[scenario]]\nname = 'a'\n[[scenario]]\nname = 'A'": ":4: two scenarios",
		"\nworkload = 'secnod'":                              `:2: no workload "secnod"`,
		"[set]\nsize = 1\ncolour = 1":                        `:3: first has no parameter "colour"`,
		"inputs = 'gone.csv'":                                ":1: there is no recording",
	} {
		f, err := load(t, text)
		if err == nil {
			_, err = resolve(f.Draft("", Layer{}), workloads, ForTiming)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestLayersBeatEachOther(t *testing.T) {
	f := mustLoad(t, `rollback = 1
ticks = 2
seed = 3
threshold = "0.5%"
inputs = 'in\a.csv'
set = { size = 1, fast = true }
[[scenario]]
name = "s"
rollback = 4
ticks = 5
set.size = 0x10`)
	var flags Layer
	if err := flags.Set(Keys[0], "0"); err != nil {
		t.Fatal(err)
	}
	r := f.Draft("S", flags)
	if got, want := fmt.Sprint(r.Rollback, r.Ticks, r.Seed, r.Rate, r.Threshold, r.Params), "0 5 3 60 0.005 [{fast true} {size 16}]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if want := filepath.Join(filepath.Dir(f.path), "in", "a.csv"); r.Inputs != want {
		t.Errorf("inputs are %s, want %s", r.Inputs, want)
	}
}

func TestSelect(t *testing.T) {
	f := mustLoad(t, "scenario = [{name='a'}, {name='b', workload='second'}, {name='c', workload='first'}]")
	for _, c := range []struct{ workload, names, want string }{
		{"", "", "a b c"}, {"", "C a", "a c"}, {"first", "", "a c"}, {"third", "", ""},
		{"first", "b", "scenario b runs second, not first: leave out the workload or --scenario"},
	} {
		var flags Layer
		flags.SetWorkload(c.workload)
		runs, err := f.Select(workloads, strings.Fields(c.names), flags)
		var got []string
		for _, r := range runs {
			got = append(got, r.Scenario)
		}
		if err != nil {
			got = []string{err.Error()}
		}
		if len(got) == 0 || strings.Join(got, " ") != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestStarterKeepsAwkwardValues(t *testing.T) {
	res := &result.Result{Series: []result.Tick{{Total: 30e6}}, Settings: result.Settings{
		Source: `a "b"`, Seed: 1<<64 - 1, Ticks: 1, Rate: 59.94, Workers: 1, Params: []result.Setting{{Name: "x.y", Value: "\\\n\x7f"}},
	}}
	text, err := Starter(DefaultPath, res, game.Workload{})
	if err != nil {
		t.Fatal(err)
	}
	r := mustLoad(t, text).Draft("", Layer{})
	if s := res.Settings; r.Name != s.Source || r.Seed != s.Seed || r.Rate != s.Rate ||
		!slices.Equal(r.Params, []game.Setting{game.Setting(s.Params[0])}) || !strings.Contains(budgetsOf(r), "tick.max=60000000") {
		t.Errorf("got %+v from\n%s", r, text)
	}
}
