package bisect

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

// lab answers questions by building commits and measuring them.
type lab struct {
	Options
	shelves map[baseref.Options]*shelf
	// played has the user's own game by scenario, once that has decided the inputs for all commits.
	played  map[string]job.Job
	noticed bool // the builds' notice has been given
}

func newLab(o Options) *lab {
	return &lab{Options: o, shelves: map[baseref.Options]*shelf{}, played: map[string]job.Job{}}
}

// trial is a question with its builds made.
type trial struct {
	Question
	settings   settings.Run // of the user's own game
	base, head build
}

func (l *lab) answer(ctx context.Context, q Question) (Answer, error) {
	t, err := l.prepare(ctx, q)
	var a Answer
	switch {
	case err != nil:
	case q.Kind == Compare:
		a, err = l.compare(ctx, t)
	case q.Kind == Judge:
		a, err = l.judge(ctx, t)
	default:
		a, err = l.confirm(ctx, t)
	}
	if skipped, ok := errors.AsType[*unusable](err); ok {
		return Answer{Skip: &skipped.Skip}, nil
	}
	return a, err
}

func (l *lab) prepare(ctx context.Context, q Question) (t trial, err error) {
	s := l.Runs[slices.IndexFunc(l.Runs, func(s settings.Run) bool { return s.Scenario == q.Scenario })]
	s.Threshold, s.MaxTime, s.Compete = q.Threshold, min(s.MaxTime, cmp.Or(q.MaxTime, s.MaxTime)), nil
	if q.Kind != Judge || q.Budget != "" {
		s.Budgets = slices.DeleteFunc(slices.Clone(s.Budgets), func(b budget.Budget) bool { return b.Name() != q.Budget })
	}
	if q.Kind != Confirm {
		s.Pause, s.NoVerify, s.GameOutput = settings.PauseOff, true, settings.OutputFile
	}
	t = trial{Question: q, settings: s}
	if q.Base != "" {
		if t.base, err = l.build(ctx, s, q.Base); err != nil {
			return t, err
		}
		// A search that finds nothing has no confirmation to say it.
		if t.base.Notice != "" && !l.noticed {
			l.noticed = true
			l.Env.Observer.Notice(t.base.Notice)
		}
	}
	t.head, err = l.build(ctx, s, q.Head)
	return t, err
}

// withoutNotices keeps a probe from repeating what the confirmation will say.
type withoutNotices struct{ job.Observer }

func (withoutNotices) Notice(string) {}

func (l *lab) job(ctx context.Context, t trial) (_ job.Job, err error) {
	env := l.Env
	if t.Kind != Confirm {
		env.Observer = withoutNotices{env.Observer}
	}
	own, known := l.played[t.Scenario]
	if !known {
		if own, err = job.New(env, t.settings, nil); err == nil {
			own, err = own.WithInputs(ctx)
		}
		if err != nil {
			return own, err
		}
		l.played[t.Scenario] = own
	}
	j, err := job.New(env, t.head.playing(t.settings), nil)
	if err != nil {
		return j, err
	}
	return j.WithInputsOf(own)
}

func (t trial) against() *run.Base { return &run.Base{Name: t.Base, Build: t.base.Build} }

func (l *lab) compare(ctx context.Context, t trial) (Answer, error) {
	// What a command builds may load other files, which have changed.
	if l.Command == "" && t.base.hash == t.head.hash && t.base.hash != "" {
		return Answer{Comparison: &result.Comparison{
			Verdict: result.Pass, Reason: "the two commits give the same file", Threshold: t.Threshold, Base: t.Base, SameWork: true,
		}}, nil
	}
	j, err := l.job(ctx, t)
	if err != nil {
		return Answer{}, err
	}
	c, err := run.Compare(ctx, j, t.against())
	if err != nil {
		return Answer{}, t.blameHead(err)
	}
	return Answer{Comparison: c}, t.checkPairs(c)
}

func (l *lab) judge(ctx context.Context, t trial) (Answer, error) {
	scratch, err := tempdir.Make()
	if err != nil {
		return Answer{}, err
	}
	defer scratch.Remove()
	res, err := l.measure(ctx, t, nil, scratch.Path)
	if _, lacks := errors.AsType[*settings.BudgetError](err); lacks && t.Budget != "" {
		return Answer{}, nil
	} else if err != nil {
		return Answer{}, err
	}
	return Answer{Checks: res.Checks}, nil
}

