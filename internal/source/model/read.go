package model

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
	"github.com/rbbench/rbbench/internal/wording"
)

const (
	defaultPlayers = 2

	maxInputSize = 256
	maxTasks     = 4096
	maxParts     = 1024
	maxSpikes    = 4096
	maxChunks    = 256
	maxName      = 100
	maxFrame     = 1_000_000_000
	maxCost      = time.Minute
	maxBytes     = 1 << 30
)

// reader reads a model, and checks it as it goes.
type reader struct {
	tomlfile.Reader

	taskKeys  []map[string]tomlfile.Node // of each task's table
	taskNames []string
	taskIndex map[string]int
	resources map[string]string // first spelling, by folded name
}

func read(root tomlfile.Node) (*model, error) {
	r := reader{taskIndex: map[string]int{}, resources: map[string]string{}}
	keys := r.Table(root, "name", "description", "players", "max_players", "input_size", "rate", "no_rollback", "control", "task", "part", "spike")
	m := &model{
		description: strings.Join(strings.Fields(r.Text(keys["description"])), " "),
		players:     r.Int(keys["players"], defaultPlayers, 1, plan.MaxPlayers),
		maxPlayers:  r.Int(keys["max_players"], 0, 2, plan.MaxPlayers),
		inputSize:   r.Int(keys["input_size"], game.PadSize, 1, maxInputSize),
		rate:        r.Number(keys["rate"], plan.MinRate, plan.MaxRate),
		noRollback:  r.Bool(keys["no_rollback"]),
	}
	if m.maxPlayers > 0 && m.maxPlayers < m.players {
		r.Failf(keys["max_players"], "max_players is %d, but players is %d: want at least that", m.maxPlayers, m.players)
	}
	if r.Text(keys["name"]) != "" {
		m.name = r.name(keys["name"], "the model")
	}
	tasks := r.tables(keys["task"], maxTasks)
	parts := r.tables(keys["part"], maxParts)
	spikes := r.tables(keys["spike"], maxSpikes)
	if len(tasks) == 0 {
		r.Failf(root, "the model has no tasks: add a [[task]] with a name and a cost")
	}
	if err := cmp.Or(r.Err, m.controls.Read(keys["control"])); err != nil {
		return nil, err
	}
	if err := m.controls.Check(m.inputSize); err != nil {
		return nil, err
	}
	m.tasks = r.tasks(tasks)
	m.parts = r.parts(parts)
	for _, table := range spikes {
		r.addSpike(table, m.tasks)
	}
	if r.Err == nil {
		r.checkGraph(m.tasks)
	}
	return m, r.Err
}

// tasks reads all the names first, since a task may come after a later one.
func (r *reader) tasks(tables []tomlfile.Node) []task {
	for i, table := range tables {
		keys := r.Table(table, "name", "cost", "cost_per_player", "after", "exclusive", "when", "priority", "split", "alloc", "allocation")
		name := r.name(keys["name"], "this task")
		if _, taken := r.taskIndex[name]; taken {
			r.Failf(keys["name"], "two tasks are named %q: rename one", name)
		}
		r.taskIndex[name] = i
		r.taskKeys = append(r.taskKeys, keys)
		r.taskNames = append(r.taskNames, name)
	}
	tasks := make([]task, len(tables))
	for i, keys := range r.taskKeys {
		tasks[i] = r.task(r.taskNames[i], keys)
	}
	return tasks
}

