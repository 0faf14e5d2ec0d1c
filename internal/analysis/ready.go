package analysis

import (
	"cmp"
	"container/heap"
)

// readyTasks is the queue of a model: by priority, then by remaining path, then
// by order of arrival.
type readyTasks struct {
	priority []int   // by task
	path     []int64 // by task
	arrived  []int   // every task so far
	waiting  []int   // a heap of places in arrived
}

func (r *readyTasks) add(task int) {
	r.arrived = append(r.arrived, task)
	heap.Push(r, len(r.arrived)-1)
}

func (r *readyTasks) first() int   { return r.arrived[r.waiting[0]] }
func (r *readyTasks) removeFirst() { heap.Pop(r) }

// The methods below are those of heap.Interface.

func (r *readyTasks) Len() int       { return len(r.waiting) }
func (r *readyTasks) Swap(i, j int)  { r.waiting[i], r.waiting[j] = r.waiting[j], r.waiting[i] }
func (r *readyTasks) Push(place any) { r.waiting = append(r.waiting, place.(int)) }

func (r *readyTasks) Less(i, j int) bool {
	a, b := r.arrived[r.waiting[i]], r.arrived[r.waiting[j]]
	return cmp.Or(cmp.Compare(r.priority[b], r.priority[a]), cmp.Compare(r.path[b], r.path[a]), r.waiting[i]-r.waiting[j]) < 0
}

func (r *readyTasks) Pop() any {
	last := r.waiting[len(r.waiting)-1]
	r.waiting = r.waiting[:len(r.waiting)-1]
	return last
}
