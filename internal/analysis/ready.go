package analysis

// readyTasks is the queue of a model: by priority, then by remaining path, then
// by order of arrival. It is a heap of its own, since a prediction spends most of
// its time here, and container/heap's calls would double that.
type readyTasks struct {
	priority []int   // by task
	path     []int64 // by task
	arrivals int
	waiting  []readyTask
}

type readyTask struct {
	task, priority, arrival int
	path                    int64
}

func (a readyTask) before(b readyTask) bool {
	if a.priority != b.priority {
		return a.priority > b.priority
	}
	return a.path > b.path || a.path == b.path && a.arrival < b.arrival
}

func (r *readyTasks) len() int   { return len(r.waiting) }
func (r *readyTasks) first() int { return r.waiting[0].task }

func (r *readyTasks) add(task int) {
	t, at := readyTask{task, r.priority[task], r.arrivals, r.path[task]}, len(r.waiting)
	r.waiting, r.arrivals = append(r.waiting, t), r.arrivals+1
	for ; at > 0 && t.before(r.waiting[(at-1)/2]); at = (at - 1) / 2 {
		r.waiting[at] = r.waiting[(at-1)/2]
	}
	r.waiting[at] = t
}

func (r *readyTasks) removeFirst() {
	n, at := len(r.waiting)-1, 0
	last := r.waiting[n]
	for child := 1; child < n; child = 2*at + 1 {
		if child+1 < n && r.waiting[child+1].before(r.waiting[child]) {
			child++
		}
		if !r.waiting[child].before(last) {
			break
		}
		r.waiting[at], at = r.waiting[child], child
	}
	r.waiting[at], r.waiting = last, r.waiting[:n]
}
