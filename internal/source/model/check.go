package model

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
	"github.com/rbbench/rbbench/internal/wording"
)

const (
	maxPlayers   = 16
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

// checker keeps the first mistake, so that the rules read as a plain list.
type checker struct {
	file *tomlfile.File
	err  error

	taskNames []string
	taskIndex map[string]int
	resources map[string]string // first spelling, by folded name
}

// key is the path to a key or a table, as tomlfile counts it.
type key []string

func table(kind string, index int) key { return key{kind, strconv.Itoa(index)} }

func (k key) at(name string) key { return append(slices.Clip(k), name) }

func (k key) last() string { return k[len(k)-1] }

func (c *checker) failf(k key, format string, args ...any) {
	if c.err == nil {
		c.err = c.file.Errorf(k, format, args...)
	}
}

func check(file *tomlfile.File, doc document) (*model, error) {
	c := checker{file: file, taskIndex: map[string]int{}, resources: map[string]string{}}
	if doc.Name != "" {
		c.name(key{"name"}, "the model", doc.Name)
	}
	c.number(key{"players"}, doc.Players, 1, maxPlayers)
	c.number(key{"input_size"}, doc.InputSize, 1, maxInputSize)
	c.count("task", len(doc.Tasks), maxTasks)
	c.count("part", len(doc.Parts), maxParts)
	c.count("spike", len(doc.Spikes), maxSpikes)
	if len(doc.Tasks) == 0 {
		c.failf(nil, "the model has no tasks: add a [[task]] with a name and a cost")
	}
	if c.err != nil {
		return nil, c.err
	}
	m := &model{tasks: c.tasks(doc.Tasks), parts: c.parts(doc.Parts)}
	for i, s := range doc.Spikes {
		c.spike(table("spike", i), s, m.tasks)
	}
	if c.err == nil {
		c.graph(m.tasks)
	}
	return m, c.err
}

func (c *checker) tasks(tables []taskTable) []task {
	for i, t := range tables {
		k := table("task", i).at("name")
		name := c.name(k, "this task", t.Name)
		if _, taken := c.taskIndex[name]; taken {
			c.failf(k, "two tasks are named %q: rename one", name)
		}
		c.taskIndex[name] = i
		c.taskNames = append(c.taskNames, name)
	}
	tasks := make([]task, len(tables))
	for i, t := range tables {
		tasks[i] = c.task(table("task", i), c.taskNames[i], t)
	}
	return tasks
}

func (c *checker) task(k key, name string, t taskTable) task {
	out := task{
		name:     name,
		cost:     c.cost(k.at("cost"), "task "+strconv.Quote(name), t.Cost),
		when:     c.when(k.at("when"), t.When),
		priority: t.Priority,
		chunks:   1,
	}
	for i, dependency := range c.names(k.at("after"), t.After) {
		out.after = append(out.after, c.findTask(k.at("after").at(strconv.Itoa(i)), "task "+strconv.Quote(name)+" comes after", dependency))
	}
	slices.Sort(out.after)
	out.after = slices.Compact(out.after)
	out.exclusive = slices.Compact(slices.Sorted(slices.Values(c.names(k.at("exclusive"), t.Exclusive))))
	for _, resource := range out.exclusive {
		c.resource(k.at("exclusive"), resource)
	}
	if t.Split != nil {
		out.chunks = c.number(k.at("split"), *t.Split, 1, maxChunks)
	}
	switch {
	case t.Alloc != nil && t.Allocation != nil:
		c.failf(k.at("allocation"), "task %q has both alloc and allocation, which mean the same: keep one", name)
	case t.Alloc != nil:
		out.alloc = c.bytes(k.at("alloc"), *t.Alloc, 0)
	case t.Allocation != nil:
		out.alloc = c.bytes(k.at("allocation"), *t.Allocation, 0)
	}
	return out
}

// resource refuses a second spelling. Resources are not declared, so it would
// silently be another resource and let the tasks overlap.
func (c *checker) resource(k key, name string) {
	folded := fold(name)
	if first, seen := c.resources[folded]; !seen {
		c.resources[folded] = name
	} else if first != name {
		c.failf(k, "resource %.100q is also spelled %.100q: use one spelling, or clearly different names", name, first)
	}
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

func (c *checker) parts(tables []partTable) []part {
	var parts []part
	total := 0
	for i, t := range tables {
		k := table("part", i)
		p := part{name: c.name(k.at("name"), "this part", t.Name), cosmetic: t.Cosmetic}
		if slices.ContainsFunc(parts, func(other part) bool { return other.name == p.name }) {
			c.failf(k.at("name"), "two parts are named %q: rename one", p.name)
		}
		if t.Size == nil {
			c.failf(k, `part %q has no size: add one, such as size = "1MiB"`, p.name)
			break
		}
		p.size = c.bytes(k.at("size"), *t.Size, 1)
		if p.size > maxBytes-total {
			c.failf(k.at("size"), "part %q takes the state past 1GiB: make the parts smaller", p.name)
		}
		total += p.size
		parts = append(parts, p)
	}
	return parts
}

func (c *checker) spike(k key, t spikeTable, tasks []task) {
	if t.Frame == nil {
		c.failf(k, "this spike has no frame: add one, such as frame = 300")
		return
	}
	s := spike{frame: c.number(k.at("frame"), *t.Frame, 0, maxFrame), frames: 1, cost: c.cost(k.at("cost"), "this spike", t.Cost)}
	if t.Frames != nil {
		s.frames = c.number(k.at("frames"), *t.Frames, 1, maxFrame)
	}
	if t.Task == "" {
		c.failf(k, "this spike has no task: add one, such as task = %q", tasks[0].name)
	}
	i := c.findTask(k.at("task"), "this spike is in", strings.TrimSpace(t.Task))
	tasks[i].spikes = append(tasks[i].spikes, s)
}

func (c *checker) findTask(k key, subject, name string) int {
	i, ok := c.taskIndex[name]
	if !ok && c.err == nil { // a hint is too dear to make for every mistake
		c.failf(k, "%s unknown task %.100q: %s", subject, name, wording.Hint(name, c.taskNames))
	}
	return i
}

func (c *checker) count(kind string, n, limit int) {
	if n > limit {
		c.failf(table(kind, limit), "the model has %d %ss: want at most %d", n, kind, limit)
	}
}

func (c *checker) number(k key, n, lo, hi int) int {
	if n < lo || n > hi {
		c.failf(k, "%s is %d: want %d to %d", k.last(), n, lo, hi)
	}
	return n
}

func (c *checker) bytes(k key, size, least tomlfile.Size) int {
	if size < least || size > maxBytes {
		c.failf(k, "%s is %d bytes: want %dB to 1GiB", k.last(), size, least)
	}
	return int(size)
}

func (c *checker) cost(k key, owner string, cost *tomlfile.Duration) time.Duration {
	if cost == nil {
		c.failf(k, `%s has no cost: add one, such as cost = "400us"`, owner)
		return 0
	}
	if time.Duration(*cost) > maxCost {
		c.failf(k, "%s costs %s a pass: want at most 60s (milliseconds are ms)", owner, *cost)
	}
	return time.Duration(*cost)
}

func (c *checker) name(k key, owner, name string) string {
	name = strings.TrimSpace(name)
	switch {
	case name == "":
		c.failf(k, `%s has no name: add one, such as name = "world"`, owner)
	case len(name) > maxName || strings.ContainsFunc(name, unicode.IsControl):
		c.failf(k, "%s is named %.40q: want one line of at most %d bytes", owner, name, maxName)
	}
	return name
}

// names reads a name or a list of names.
func (c *checker) names(k key, value any) []string {
	if value == nil {
		return nil
	}
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	var names []string
	for _, item := range list {
		name, _ := item.(string)
		if name = strings.TrimSpace(name); name == "" {
			c.failf(k, `%s holds something other than a name: want a name in quotes, or a list such as ["a", "b"]`, k.last())
			return nil
		}
		names = append(names, name)
	}
	return names
}

func (c *checker) when(k key, text string) game.When {
	switch fold(text) {
	case "", "every", "everypass", "everyframe", "always", "all":
		return game.EveryPass
	case "render", "renderonly", "onrender", "renderframe", "rendered", "new", "newframe":
		return game.RenderOnly
	case "confirm", "onconfirm", "confirmonly", "confirmed", "confirmation", "onconfirmation":
		return game.OnConfirm
	}
	c.failf(k, "when is %.40q: %s", text, wording.Hint(text, []string{"every", "render", "confirm"}))
	return game.EveryPass
}

// graph refuses orders that cannot be kept, and a model with no gameplay.
func (c *checker) graph(tasks []task) {
	if cycle := findCycle(tasks); cycle != nil {
		names := make([]string, len(cycle))
		for i, t := range cycle {
			names[i] = strconv.Quote(tasks[t].name)
		}
		c.failf(table("task", cycle[0]).at("after"), "the tasks form a cycle, %s after %s: drop one of these dependencies", strings.Join(names, " after "), names[0])
	}
	for i, t := range tasks {
		for _, d := range t.after {
			if tasks[d].when == game.OnConfirm && t.when != game.OnConfirm {
				c.failf(table("task", i).at("after"), `task %q comes after %q, which runs only once the frame is confirmed: drop the dependency, or give both when = "confirm"`, t.name, tasks[d].name)
			}
		}
	}
	if !slices.ContainsFunc(tasks, func(t task) bool { return t.when == game.EveryPass }) {
		c.failf(table("task", 0).at("when"), `no task runs on every pass, so there is nothing to roll back: add one with when = "every"`)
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
		entered[i], path = true, append(path, i)
		for _, d := range tasks[i].after {
			if cycle := visit(d); cycle != nil {
				return cycle
			}
		}
		left[i], path = true, path[:len(path)-1]
		return nil
	}
	for i := range tasks {
		if cycle := visit(i); cycle != nil {
			return cycle
		}
	}
	return nil
}
