package tomlfile

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

type task struct {
	Name      string
	Cost, Max time.Duration
	After     []string
}

type model struct {
	Seed, Rate int
	Paced      bool
	Size       int64
	Tasks      []task
	Budgets    map[string]time.Duration

	nodes map[string]Node // by dotted key, with indexes
}

// readModel uses every method of a Reader.
func readModel(root Node) (model, error) {
	var r Reader
	m := model{Budgets: map[string]time.Duration{}, nodes: map[string]Node{}}
	table := func(prefix string, n Node, keys ...string) map[string]Node {
		nodes := r.Table(n, keys...)
		for key, n := range nodes {
			m.nodes[prefix+key] = n
		}
		return nodes
	}
	top := table("", root, "seed", "rate", "paced", "size", "task", "budget", "set")
	m.Seed, m.Rate = r.Int(top["seed"], 0, 0, 255), r.Int(top["rate"], 60, 1, 1000)
	m.Paced, m.Size = r.Bool(top["paced"]), r.Size(top["size"])
	for i, n := range r.Tables(top["task"]) {
		path := fmt.Sprint("task.", i)
		m.nodes[path] = n
		keys := table(path+".", n, "name", "cost", "after", "limits")
		limits := table(path+".limits.", keys["limits"], "max")
		t := task{Name: r.Text(keys["name"]), Cost: r.Duration(keys["cost"]), Max: r.Duration(limits["max"])}
		for _, name := range keys["after"].Children {
			m.nodes[path+".after."+name.Key] = name
			t.After = append(t.After, r.Text(name))
		}
		m.Tasks = append(m.Tasks, t)
	}
	if top["budget"].Kind != Table {
		r.Table(top["budget"])
	}
	for _, n := range top["budget"].Children {
		m.Budgets[n.Key] = r.Duration(table("budget."+n.Key+".", n, "max")["max"])
	}
	return m, r.Err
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

// load reads text as m.toml. It returns the error's text, or "".
func load(t *testing.T, text string) (model, string) {
	t.Helper()
	dir := t.TempDir() + string(filepath.Separator)
	if err := os.WriteFile(dir+"m.toml", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	var m model
	root, err := LoadTree(dir + "m.toml")
	if err == nil {
		m, err = readModel(root)
	}
	if err != nil {
		return m, strings.TrimPrefix(err.Error(), dir)
	}
	return m, ""
}

func TestLoad(t *testing.T) {
	want := model{
		Seed: 3, Rate: 60, Size: 4096,
		Tasks: []task{{Name: "input"}, {
			Name: "animation", Cost: 1500 * time.Microsecond, After: []string{"a", "b"}, Max: 20 * time.Microsecond,
		}},
		Budgets: map[string]time.Duration{"Tick": time.Second},
	}
	// Bytes that are not UTF-8 do no harm in comments.
	commented := strings.ReplaceAll(sample, "]\n", "] # caf\xe9\n") + "# \xff\xe2\x82"
	for _, text := range []string{sample, commented, strings.TrimPrefix(commented, "\ufeff")} {
		got, problem := load(t, text)
		got.nodes = nil
		if problem != "" || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %q; want %+v", got, problem, want)
		}
	}
}

func TestTablesInEitherCaseKeepTheirOrder(t *testing.T) {
	got, problem := load(t, "[[task]]\nname='a'\n[[Task]]\nname='b'\n[[task]]\nname='c'")
	if want := []task{{Name: "a"}, {Name: "b"}, {Name: "c"}}; problem != "" || !reflect.DeepEqual(got.Tasks, want) {
		t.Errorf("got %+v, %q", got.Tasks, problem)
	}
}

func TestErrorfFindsTheLine(t *testing.T) {
	m, _ := load(t, sample)
	for key, want := range map[string]string{
		"seed": ":1", "task.0.cost": ":3", "task.1": ":5", "task.1.name": ":6", "task.1.after.1": ":10",
		"task.1.limits.max": ":13", "task": ":3", "budget.Tick.max": ":15", "rate": "",
	} {
		if got := m.nodes[key].Errorf("bad %d", 1).Error(); !strings.HasSuffix(got, "m.toml"+want+": bad 1") {
			t.Errorf("%s: got %q, want line %q", key, got, want)
		}
	}
}

func TestTooManyKeysOrValuesAreRefused(t *testing.T) {
	var text strings.Builder
	for i := range 2 * maxKeys {
		fmt.Fprintf(&text, "k%d=1\n", i)
	}
	if _, got := load(t, text.String()); !strings.HasPrefix(got, "m.toml:5001: the table has more than 5000 keys") {
		t.Errorf("got %s", got)
	}
	if _, got := load(t, "set.a = ["+strings.Repeat("1,", maxNodes)+"]"); !strings.HasPrefix(got, "m.toml:1: the file has more than 250000") {
		t.Errorf("got %s", got)
	}
}

const notUTF8 = "the line has a character that is not UTF-8: save the file as UTF-8"

var mistakes = map[string]string{
	"[[task]]\ncots = 1":                           `2: unknown key "cots" in task: did you mean "cost"?`,
	"[[tasks]]":                                    `1: unknown key "tasks": did you mean "task"?`,
	"[budget.x]\nmxa = 1":                          `2: unknown key "mxa" in budget.x: did you mean "max"?`,
	"task = [{limits = {zzz = 1}}]":                `1: unknown key "zzz" in task.limits: want max`,
	"[task]":                                       `1: task is a single table: want tables, each headed [[task]]`,
	"[[budget]]":                                   `1: budget is a list of tables: want a table, headed [budget]`,
	"[[task]]\ncost = 20":                          `2: task.cost: "20" has no unit: write "20ms" or "20us"`,
	"[[task]]\ncost = 20us":                        `2: text needs quotes: write cost = "20us"`,
	"task = 'a'":                                   `1: task is "a": want tables, each headed [[task]]`,
	"[[task]]\ncost = ['1ms']":                     `2: task.cost is a list: want a duration`,
	"paced = 'true'":                               `1: paced is "true": want true or false, without quotes`,
	"seed = 1\nseed = 2":                           `2: key seed is already defined: give it only once`,
	"seed = 99999999999999999999":                  `1: seed is 99999999999999999999, which is out of range`,
	"[[task]]\ncost = '20\xb5s'":                   "2: " + notUTF8,
	"\ufeff[[task]]\nname = \"\"\"\na\n\xe9\"\"\"": "4: " + notUTF8,
	"\n[budget.'caf\xe9']":                         "2: " + notUTF8,
	"\ngr\xf6\xdfe = 1":                            "2: " + notUTF8,
	"size = \x931MiB\x94":                          "1: " + notUTF8,
	"paced = True # caf\xe9":                       `1: True is not TOML`,
	"[[task]]\nname = 1":                           `2: task.name is 1: want text in quotes`,
	"[[task]]\nname = “a”":                         `2: curly quotes`,
	"[[task]]\nname = \"C:\\games\"":               `single quotes`,
	"seed = 1\nSeed = 2":                           `2: key seed is already defined: give it only once`,
	"seed = 256":                                   `1: seed is 256: want 0 to 255`,
	"seed = -1":                                    `1: seed is -1: want 0 to 255`,
	"seed = '1'":                                   `1: seed is "1": want a whole number, without quotes`,
	"seed: 1":                                      `1: a colon is not TOML`,
	"size = -1":                                    `1: size: "-1" is negative`,
	"rate = 59,94":                                 `1: the number has a comma`,
	"rate = nan":                                   `1: rate is nan: want a whole number`,
	"paced = True":                                 `1: True is not TOML: write paced = true`,
	"\n\n[[task":                                   `m.toml:3: `,
	"set" + strings.Repeat(".a", 99) + "=1":        `1: keys and lists nest more than 32 deep`,
	"set.a = " + strings.Repeat("[", 99) + strings.Repeat("]", 99): `1: keys and lists nest more than 32 deep`,
	"set.a = " + strings.Repeat("[", 20000):                        `1: keys and lists nest more than 32 deep`,
}

func TestMistakesNameTheirPlaceAndCure(t *testing.T) {
	for text, want := range mistakes {
		if _, got := load(t, text); !strings.HasPrefix(got, "m.toml:") || !strings.Contains(got, want) {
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
		_, problem := load(t, text)
		if strings.Contains(problem, "tomlfile.") && !strings.Contains(text, "tomlfile") {
			t.Errorf("the error names a Go type: %s", problem)
		}
	})
}
