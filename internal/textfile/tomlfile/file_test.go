package tomlfile

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

type limits struct {
	Max *Duration `toml:"max"`
}

type task struct {
	Name   string   `toml:"name"`
	Cost   Duration `toml:"cost"`
	After  []string `toml:"after"`
	Limits *limits  `toml:"limits"`
}

type common struct {
	Seed uint8 `toml:"seed"`
}

type model struct {
	common
	Rate    float64           `toml:"rate"`
	Paced   bool              `toml:"paced"`
	Size    Size              `toml:"size"`
	Tasks   []task            `toml:"task"`
	Budgets map[string]limits `toml:"budget"`
	Set     map[string]any    `toml:"set"`
}

const sample = "\ufeffSEED = 3\r\n" + `size = 0x1_000
[[Task]]
name = "input"
[[task]]
NAME = "animation"
cost = "1.5 ms"
after = [
  "a",
  "b",
]
[task.limits]
max = "20µs"
[budget.Tick]
max = "1s"
`

// load returns errors with the folder taken off the path.
func load(t *testing.T, text string) (model, *File, string) {
	t.Helper()
	dir := t.TempDir() + string(filepath.Separator)
	if err := os.WriteFile(dir+"m.toml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	m := model{Rate: 60}
	f, err := Load(dir+"m.toml", &m)
	if err != nil {
		return m, nil, strings.TrimPrefix(err.Error(), dir)
	}
	f.path = "m.toml"
	return m, f, ""
}

func TestLoad(t *testing.T) {
	got, _, problem := load(t, sample)
	want := model{
		common: common{Seed: 3}, Rate: 60, Size: 4096,
		Tasks: []task{{Name: "input"}, {
			Name: "animation", Cost: Duration(1500 * time.Microsecond), After: []string{"a", "b"},
			Limits: &limits{new(Duration(20 * time.Microsecond))},
		}},
		Budgets: map[string]limits{"Tick": {new(Duration(time.Second))}},
	}
	if problem != "" || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %q; want %+v", got, problem, want)
	}
}

func TestErrorfFindsTheLine(t *testing.T) {
	_, f, _ := load(t, sample)
	for key, want := range map[string]string{
		"seed": ":1", "task.0.cost": ":3", "task.1": ":5", "task.1.name": ":6", "task.1.after.1": ":10",
		"task.1.limits.max": ":13", "task.7": ":3", "budget.Tick.max": ":15", "rate": "",
	} {
		if got := f.Errorf(strings.Split(key, "."), "bad %d", 1).Error(); got != "m.toml"+want+": bad 1" {
			t.Errorf("%s: got %q, want line %q", key, got, want)
		}
	}
}

var mistakes = map[string]string{
	"[[task]]\ncots = 1":                    `2: unknown key "cots" in task: did you mean "cost"?`,
	"[[tasks]]":                             `1: unknown key "tasks": did you mean "task"?`,
	"[budget.x]\nmxa = 1":                   `2: unknown key "mxa" in budget.x: did you mean "max"?`,
	"task = [{limits = {zzz = 1}}]":         `1: unknown key "zzz" in task.limits: want max`,
	"[task]":                                `1: task is a single table: want tables, each headed [[task]]`,
	"[[budget]]":                            `1: budget is a list of tables: want a table, headed [budget]`,
	"[[task]]\ncost = 20":                   `2: task.cost: "20" has no unit: write "20ms" or "20us"`,
	"[[task]]\ncost = 20us":                 `2: text needs quotes: write cost = "20us"`,
	"[[task]]\nafter = 'a'":                 `2: task.after is "a": want a list such as ["a", "b"]`,
	"[[task]]\nname = 1":                    `2: task.name is 1: want text in quotes`,
	"[[task]]\nname = “a”":                  `2: curly quotes`,
	"[[task]]\nname = \"C:\\games\"":        `single quotes`,
	"seed = 1\nSeed = 2":                    `2: key seed is already defined: give it only once`,
	"seed = 256":                            `1: seed is 256, which is out of range`,
	"seed = -1":                             `1: seed is -1: want zero or more`,
	"seed = '1'":                            `1: seed is "1": want a whole number, without quotes`,
	"seed: 1":                               `1: a colon is not TOML`,
	"size = -1":                             `1: size: "-1" is negative`,
	"rate = 59,94":                          `1: the number has a comma`,
	"rate = nan":                            `1: rate is nan: want a finite number`,
	"paced = True":                          `1: True is not TOML: write paced = true`,
	"\n\n[[task":                            `m.toml:3: `,
	"set" + strings.Repeat(".a", 99) + "=1": `1: keys and lists nest more than 32 deep`,
	"set.a = " + strings.Repeat("[", 99) + strings.Repeat("]", 99): `1: keys and lists nest more than 32 deep`,
	"set.a = " + strings.Repeat("[", 20000):                        `1: keys and lists nest more than 32 deep`,
}

func TestMistakesNameTheirPlaceAndCure(t *testing.T) {
	for text, want := range mistakes {
		if _, _, got := load(t, text); !strings.HasPrefix(got, "m.toml:") || !strings.Contains(got, want) {
			t.Errorf("%.50q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(sample)
	for text := range mistakes {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _, problem := load(t, text)
		if strings.Contains(problem, "tomlfile.") && !strings.Contains(text, "tomlfile") {
			t.Errorf("the error names a Go type: %s", problem)
		}
	})
}
