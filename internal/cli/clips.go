package cli

import (
	"context"
	"fmt"

	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/run/triage"
	"github.com/rbbench/rbbench/result"
)

func hasClips(inputs string) bool { return job.IsClip(inputs) || job.IsFolder(inputs) }

// clipsOf lists the clips of a run whose inputs are a folder, and is nil for any other.
// alone says that the command has no other run.
func (f *runFlags) clipsOf(d *config.Draft, alone bool) ([]string, error) {
	switch {
	case !job.IsFolder(d.Inputs) || f.verifying || f.bisecting: // whose jobs refuse one
		return nil, nil
	case alone && f.base.given():
		return nil, fmt.Errorf("%s is a folder of clips, which are judged by their budgets and not against a base: leave the base out, or name one clip", d.Inputs)
	}
	return triage.Clips(d.Inputs)
}

// triage plays a request's clips, and leaves its groups' results in dir.
func (r request) triage(ctx context.Context, env job.Env, dir string) (*result.Result, error) {
	notes := &job.Notes{Observer: env.Observer}
	if r.base != nil {
		notes.Notice("a folder of clips is judged by its budgets alone, and not against the base")
	}
	return triage.Run(ctx, env, triage.Options{Run: r.settings, Clips: r.clips, Dir: dir, Notes: notes})
}