// confirm stores its gate's result in a folder that is named after the commit.
func (l *lab) confirm(ctx context.Context, t trial) (Answer, error) {
	if err := l.shelfOf(t.settings).builder.RestoreSource(ctx, t.Head); err != nil {
		return Answer{}, err
	}
	stage, err := store.Prepare(filepath.Join(l.Out, Short(t.Head)), store.Run)
	if err != nil {
		return Answer{}, err
	}
	defer stage.Discard()
	res, err := l.measure(ctx, t, t.against(), stage.Dir())
	if err != nil {
		return Answer{}, stage.Explain(err)
	}
	if res.Desynced() {
		l.Env.Observer.Notice("commit " + Short(t.Head) + " is measured again without the check that it failed: " + res.Reason)
		stage.Discard()
		t.settings.NoVerify = true
		return l.confirm(ctx, t)
	}
	if err := t.checkPairs(res.Comparison); err != nil {
		return Answer{}, err
	}
	t.identify(res)
	l.Env.Observer.Stage("writing the report", 0)
	if err := errors.Join(res.Write(stage.Dir()), report.Write(stage.Dir(), res)); err != nil {
		return Answer{}, stage.Explain(err)
	}
	_, err = stage.Publish(true)
	return Answer{Comparison: res.Comparison, Checks: res.Checks, Function: guiltyFunction(res, t.Budget), Result: Short(t.Head)}, err
}

// measure is [run.Measure], with a crash or an interrupt as an error.
func (l *lab) measure(ctx context.Context, t trial, base *run.Base, dir string) (*result.Result, error) {
	j, err := l.job(ctx, t)
	if err != nil {
		return nil, err
	}
	res, err := run.Measure(ctx, j, base, dir)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, t.blameHead(err)
	}
	if res.Crash != nil {
		return nil, t.blameHead(&process.Crash{Crash: *res.Crash})
	}
	return res, nil
}

// blameHead takes an error in playing for the commit's fault, unless it is known
// to be the user's or the machine's.
func (t trial) blameHead(err error) error {
	if _, unfit := errors.AsType[*settings.BudgetError](err); unfit || process.LacksMemory(err) || errors.Is(err, context.Canceled) {
		return err
	}
	return &unusable{Skip{t.Head, NoRun, t.head.Explain(err).Error()}}
}

// checkPairs fails for a comparison that a coarse clock or its base cut short, which
// has no pairs.
func (t trial) checkPairs(c *result.Comparison) error {
	switch {
	case c.ClockStep > 0:
		return &unusable{Skip{t.Head, CoarseClock, c.Reason}}
	case c.BaseClockStep > 0:
		return &unusable{Skip{t.Base, CoarseClock, c.Reason}}
	case len(c.Pairs) == 0:
		return &unusable{Skip{t.Base, NoRun, t.base.Explain(errors.New(c.Reason)).Error()}}
	}
	return nil
}

// identify has a result name the commits that played, and the user's own files in
// place of temporary ones.
func (t trial) identify(res *result.Result) {
	source.Record(t.settings.Source, &res.Settings)
	if t.head.Executable != "" {
		res.Build.Hash = t.head.hash
	}
	t.head.Identify(&res.Build)
	c := res.Comparison
	t.base.Identify(&c.BaseBuild)
	c.File = baseref.InRepository(c.File)
	for i, cost := range c.Costs {
		c.Costs[i].File = baseref.InRepository(cost.File)
	}
}

// guiltyFunction prefers what changed between the two commits to what is costly
// in the later one.
func guiltyFunction(res *result.Result, brokenBudget string) string {
	i := slices.IndexFunc(res.Checks, func(c result.Check) bool { return c.Name == brokenBudget })
	if i < 0 {
		return res.Comparison.Function
	}
	switch broken := res.Checks[i]; {
	case broken.Unit == "ns" && res.Comparison.Function != "":
		return res.Comparison.Function
	case broken.Evidence != nil:
		return cmp.Or(broken.Evidence.Function, res.Comparison.Function)
	case brokenBudget == settings.LongestTick && len(res.Incidents) > 0:
		return res.Incidents[0].Function
	}
	return res.Comparison.Function
}
