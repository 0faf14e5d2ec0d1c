// Package order lists the orders in which one thread may run a frame's tasks.
package order

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/rbbench/rbbench/internal/engine/timing"
)

// Call is one chunk of one task.
type Call struct {
	Task  int `json:"task"`
	Chunk int `json:"chunk"`
}

// Declared returns the calls as the game declared them, dependencies first.
func Declared(l *timing.Layout) []Call { return walk(l, func([]int) {}) }

// Shuffled returns a legal order that depends on seed and frame alone.
func Shuffled(l *timing.Layout, seed uint64, frame int) []Call {
	random := rand.New(rand.NewPCG(seed, uint64(frame)))
	return walk(l, func(s []int) { random.Shuffle(len(s), func(i, j int) { s[i], s[j] = s[j], s[i] }) })
}

// walk goes depth first. Picking among ready tasks would almost never put the
// end of a long chain before a task that waits for nothing.
func walk(l *timing.Layout, shuffle func([]int)) (calls []Call) {
	before := make([][]int, len(l.Tasks))
	for _, e := range l.Edges[timing.Render] {
		before[e.To] = append(before[e.To], e.From)
	}
	DepthFirst(before, shuffle, func(task int) {
		chunks := Indexes(l.Tasks[task].Chunks)
		shuffle(chunks)
		for _, chunk := range chunks {
			calls = append(calls, Call{task, chunk})
		}
	})
	return calls
}

// DepthFirst visits each task once, after those that before lists for it.
// shuffle may reorder each list of tasks as it is reached.
func DepthFirst(before [][]int, shuffle func([]int), visit func(task int)) {
	seen := make([]bool, len(before))
	var descend func(tasks []int)
	descend = func(tasks []int) {
		shuffle(tasks)
		for _, task := range tasks {
			if !seen[task] {
				seen[task] = true
				descend(before[task])
				visit(task)
			}
		}
	}
	descend(Indexes(len(before)))
}

// Indexes returns 0 to n-1.
func Indexes(n int) []int {
	s := make([]int, n)
	for i := range s {
		s[i] = i
	}
	return s
}

// Bisect takes a good order and a bad one, and finds two calls that turn a good
// order bad by changing places: early must not run before late. Every order
// that it tries keeps what both have in common, so it is legal if they are.
func Bisect(good, bad []Call, isBad func([]Call) bool) (early, late Call) {
	// blend starts as bad does, and goes on as good does.
	blend := func(n int) []Call {
		taken := make(map[Call]bool, n)
		for _, c := range bad[:n] {
			taken[c] = true
		}
		return append(slices.Clone(bad[:n]), slices.DeleteFunc(slices.Clone(good), func(c Call) bool { return taken[c] })...)
	}
	n := flip(len(bad), func(n int) bool { return isBad(blend(n)) })
	early, last := bad[n-1], blend(n-1)
	from := slices.Index(last, early)
	if from == n-1 { // isBad has contradicted itself
		return early, early
	}
	moved := flip(from-(n-1), func(by int) bool {
		return isBad(slices.Insert(slices.Delete(slices.Clone(last), from, from+1), from-by, early))
	})
	return early, last[from-moved]
}

// flip returns an i at which f turns true, given that f(0) is false and f(n) true.
func flip(n int, f func(int) bool) int {
	return n - sort.Search(n-1, func(back int) bool { return !f(n - 1 - back) })
}
