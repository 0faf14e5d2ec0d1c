package run

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

const (
	// A machine counts as contended above these shares of the run's time.
	contendedRunQueue = 0.10
	contendedSteal    = 0.05
	// A shorter run's shares are taken of these times. Steal is counted in
	// hundredths of a second, and one wait for a core can last milliseconds, so
	// a short run has none of them or a great deal.
	leastForSteal    = 250 * time.Millisecond
	leastForRunQueue = 50 * time.Millisecond
)

// measure is the timed run. With an error, it has the ticks that ran until then.
func measure(ctx context.Context, j job.Job, dir string) (job.Measured, diagnose.Live, error) {
	res, o, ticks := j.Describe(), j.TimedProcess(), j.Match.Plans.Ticks
	output := j.KeepOutput(dir)
	o.Log, o.Output = filepath.Join(dir, store.TimingsFile), output
	var live diagnose.Live
	t, err := timeProcess(ctx, o, func(p *process.Session) (err error) {
		if err := checkNames(j.Settings, p.Layout); err != nil {
			return err
		}
		if res.ClockStep = p.ClockStep; res.ClockStep > 0 {
			j.Notes.Noticef("the clock moves in steps of %s, so any time may be wrong by that much", wording.Duration(res.ClockStep))
		}
		j.Notes.Stage("measuring", ticks)
		if j.Settings.Pause == settings.PauseLive {
			live, err = diagnose.PlayLive(ctx, j, p)
		} else {
			_, err = p.Play(ctx, job.Timed(res.Settings, ticks))
		}
		if err != nil {
			return err
		}
		reply, err := p.Do(ctx, protocol.Request{Finish: true})
		if err == nil {
			res.FinalChecksum, res.Effects, res.Observations = job.Hex(reply.Checksum), reply.Effects, reply.Observations
			j.Notes.Observations(reply)
		}
		return err
	})
	output.Close(err)
	if t == nil {
		return job.Measured{}, nil, err
	}
	t.Summarize(res)
	res.Noise = t.noise
	for _, c := range j.Match.Columns {
		res.Columns = append(res.Columns, result.Column{Name: c.Name, Values: c.Values[:min(len(c.Values), res.Ticks)]})
	}
	if res.Effects != nil {
		res.Abilities = append(res.Abilities, "effects")
	}
	if len(res.Observations) > 0 {
		res.Abilities = append(res.Abilities, "observations")
	}
	return job.Measured{
		Process: j.TimedProcess(), JIT: source.HasJIT(j.Settings.Source), Figures: res, Layout: t.layout, Steps: &t.Steps, Logs: []string{o.Log},
		Profiles: store.Profiles{Dir: dir, Folder: store.ProfilesDir}, Notes: j.Notes,
	}, live, err
}

// timed is the digest of one process's log.
type timed struct {
	*analysis.Run
	layout *timing.Layout
	noise  result.Noise
}

// timeProcess runs work on a fresh process and digests its log, even if work
// fails. The digest is nil if the game never started.
func timeProcess(ctx context.Context, o process.Options, work func(*process.Session) error) (*timed, error) {
	t := &timed{noise: result.Noise{Known: machine.RunQueueKnown()}}
	err := o.With(ctx, func(p *process.Session) error {
		t.layout = p.Layout
		start, steal := time.Now(), machine.Steal()
		err := work(p)
		t.noise.Steal = float64(machine.Steal()-steal) / float64(max(time.Since(start), leastForSteal))
		return err
	})
	if t.layout == nil {
		return nil, err
	}
	digest, unreadable := analysis.Digest(o.Log, t.layout)
	if unreadable != nil {
		return nil, cmp.Or(err, unreadable)
	}
	t.Run = digest
	var total, waited, throttled int64
	for _, tick := range t.Series {
		total, waited, throttled = total+tick.Total, waited+tick.RunQueue, throttled+tick.Throttled
	}
	length := float64(max(total, int64(leastForRunQueue)))
	t.noise.RunQueue, t.noise.Throttled = float64(waited)/length, float64(throttled)/length
	t.noise.Contended = t.noise.RunQueue > contendedRunQueue || t.noise.Steal > contendedSteal
	return t, err
}

// checkNames refuses, before any tick runs, a budget on a task or part that
// the game lacks. Zones are known only once they have run.
func checkNames(s settings.Run, l *timing.Layout) error {
	empty := result.Result{Workload: s.Workload.Name}
	analysis.NewRun(l, 0).Summarize(&empty)
	_, err := judge(&empty, slices.DeleteFunc(slices.Clone(s.Budgets), func(b budget.Budget) bool {
		return strings.HasPrefix(b.Quantity, "zone.")
	}))
	return err
}

// Preflight sets the game up, if that is needed to learn whether it has the
// tasks and parts that have budgets.
func Preflight(ctx context.Context, j job.Job) error {
	if !slices.ContainsFunc(j.Settings.Budgets, func(b budget.Budget) bool {
		return strings.HasPrefix(b.Quantity, "task.") || strings.HasPrefix(b.Quantity, "part.")
	}) {
		return nil
	}
	o := j.Process()
	o.Plans = plan.Straight(j.Match.Inputs, 1)
	err := o.With(ctx, func(p *process.Session) error { return checkNames(j.Settings, p.Layout) })
	if process.Crashed(err) {
		return nil // that is the run's result, which it will store
	}
	return err
}
