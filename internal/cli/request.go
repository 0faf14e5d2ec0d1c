package cli

import (
	"context"
	"io"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/process/client"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
)

// request is one run that the command line asks for.
type request struct {
	settings settings.Run
	explain  func(error) error // adds the scenario, and the config file's line
	peer     string            // another player's clip, to verify against
	base     *run.Base         // or nil
	clips    []string          // of a folder of them
}

// resolve finds a draft's game, and completes its settings.
func (a *App) resolve(ctx context.Context, d config.Draft, purpose config.Purpose) (settings.Run, error) {
	src, w, err := d.Game(a.Workloads).Find(ctx, d.Timeout)
	if err != nil {
		return settings.Run{}, d.At("workload", err)
	}
	s, err := d.Resolve(ctx, src, w, purpose)
	if err == nil && job.IsClip(s.Inputs) {
		if s, err = job.ForClip(s); err != nil {
			err = d.At("inputs", err)
		}
	}
	return s, err
}

// requests returns the runs that the flags and the config file ask for.
func (a *App) requests(ctx context.Context, f *runFlags, operands []string) (requests []request, err error) {
	file, err := f.load(operands)
	if err != nil {
		return nil, err
	}
	drafts, err := file.Select(a.Workloads, f.scenarios, f.layer)
	if err != nil {
		return nil, err
	}
	purpose := config.ForTiming
	if f.verifying {
		purpose = config.ForChecking
	} else if f.base.given() || f.bisecting {
		purpose = config.ForComparing
	}
	if f.layer.Has("inputs") && len(f.scenarios) == 0 && hasClips(drafts[0].Inputs) {
		drafts = file.Once(drafts, f.layer)
	}
	for _, d := range drafts {
		clips, err := f.clipsOf(&d, len(drafts) == 1)
		if err != nil {
			return nil, d.At("inputs", err)
		}
		purpose, replaysClips := purpose, !f.verifying && hasClips(d.Inputs)
		if replaysClips {
			d.ForClips()
		}
		if clips != nil {
			purpose = config.ForTiming
		}
		s, err := a.resolve(ctx, d, purpose)
		if err != nil {
			return nil, err
		}
		s.Warm = f.gating || replaysClips // as the player's JIT was
		s.WarmOnce = s.Warm && !f.gating
		s.FailInconclusive = f.gating && d.FailsInconclusive()
		requests = append(requests, request{settings: s, explain: d.Explain, peer: f.peer, clips: clips})
	}
	return requests, nil
}

// env has a job start real game processes, and show its progress.
func (p *progress) env() job.Env {
	return job.Env{Starter: client.Start, Output: p, Observer: p, Quota: cgroup.CPUQuota()}
}

// preflight finds the mistakes that would otherwise show only once the runs
// before them had been waited for.
func preflight(ctx context.Context, requests []request) error {
	for _, r := range requests {
		if r.clips != nil {
			continue // one that cannot be played is skipped
		}
		j, err := job.New((&progress{w: io.Discard}).env(), r.settings, nil)
		if err == nil {
			err = run.Preflight(ctx, j)
		}
		if err != nil {
			return r.explain(err)
		}
	}
	return nil
}
