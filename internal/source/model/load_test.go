package model

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
)

const sample = "../../../testdata/model.toml"

func write(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "m.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func start(t testing.TB, path string, seed uint64, scale string) game.Game {
	t.Helper()
	w, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	setup, err := w.Setup(seed, game.Setting{Name: "scale", Value: scale})
	if err != nil {
		t.Fatal(err)
	}
	g, err := w.New(setup)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestMistakesArePlaced(t *testing.T) {
	const a = "[[task]]\nname = 'input'\ncost = '1us'\n"
	const b = "[[task]]\nname = 'b'\ncost = '1us'\n"
	const p = "[[part]]\nname = 'p'\nsize = '1GiB'\n"
	for text, want := range map[string]string{
		"name = 'x'":                         `m.toml: the model has no tasks`,
		"players = 0\n" + a:                  `:1: players is 0: want 1 to 1024`,
		"rate = 0\n" + a:                     `:1: rate is 0: want 1 to 10000`,
		"rate = nan\n" + a:                   `:1: rate is NaN`,
		"rate = '30Hz'\n" + a:                `:1: rate is "30Hz": want a number, without quotes or a unit`,
		"players = 4\nmax_players = 3\n" + a: `:2: max_players is 3, but players is 4`,
		a + "cost_per_player = '2m'":         `:4: each player of task "input" costs 2m0s`,
		"input_size = 999\n" + a:             `:1: input_size is 999`,
		"[[task]]\ncost = '1us'":             `:1: this task has no name`,
		"[[task]]\nname = 'a'":               `:1: task "a" has no cost`,
		"[[task]]\nname = \"a\\nb\"":         `:2: this task is named "a\nb"`,
		a + a:                                `:5: two tasks are named "input"`,
		a + "when = 'rendr'":                 `:4: when is "rendr": did you mean "render"?`,
		a + "when = 'render'":                `:4: no task runs on every pass`,
		a + "after = {x = 'input'}":          `:4: after holds something other than a name: want a name in quotes, or a list such as ["a", "b"]`,
		a + "alloc = '1\xa0KiB'":             `:4: the line has a character that is not UTF-8`,
		a + "split = 0":                      `:4: split is 0`,
		a + "exclusive = [1]":                `:4: exclusive holds something other than a name`,
		a + "alloc = '2GiB'":                 `:4: alloc is 2147483648 bytes`,
		a + "after = 'input'":                `:4: the tasks form a cycle, "input" after "input"`,

		"[[task]]\nname = 'a'\ncost = '12m'":                  `:3: task "a" costs 12m0s a pass`,
		a + "exclusive = 'pool'\n" + b + "exclusive = 'Pool'": `:8: resource "Pool" is also spelled "pool"`,
		a + "alloc = 1\nallocation = 1":                       `:5: task "input" has both`,
		a + b + "after = [\n'input',\n'inptu']":               `:9: task "b" comes after unknown task "inptu": did you mean "input"?`,
		a + "after = 'b'\n" + b + "after = 'input'":           `:4: the tasks form a cycle, "input" after "b" after "input"`,
		a + "after = 'b'\n" + b + "when = 'confirm'":          `:4: task "input" comes after "b", which runs only once`,
		a + "[[part]]\nname = 'p'":                            `:4: part "p" has no size`,
		a + "[[part]]\nname = 'p'\nsize = 0":                  `:6: size is 0 bytes`,
		a + p + p:                                             `:8: two parts are named "p"`,
		a + p + "[[part]]\nname = 'q'\nsize = 1":              `:9: part "q" takes the state past 1GiB`,
		a + "[[spike]]\ntask = 'input'\ncost = '1ms'":         `:4: this spike has no frame`,
		a + "[[spike]]\nframe = 1\ncost = '1ms'":              `:4: this spike has no task`,
		a + "[[spike]]\nframe = 1\ntask = 'input'":            `:4: this spike has no cost`,
		a + "[[spike]]\nframe = -1":                           `:5: frame is -1`,
		a + "[[spike]]\nframe = 1\ntask = 'imput'\ncost = 0":  `:6: this spike is in unknown task "imput": did you mean "input"?`,
		strings.Repeat("[[task]]\nname = 'a'\n", maxTasks+1):  `the model has 4097 tasks`,
	} {
		if _, err := Load(write(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200q\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestKeysReachTheWorkload(t *testing.T) {
	path := write(t, `
name = "duel"
players = 3
input_size = 2
task = [
  {name = "a", cost = 0, exclusive = "pool", priority = -2, when = "always"},
  {name = "b", cost = 0, after = "a", exclusive = ["pool", "log"], when = "Render-Only", split = 3},
  {name = "c", cost = 0, after = ["a", "b", "a"], when = "confirmed"},
]
part = [{name = "dust", size = "1KiB", cosmetic = true}, {name = "world", size = 4099}]
`)
	if w, _ := Load(path); w.Name != "duel" || w.Players != 3 || w.InputSize != 2 {
		t.Errorf("got %+v", w)
	}
	spec := game.SpecOf(start(t, path, 1, "100"))
	for i, want := range []game.Task{
		{Name: "a", Exclusive: []string{"pool"}, Priority: -2},
		{Name: "b", After: []string{"a"}, Exclusive: []string{"log", "pool"}, When: game.RenderOnly},
		{Name: "c", After: []string{"a", "b"}, When: game.OnConfirm},
	} {
		got := spec.Tasks[i]
		got.Run, got.Split = nil, nil
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if n := spec.Tasks[1].Chunks(); n != 3 {
		t.Errorf("%d chunks, want 3", n)
	}
	for i, want := range []part{{"dust", 1024, true}, {"world", 4099, false}} {
		p := spec.Parts[i]
		if got := (part{p.Name, len(p.Save(nil)), p.Cosmetic}); got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestAServersKeys(t *testing.T) {
	w, err := Load(write(t, "rate = 29.97\nno_rollback = true\nplayers = 10\nmax_players = 100\n[[task]]\nname = 'a'\ncost = 0"))
	if err != nil || w.Rate != 29.97 || !w.NoRollback || w.Players != 10 {
		t.Fatalf("got %+v, %v", w, err)
	}
	if setup, err := w.Setup(1, game.Setting{Name: "players", Value: "100"}); err != nil || setup.Players != 100 {
		t.Errorf("got %+v, %v, want 100 players", setup, err)
	}
}

func TestDefaults(t *testing.T) {
	w, err := Load(sample)
	if err != nil || w.Name != "model" || w.Players != 2 || w.InputSize != game.PadSize {
		t.Errorf("got %+v, %v", w, err)
	}
}
