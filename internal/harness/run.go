package harness

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// run is a job under way.
type run struct {
	*Job
	layout *timing.Layout
	steps  *analysis.Steps // each step's best time so far
	logs   []string        // the timings of the run and its replays
	live   map[int]*capture
}

// Run carries out the job, and leaves its plans, timings and profiles in dir.
// A crash, a hang, a desync or the end of ctx is not an error: the result
// says so, and holds what was measured until then.
func (j *Job) Run(ctx context.Context, dir string) (*result.Result, error) {
	if err := j.store(dir); err != nil {
		return nil, err
	}
	r, res := &run{Job: j, live: map[int]*capture{}}, j.res
	err := j.conduct(ctx, func() error { return r.all(ctx) })
	if err != nil {
		return nil, err
	}
	if res.Ticks > 0 {
		if err := analysis.Advise(r.logs[0], r.layout, res); err != nil {
			return nil, err
		}
		if res.Details, err = analysis.Details(r.logs[0], r.layout, res); err != nil {
			return nil, err
		}
	}
	return res, nil
}

// conduct does a job's work, and makes a crash or an interrupt its result.
func (j *Job) conduct(ctx context.Context, work func() error) error {
	res := j.res
	res.Started, res.Build, res.Machine = time.Now().UTC().Truncate(time.Second), j.build(), machine.Describe()
	err := j.withScratch(work)
	if crash, ok := errors.AsType[*child.Crash](err); ok {
		res.Crash, res.Verdict, res.Reason = &crash.Crash, result.Fail, crash.Error()
	} else if ctx.Err() != nil && err != nil {
		if res.Interrupted = true; res.Verdict != result.Fail {
			res.Verdict, res.Reason = result.Inconclusive, "interrupted after "+wording.Count(res.Ticks, "tick")
		}
	} else {
		doubtDisconnect(res)
		return err
	}
	return nil
}

func (r *run) all(ctx context.Context) error {
	if err := r.rehearse(ctx, true); err != nil {
		return err
	}
	if err := r.storePlans(); err != nil {
		return err
	}
	if r.options.Base != nil {
		if err := r.checkBase(ctx); err != nil {
			return err
		}
	}
	if err := r.measure(ctx); err != nil {
		return err
	}
	// A budget on a zone that the game lacks shows only now.
	if _, err := budget.Judge(r.res, r.options.Budgets); err != nil {
		return err
	}
	if err := r.verify(ctx); err != nil || r.res.Desync != nil {
		return err
	}
	if err := r.confirm(ctx); err != nil {
		return err
	}
	if err := r.besideWorstCase(ctx); err != nil {
		return err
	}
	if len(r.options.Compete) > 0 {
		if err := r.compete(ctx); err != nil {
			return err
		}
	}
	if err := r.explain(ctx); err != nil || r.options.Base == nil {
		return err
	}
	return r.compare(ctx)
}

// measure is the timed run.
func (r *run) measure(ctx context.Context) error {
	o := r.childOptions()
	o.Log, o.Output = filepath.Join(r.dir, timingsFile), r.env.Output
	digest, noise, err := r.timed(ctx, o, func(p *child.Process) error {
		if err := r.checkNames(p.Layout); err != nil {
			return err
		}
		r.env.Observer.Stage("measuring", r.plans.Ticks)
		if err := r.playMeasured(ctx, p); err != nil {
			return err
		}
		sum, err := p.Settle(ctx)
		if err == nil {
			r.res.FinalChecksum, r.res.Effects, r.res.Observations = hex(sum), p.Effects, p.Observations
			for _, text := range observationNotices(p) {
				r.notice("%s", text)
			}
		}
		return err
	})
	if digest != nil {
		digest.Summarize(r.res)
		r.describeNetwork()
		r.res.Noise, r.steps = noise, &digest.Steps
	}
	if r.res.Effects != nil {
		r.res.Abilities = append(r.res.Abilities, "effects")
	}
	if len(r.res.Observations) > 0 {
		r.res.Abilities = append(r.res.Abilities, "observations")
	}
	return err
}

func hex(checksum uint64) string { return fmt.Sprintf("%016x", checksum) }
