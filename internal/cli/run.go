package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/run/triage"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

func (a *App) runCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run [WORKLOAD]", Args: operandCount(0, 1),
		Short: "measure a game under forced rollback, profile its slow ticks and write a report",
		Example: `
			run # 600 ticks that each roll back 7 frames; then open rbbench-out/report.html
			run --rollback 4 --ticks 1200 --budget 8ms # another depth, length and budget
			run --net wifi # the rollbacks that players meet on a poor line
			run --inputs match.slp --paced # a recorded match's inputs, at the game's own pace
			run --inputs slow.rbclip # name the function of a spike that a player met; a folder of clips is triaged
			run fighter --set preset=shipped # a workload by name, with one of its parameters
			run ./libgame.so --json -o out # a C, C++ or Rust game, with the result for a script
			run --ticks 1200 -- node game.js # a game that is its own program; its command goes last`,
	}
	f := a.defineRunFlags(cmd.Flags())
	return a.withProgram(cmd, &f.program, func(ctx context.Context, operands []string) (int, error) {
		results, err := a.measure(ctx, f, operands)
		switch {
		case err != nil:
			return 0, err
		case slices.ContainsFunc(results, func(res *result.Result) bool { return res.Crash != nil || res.Desynced() || triage.Broke(res) }):
			return exitFail, nil
		case results[len(results)-1].Interrupted:
			return exitInconclusive, nil
		}
		return exitPass, nil
	})
}

// measure makes the runs that the command line asks for, stores them and
// prints them. It returns at least one result.
func (a *App) measure(ctx context.Context, f *runFlags, operands []string) ([]*result.Result, error) {
	runs, err := a.requests(ctx, f, operands)
	if err != nil {
		return nil, err
	}
	if err := f.base.useGiven(ctx, runs); err != nil {
		return nil, err
	}
	// A lone run checks itself as it starts, unless a build comes first.
	if len(runs) > 1 || f.base.ref != "" {
		if err := preflight(ctx, runs); err != nil {
			return nil, err
		}
	}
	kind, scenarios := store.Run, []string(nil)
	if f.verifying {
		kind = store.Verification
	} else if !slices.ContainsFunc(runs, func(r request) bool { return r.clips == nil }) {
		kind = store.Triage
	}
	for _, r := range runs {
		if r.settings.Scenario != "" {
			scenarios = append(scenarios, r.settings.Scenario)
		}
	}
	stage, err := store.Prepare(f.out, kind, scenarios...)
	if err != nil {
		return nil, err
	}
	defer stage.Discard()
	cleanup, err := f.base.useRef(ctx, runs, a.Stderr)
	defer cleanup()
	if err != nil {
		return nil, err
	}

	p := publication{stage: stage}
	results, err := a.measureAll(ctx, runs, f.verifying, &p)
	if err == nil && scenarios != nil {
		err = stageCombined(stage, scenarios, results)
	}
	if err != nil {
		return nil, stage.Explain(err)
	}
	return results, p.publish(results[len(results)-1].Interrupted, func(top string) error {
		dirs := make([]string, len(results))
		for i, res := range results {
			if top != "" {
				dirs[i] = filepath.Join(top, res.Scenario)
			}
		}
		return a.showResults(results, dirs, f.json, scenarios != nil)
	})
}

// measureAll makes and stages the runs, up to the first that is interrupted.
func (a *App) measureAll(ctx context.Context, runs []request, verifying bool, p *publication) (results []*result.Result, _ error) {
	for i, r := range runs {
		name := r.settings.Scenario
		if name != "" {
			fmt.Fprintf(a.Stderr, "scenario %s (%d of %d)\n", name, i+1, len(runs))
		}
		progress := a.progress()
		res, err := measureOne(ctx, r, verifying, progress, p)
		if err != nil {
			return nil, r.explain(err)
		}
		results = append(results, res)
		if res.Interrupted {
			break
		}
		if i < len(runs)-1 { // the summaries wait until their files are in place
			progress.Verdict(res.Verdict, res.Reason)
		}
	}
	return results, nil
}

func measureOne(ctx context.Context, r request, verifying bool, progress *progress, p *publication) (res *result.Result, err error) {
	defer progress.done()
	dir := filepath.Join(p.stage.Dir(), r.settings.Scenario)
	if r.clips != nil {
		if res, err = r.triage(ctx, progress.env(), dir); err != nil {
			return nil, err
		}
		return res, stageResult(p, dir, res, report.Write)
	}
	j, err := job.New(progress.env(), r.settings, nil)
	if err != nil {
		return nil, err
	}
	j.Notes.Announcer = progress
	if r.peer != "" {
		res, err = run.VerifyPeers(ctx, progress.env(), r.settings, r.peer, dir)
	} else if verifying {
		res, err = run.Verify(ctx, j, dir)
	} else {
		res, err = run.Measure(ctx, j, r.base, dir)
	}
	if err != nil {
		return nil, err
	}
	if res.Comparison != nil {
		r.base.Identify(&res.Comparison.BaseBuild)
	}
	progress.Stage("writing the report", 0)
	return res, stageResult(p, dir, res, report.Write)
}
