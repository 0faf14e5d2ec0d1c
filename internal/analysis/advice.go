package analysis

import (
	"cmp"
	"slices"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

const (
	bestAdvice = 5
	maxScaling = 16
	// A task that more than this many others need is hardly cosmetic.
	mostFollowers = 1
	// These bound the work on a large graph: the calls that one prediction
	// replays, and the tasks, by their work, for which changes are tried.
	replayedCalls = 12_000
	replayedTicks = 24
	triedTasks    = 48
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
	// scale takes a model's total to a tick. It makes the unchanged model give
	// the measured median, which accounts for all that models leave out.
	scale float64
}

// Advise fills in each task's slack and, for a game with several calls in a
// pass, the predictions. It reads typical ticks from the timings at path.
func Advise(path string, l *timing.Layout, res *result.Result) error {
	a := &adviser{res: res, workers: max(1, min(res.Settings.Workers, res.Machine.Cores))}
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
			if a.steps = append(a.steps, replayed{step.Phase, costs}); !step.Phase.OnParts() {
				graphs[step.Phase].slack(spans, func(task int, slack int64) { slacks[task] = append(slacks[task], slack) })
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
	a.scale = 1
	a.scale = float64(res.Tick.P50) / float64(max(1, a.predict(models, a.workers, -1)))
	for workers := 1; workers <= maxScaling; workers++ {
		res.Scaling = append(res.Scaling, result.Scaling{Workers: workers, Tick: a.predict(models, workers, -1)})
	}
	return a.rank(models)
}

// typicalTicks picks the ticks nearest the median.
func typicalTicks(res *result.Result) map[int]bool {
	calls := len(res.Parts)
	for _, task := range res.Tasks {
		calls += task.Chunks
	}
	ticks := make([]int, res.Ticks)
	for i := range ticks {
		ticks[i] = i
	}
	distance := func(tick int) int64 {
		return max(res.Series[tick].Total-res.Tick.P50, res.Tick.P50-res.Series[tick].Total)
	}
	slices.SortFunc(ticks, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	want := map[int]bool{}
	for _, tick := range ticks[:max(1, min(replayedCalls/(calls*(res.Settings.Rollback+1)), replayedTicks, res.Ticks/4))] {
		want[tick] = true
	}
	return want
}

func (a *adviser) predict(models [timing.Phases]*model, workers, halved int) int64 {
	var total int64
	for _, step := range a.steps {
		if step.phase.OnParts() {
			total += models[step.phase].simulate(step.costs, workers, -1)
		} else {
			total += models[step.phase].simulate(step.costs, workers, halved)
		}
	}
	return int64(float64(total) * a.scale)
}

// rank tries every change, and keeps those that save most.
func (a *adviser) rank(unchanged [timing.Phases]*model) (err error) {
	res := a.res
	var all []result.Advice
	note := func(advice result.Advice, models [timing.Phases]*model, halved int) {
		advice.Tick = a.predict(models, a.workers, halved)
		// Less than this is within the model's own error.
		if advice.Saved = res.Tick.P50 - advice.Tick; advice.Saved > res.Tick.P50/100 {
			all = append(all, advice)
		}
	}
	try := func(advice result.Advice, change func(t *result.Task)) {
		tasks := slices.Clone(res.Tasks)
		for i := range tasks {
			if advice.Task == "" || advice.Task == tasks[i].Name || slices.Contains(advice.With, tasks[i].Name) {
				change(&tasks[i])
			}
		}
		if models, failure := newModels(tasks, res.Parts); failure != nil {
			err = failure
		} else {
			note(advice, models, -1)
		}
	}
	without := func(list []string, item string) []string {
		return slices.DeleteFunc(slices.Clone(list), func(s string) bool { return s == item })
	}
	var resources []string
	everyPass := len(slices.DeleteFunc(slices.Clone(res.Tasks), func(t result.Task) bool { return t.When != "every" }))
	for _, i := range a.heaviest() {
		task := res.Tasks[i]
		note(result.Advice{Change: "twice-as-fast", Task: task.Name}, unchanged, i)
		if with := a.followers(task.Name); task.When == "every" && len(with) <= mostFollowers && len(with)+1 < everyPass {
			try(result.Advice{Change: "render-only", Task: task.Name, With: with}, func(t *result.Task) { t.When = "render" })
		}
		for _, other := range task.After[:min(len(task.After), 8)] {
			try(result.Advice{Change: "remove-edge", Task: task.Name, After: other}, func(t *result.Task) { t.After = without(t.After, other) })
		}
		resources = append(resources, task.Exclusive...)
	}
	slices.Sort(resources)
	for _, resource := range slices.Compact(resources) {
		try(result.Advice{Change: "remove-exclusive", Resource: resource}, func(t *result.Task) { t.Exclusive = without(t.Exclusive, resource) })
	}
	slices.SortStableFunc(all, func(x, y result.Advice) int { return cmp.Compare(y.Saved, x.Saved) })
	res.Advice = all[:min(len(all), bestAdvice)]
	return err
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
	order := make([]int, len(a.res.Tasks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(a.res.Tasks[j].Time.P50, a.res.Tasks[i].Time.P50) })
	return order[:min(len(order), triedTasks)]
}
