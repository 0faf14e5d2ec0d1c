package analysis

import (
	"cmp"
	"runtime"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/order"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

const (
	// The result keeps the bestAdvice changes, and predicts up to maxScaling workers.
	bestAdvice, maxScaling = 5, 16
	// A saving of less than leastSavingPercent of a tick is within the model's error.
	leastSavingPercent = 1
	// A task that more than mostFollowers others need is hardly cosmetic.
	mostFollowers = 1
	// No more than replayedPercent of a run's ticks are replayed, so that
	// those of a short run are still near its median.
	replayedPercent = 25
	// These bound the work on a large graph: what one prediction replays, the
	// heaviest tasks for which changes are tried, the edges tried for each, and
	// the resources tried of all that they hold.
	replayedCalls, replayedTicks = 12_000, 24
	triedTasks, triedEdges       = 48, 8
	triedResources               = 64
)

// replayed is one measured step, as the model takes it.
type replayed struct {
	phase timing.Phase
	costs [][]int64 // by task or part, then by chunk
}

// adviser replays typical ticks through models of the schedule.
type adviser struct {
	res     *result.Result
	steps   []replayed
	workers int
	// scale turns a model's total into a tick's time. It is set so that the unchanged
	// model gives the measured median, and so covers all that the model leaves out.
	scale float64
	// outside is a program's time in those steps with no task running, which no change shortens.
	outside int64
}

// Advise fills in each task's slack and, for a game with several calls in a
// pass, the predictions. It reads typical ticks from the timings at path.
func Advise(path string, l *timing.Layout, res *result.Result) error {
	a := &adviser{res: res}
	want, graphs := typicalTicks(res), newGraphs(l)
	slacks := make([][]int64, len(l.Tasks))
	var spans []scheduler.Span
	err := timing.Read(path, l, func(tick int) bool { return want[tick] }, func(_ int, t *timing.Tick) {
		for i, step := range t.Steps {
			spans = t.StepSpans(spans[:0], i)
			costs := make([][]int64, l.Width(step.Phase))
			for _, s := range spans {
				costs[s.Task] = append(costs[s.Task], length(s))
			}
			a.steps = append(a.steps, replayed{step.Phase, costs})
			if !step.Phase.OnParts() {
				graphs[step.Phase].slack(spans, func(task int, slack int64) { slacks[task] = append(slacks[task], slack) })
			}
			if ownJobs(l) {
				start, end := t.Bounds(i)
				res.Threads, a.outside = max(res.Threads, threadsOf(spans)), a.outside+outsideSpans(spans, start, end)
			}
		}
	})
	if err != nil || len(res.Tasks) == 1 && res.Tasks[0].Chunks == 1 {
		return err
	}
	for i := range res.Tasks {
		res.Tasks[i].Slack = result.Summarize(slacks[i]).P50
	}
	models, err := newModels(res.Tasks, res.Parts)
	if err != nil {
		return err
	}
	a.workers, a.scale = max(1, min(cmp.Or(res.Threads, res.Settings.Workers), res.Machine.Cores)), 1
	a.scale = float64(res.Tick.P50) / float64(max(1, a.predict(models, a.workers, -1)))
	for workers := 1; workers <= maxScaling; workers++ {
		res.Scaling = append(res.Scaling, result.Scaling{Workers: workers, Tick: a.predict(models, workers, -1)})
	}
	return a.rank()
}

func threadsOf(spans []scheduler.Span) int {
	threads := map[int16]bool{}
	for _, s := range spans {
		threads[s.Worker] = true
	}
	return len(threads)
}

// typicalTicks picks the ticks nearest the median.
func typicalTicks(res *result.Result) map[int]bool {
	ticks := order.Indexes(res.Ticks)
	distance := func(tick int) int64 {
		return max(res.Series[tick].Total-res.Tick.P50, res.Tick.P50-res.Series[tick].Total)
	}
	slices.SortFunc(ticks, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	want := map[int]bool{}
	for _, tick := range ticks[:max(1, min(replayedCalls/callsPerTick(res), replayedTicks, res.Ticks*replayedPercent/100))] {
		want[tick] = true
	}
	return want
}

// predict returns the median tick. The task halved, unless it is -1, takes half its time.
func (a *adviser) predict(models [timing.Phases]*model, workers, halved int) int64 {
	total := a.outside
	for _, step := range a.steps {
		total += models[step.phase].simulate(step.costs, workers, halved)
	}
	return int64(float64(total) * a.scale)
}

// trial is a change to try. With no change to the tasks, the task halved takes half its time.
type trial struct {
	result.Advice
	change func(t *result.Task)
	halved int
}

// rank tries every change, on all cores, and keeps those that save most.
func (a *adviser) rank() error {
	res, trials := a.res, a.trials()
	shares := min(runtime.GOMAXPROCS(0), len(trials))
	err := atOnce(shares, func(share int) error {
		unchanged, err := newModels(res.Tasks, res.Parts)
		for i := share; i < len(trials) && err == nil; i += shares {
			err = a.try(&trials[i], unchanged)
		}
		return err
	})
	var all []result.Advice
	for _, t := range trials {
		if t.Saved > res.Tick.P50*leastSavingPercent/100 {
			all = append(all, t.Advice)
		}
	}
	slices.SortStableFunc(all, func(x, y result.Advice) int { return cmp.Compare(y.Saved, x.Saved) })
	res.Advice = all[:min(len(all), bestAdvice)]
	return err
}

// try fills in a trial's prediction.
func (a *adviser) try(t *trial, models [timing.Phases]*model) (err error) {
	if t.change != nil {
		tasks := slices.Clone(a.res.Tasks)
		for i := range tasks {
			if t.Task == "" || t.Task == tasks[i].Name || slices.Contains(t.With, tasks[i].Name) {
				t.change(&tasks[i])
			}
		}
		if models, err = newModels(tasks, a.res.Parts); err != nil {
			return err
		}
	}
	t.Tick = a.predict(models, a.workers, t.halved)
	t.Saved = a.res.Tick.P50 - t.Tick
	return nil
}

// trials lists the changes to the heaviest tasks, and to the resources that they hold.
func (a *adviser) trials() (all []trial) {
	res := a.res
	try := func(advice result.Advice, change func(t *result.Task)) { all = append(all, trial{advice, change, -1}) }
	without := func(list []string, item string) []string {
		return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return s == item })
	}
	var resources []string
	everyPass := len(slices.DeleteFunc(slices.Clone(res.Tasks), func(t result.Task) bool { return t.When != "every" }))
	for _, i := range a.heaviest() {
		task := res.Tasks[i]
		all = append(all, trial{Advice: result.Advice{Change: "twice-as-fast", Task: task.Name}, halved: i})
		if with := a.followers(task.Name); task.When == "every" && len(with) <= mostFollowers && len(with)+1 < everyPass {
			try(result.Advice{Change: "render-only", Task: task.Name, With: with}, func(t *result.Task) { t.When = "render" })
		}
		for _, other := range task.After[:min(len(task.After), triedEdges)] {
			try(result.Advice{Change: "remove-edge", Task: task.Name, After: other}, func(t *result.Task) { t.After = without(t.After, other) })
		}
		for _, resource := range task.Exclusive {
			if len(resources) < triedResources && !slices.Contains(resources, resource) {
				resources = append(resources, resource)
			}
		}
	}
	slices.Sort(resources)
	for _, resource := range resources {
		try(result.Advice{Change: "remove-exclusive", Resource: resource}, func(t *result.Task) { t.Exclusive = without(t.Exclusive, resource) })
	}
	return all
}

// followers lists the tasks of every pass that need this one, however
// indirectly, and so would have to leave the resimulated passes with it.
func (a *adviser) followers(name string) []string {
	found := []string{name}
	for i := 0; i < len(found) && i <= mostFollowers; i++ {
		for _, t := range a.res.Tasks {
			if t.When == "every" && slices.Contains(t.After, found[i]) && !slices.Contains(found, t.Name) {
				found = append(found, t.Name)
			}
		}
	}
	return found[1:]
}

func (a *adviser) heaviest() []int {
	tasks := order.Indexes(len(a.res.Tasks))
	slices.SortStableFunc(tasks, func(i, j int) int { return cmp.Compare(a.res.Tasks[j].Time.P50, a.res.Tasks[i].Time.P50) })
	return tasks[:min(len(tasks), triedTasks)]
}