func (r *reader) task(name string, keys map[string]tomlfile.Node) task {
	subject := "task " + strconv.Quote(name)
	t := task{
		name:     name,
		cost:     r.cost(keys["cost"], subject),
		when:     r.when(keys["when"]),
		priority: r.Int(keys["priority"], 0, math.MinInt, math.MaxInt),
		chunks:   r.Int(keys["split"], 1, 1, maxChunks),
		alloc:    r.bytes(keys["alloc"], 0) + r.bytes(keys["allocation"], 0),
	}
	if n := keys["cost_per_player"]; n.Kind != tomlfile.Missing {
		t.costPerPlayer = r.cost(n, "each player of "+subject)
	}
	if keys["alloc"].Kind != tomlfile.Missing && keys["allocation"].Kind != tomlfile.Missing {
		r.Failf(keys["allocation"], "%s has both alloc and allocation, which mean the same: keep one", subject)
	}
	for _, dependency := range r.names(keys["after"]) {
		t.after = append(t.after, r.findTask(dependency, subject+" comes after"))
	}
	for _, resource := range r.names(keys["exclusive"]) {
		t.exclusive = append(t.exclusive, r.resource(resource))
	}
	t.after = slices.Compact(slices.Sorted(slices.Values(t.after)))
	t.exclusive = slices.Compact(slices.Sorted(slices.Values(t.exclusive)))
	return t
}

// resource refuses a second spelling. Resources are not declared, so it would
// silently be another resource and let the tasks overlap.
func (r *reader) resource(n tomlfile.Node) string {
	name := strings.TrimSpace(n.Text)
	folded := fold(name)
	if first, seen := r.resources[folded]; !seen {
		r.resources[folded] = name
	} else if first != name {
		r.Failf(n, "resource %.100q is also spelled %.100q: use one spelling, or clearly different names", name, first)
	}
	return name
}

// fold drops letter case, width, spaces and punctuation.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.IsPunct(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(text))
}

func (r *reader) parts(tables []tomlfile.Node) []part {
	var parts []part
	total := 0
	for _, table := range tables {
		keys := r.Table(table, "name", "size", "cosmetic")
		p := part{name: r.name(keys["name"], "this part"), cosmetic: r.Bool(keys["cosmetic"])}
		if slices.ContainsFunc(parts, func(other part) bool { return other.name == p.name }) {
			r.Failf(keys["name"], "two parts are named %q: rename one", p.name)
		}
		r.require(keys["size"], "part "+strconv.Quote(p.name), `"1MiB"`)
		p.size = r.bytes(keys["size"], 1)
		if p.size > maxBytes-total {
			r.Failf(keys["size"], "part %q takes the state past 1GiB: make the parts smaller", p.name)
		}
		total += p.size
		parts = append(parts, p)
	}
	return parts
}

func (r *reader) addSpike(table tomlfile.Node, tasks []task) {
	keys := r.Table(table, "frame", "frames", "task", "cost")
	r.require(keys["frame"], "this spike", "300")
	s := spike{
		frame:  r.Int(keys["frame"], 0, 0, maxFrame),
		cost:   r.cost(keys["cost"], "this spike"),
		frames: r.Int(keys["frames"], 1, 1, maxFrame),
	}
	r.require(keys["task"], "this spike", strconv.Quote(tasks[0].name))
	i := r.findTask(keys["task"], "this spike is in")
	tasks[i].spikes = append(tasks[i].spikes, s)
}

func (r *reader) findTask(n tomlfile.Node, subject string) int {
	name := strings.TrimSpace(r.Text(n))
	i, ok := r.taskIndex[name]
	if !ok && r.Err == nil { // a hint is too slow to make for every mistake
		r.Failf(n, "%s unknown task %.100q: %s", subject, name, wording.Hint(name, r.taskNames))
	}
	return i
}

func (r *reader) require(n tomlfile.Node, subject, example string) {
	if n.Kind == tomlfile.Missing {
		r.Failf(n, "%s has no %s: add one, such as %[2]s = %s", subject, n.Key, example)
	}
}

func (r *reader) tables(list tomlfile.Node, most int) []tomlfile.Node {
	tables := r.Tables(list)
	if len(tables) > most {
		r.Failf(tables[most], "the model has %d %ss: want at most %d", len(tables), list.Key, most)
	}
	return tables
}

