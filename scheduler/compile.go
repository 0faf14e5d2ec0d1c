package scheduler

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	maxChunks = math.MaxInt16 // what Span.Chunk holds
	maxCalls  = 1 << 16       // the size of a pool's ready set
)

// Compile checks tasks and prepares them to be run. A task may have up to
// 32,767 chunks, and a graph up to 65,536 tasks and chunks in all.
func Compile(tasks []Task) (*Graph, error) {
	index, err := checkTasks(tasks)
	if err != nil {
		return nil, err
	}
	after := make([][]int, len(tasks))
	for i, t := range tasks {
		for _, name := range t.After {
			dep, ok := index[name]
			if !ok {
				return nil, fmt.Errorf("task %q runs after unknown task %q: declare that task or correct the name", t.Name, name)
			}
			after[i] = append(after[i], dep)
		}
	}
	order, err := postOrder(tasks, after)
	if err != nil {
		return nil, err
	}

	nodes := make([]node, len(tasks))
	holder := map[string]int{}
	for _, i := range order {
		t := tasks[i]
		var in []Edge
		for _, dep := range after[i] {
			in = append(in, Edge{From: dep, To: i})
		}
		for _, resource := range t.Exclusive {
			if last, held := holder[resource]; held && last != i {
				in = append(in, Edge{From: last, To: i, Exclusive: resource})
			}
			holder[resource] = i
		}
		nodes[i] = node{name: t.Name, run: t.Run, priority: t.Priority, chunks: max(t.Chunks, 1), in: distinct(in)}
	}
	return link(nodes, order), nil
}

// checkTasks checks each task by itself and returns their indexes by name.
func checkTasks(tasks []Task) (map[string]int, error) {
	index := make(map[string]int, len(tasks))
	calls := 0
	for i, t := range tasks {
		first, taken := index[t.Name]
		switch {
		case t.Name == "":
			return nil, fmt.Errorf("task at index %d has no name: give each task a unique name", i)
		case taken:
			return nil, fmt.Errorf("task %q is declared twice, at indexes %d and %d: give each task a unique name", t.Name, first, i)
		case t.Run == nil:
			return nil, fmt.Errorf("task %q has no Run function: give it one or remove the task", t.Name)
		case t.Chunks < 0 || t.Chunks > maxChunks:
			return nil, fmt.Errorf("task %q has %d chunks: want 0 to %d", t.Name, t.Chunks, maxChunks)
		case slices.Contains(t.Exclusive, ""):
			return nil, fmt.Errorf("task %q has an exclusive resource with no name: name it or remove it", t.Name)
		}
		index[t.Name] = i
		calls += max(t.Chunks, 1)
	}
	if calls > maxCalls {
		return nil, fmt.Errorf("the graph has %d tasks and chunks, over the limit of %d: merge tasks or use fewer chunks", calls, maxCalls)
	}
	return index, nil
}

// postOrder returns the order that exclusive tasks keep. It is topological,
// so chaining a resource's tasks along it can never close a cycle.
func postOrder(tasks []Task, after [][]int) ([]int, error) {
	var order, trail []int
	entered, done := make([]bool, len(tasks)), make([]bool, len(tasks))
	var visit func(i int) error
	visit = func(i int) error {
		if done[i] {
			return nil
		}
		trail = append(trail, i)
		if entered[i] {
			var names []string
			for _, t := range trail[slices.Index(trail, i):] {
				names = append(names, strconv.Quote(tasks[t].Name))
			}
			return fmt.Errorf("tasks form a cycle, %s: remove one of these dependencies", strings.Join(names, " after "))
		}
		entered[i] = true
		for _, dep := range after[i] {
			if err := visit(dep); err != nil {
				return err
			}
		}
		done[i] = true
		trail = trail[:len(trail)-1]
		order = append(order, i)
		return nil
	}
	for i := range tasks {
		if err := visit(i); err != nil {
			return nil, err
		}
	}
	return order, nil
}

// distinct sorts the edges into one task and drops repeats, along with
// exclusive edges that a declared dependency between the same pair covers.
func distinct(in []Edge) []Edge {
	slices.SortFunc(in, func(a, b Edge) int {
		return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.Exclusive, b.Exclusive))
	})
	out := in[:0]
	for _, e := range in {
		if n := len(out); n > 0 && (out[n-1] == e || out[n-1] == Edge{From: e.From, To: e.To}) {
			continue
		}
		out = append(out, e)
	}
	return out
}
