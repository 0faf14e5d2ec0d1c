package verify

import (
	"bytes"
	"context"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/flight"
	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/process/tracing"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

// local is a game process that is only an engine in this one.
type local struct{ tracing.Game }

func (l local) Info() process.Info {
	return process.Info{PID: os.Getpid(), Layout: l.Engine.Layout(), Footprint: l.Engine.Footprint()}
}

func (l local) Close() error { l.Engine.Close(); return nil }

func (l local) Do(_ context.Context, r protocol.Request) (reply *protocol.Reply, err error) {
	reply = new(protocol.Reply)
	switch {
	case r.Trace != nil:
		err = l.Trace(r.Trace, reply)
	case r.SkipTo != nil:
		to := protocol.SkipTo{Tick: r.SkipTo.Tick}
		for _, part := range r.SkipTo.Parts {
			to.Parts = append(to.Parts, bytes.Clone(part))
		}
		err = l.SkipTo(&to, reply)
	default:
		err = errors.ErrUnsupported
	}
	if fault, ok := errors.AsType[*engine.Fault](err); ok {
		return nil, &process.Crash{Crash: result.Crash{Kind: "panic", Message: fault.Message}}
	}
	return reply, err
}

// match says how a test's game is verified.
type match struct {
	frames, depth int
	seed          uint64
	ignore, skip  []string
	suspected     bool // a timed run has differed
}

// verifyLocally makes every check of the games that build returns, one for each process.
func verifyLocally(t *testing.T, m match, build func() game.Spec) *Report {
	t.Helper()
	start := func(_ context.Context, o process.Options) (process.Process, error) {
		g, err := game.New(build())
		if err != nil {
			return nil, err
		}
		rules, err := ignore.Parse(o.Game.Ignore)
		if err != nil {
			return nil, err
		}
		position := new(flight.Position)
		e, err := engine.New(g, engine.Options{Workers: 1, InputSize: game.PadSize, Window: o.Plans.Window, Ignore: rules, Position: position})
		return local{tracing.Game{Engine: e, Cursor: o.Plans.Cursor(), Ticks: o.Plans.Ticks, Position: position}}, err
	}
	w := game.Workload{Name: "local", Players: 2, InputSize: game.PadSize}
	j, err := job.New(job.Env{Starter: start, Observer: job.Quiet}, settings.Run{
		Source: source.Catalog{w}.Named(w.Name), Workload: w, Ticks: m.frames, Rollback: m.depth, Seed: m.seed, Ignore: m.ignore,
		Skip: append(slices.Clone(m.skip), settings.CheckWorkers), Saving: plan.Saving{Strategy: plan.SaveAll}, Rate: 60, Workers: 1,
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	s := subjectOf(j)
	s.suspected = m.suspected
	report, err := checkAll(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func diagnosisOf(r *Report) result.Diagnosis {
	if r.Desync == nil {
		return ""
	}
	return r.Desync.Diagnosis
}