func (r *reader) bytes(n tomlfile.Node, least int64) int {
	size := r.Size(n)
	if size < least || size > maxBytes {
		r.Failf(n, "%s is %d bytes: want %dB to 1GiB", n.Key, size, least)
	}
	return int(size)
}

func (r *reader) cost(n tomlfile.Node, subject string) time.Duration {
	r.require(n, subject, `"400us"`)
	cost := r.Duration(n)
	if cost > maxCost {
		r.Failf(n, "%s costs %s a pass: want at most 60s (milliseconds are ms)", subject, cost)
	}
	return cost
}

func (r *reader) name(n tomlfile.Node, subject string) string {
	name := strings.TrimSpace(r.Text(n))
	switch {
	case name == "":
		r.Failf(n, `%s has no name: add one, such as name = "world"`, subject)
	case len(name) > maxName || strings.ContainsFunc(name, unicode.IsControl):
		r.Failf(n, "%s is named %.40q: want one line of at most %d bytes", subject, name, maxName)
	}
	return name
}

// names reads a name or a list of names.
func (r *reader) names(n tomlfile.Node) []tomlfile.Node {
	names := n.Children
	if n.Kind == tomlfile.Value || n.Kind == tomlfile.Table {
		names = []tomlfile.Node{n}
	}
	for _, name := range names {
		if !name.Quoted || strings.TrimSpace(name.Text) == "" {
			r.Failf(n, `%s holds something other than a name: want a name in quotes, or a list such as ["a", "b"]`, n.Key)
		}
	}
	return names
}

func (r *reader) when(n tomlfile.Node) game.When {
	text := r.Text(n)
	switch fold(text) {
	case "", "every", "everypass", "everyframe", "always", "all":
		return game.EveryPass
	case "render", "renderonly", "onrender", "renderframe", "rendered", "new", "newframe":
		return game.RenderOnly
	case "confirm", "onconfirm", "confirmonly", "confirmed", "confirmation", "onconfirmation":
		return game.OnConfirm
	}
	r.Failf(n, "when is %.40q: %s", text, wording.Hint(text, []string{"every", "render", "confirm"}))
	return game.EveryPass
}

// checkGraph refuses orders that cannot be kept, and a model with no gameplay.
func (r *reader) checkGraph(tasks []task) {
	if cycle := findCycle(tasks); cycle != nil {
		names := make([]string, len(cycle))
		for i, t := range cycle {
			names[i] = strconv.Quote(tasks[t].name)
		}
		r.Failf(r.taskKeys[cycle[0]]["after"], "the tasks form a cycle, %s after %s: drop one of these dependencies", strings.Join(names, " after "), names[0])
	}
	for i, t := range tasks {
		for _, d := range t.after {
			if tasks[d].when == game.OnConfirm && t.when != game.OnConfirm {
				r.Failf(r.taskKeys[i]["after"], `task %q comes after %q, which runs only once the frame is confirmed: drop the dependency, or give both when = "confirm"`, t.name, tasks[d].name)
			}
		}
	}
	if !slices.ContainsFunc(tasks, func(t task) bool { return t.when == game.EveryPass }) {
		r.Failf(r.taskKeys[0]["when"], `no task runs on every pass, so there is nothing to roll back: add one with when = "every"`)
	}
}

// findCycle returns the tasks of one cycle, each after the next, or nil.
func findCycle(tasks []task) []int {
	entered, left := make([]bool, len(tasks)), make([]bool, len(tasks))
	var path []int
	var visit func(i int) []int
	visit = func(i int) []int {
		switch {
		case left[i]:
			return nil
		case entered[i]:
			return path[slices.Index(path, i):]
		}
		entered[i] = true
		path = append(path, i)
		for _, d := range tasks[i].after {
			if cycle := visit(d); cycle != nil {
				return cycle
			}
		}
		left[i] = true
		path = path[:len(path)-1]
		return nil
	}
	for i := range tasks {
		if cycle := visit(i); cycle != nil {
			return cycle
		}
	}
	return nil
}
