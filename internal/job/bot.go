package job

import (
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store/tempdir"
)

// BotPlays reports whether the inputs are to come from the game's bot. A recording comes first.
func BotPlays(s settings.Run) bool {
	return s.Workload.Bot != nil && s.Inputs == "" && s.Workload.Players*s.Workload.InputSize > 0
}

// playBot returns what the bot makes of some made-up inputs. A crash of the game itself is
// no error here: the inputs lead up to it, so the run meets it too, and keeps a result.
func (j Job) playBot(ctx context.Context, madeUp plan.Inputs) (plan.Inputs, error) {
	scratch, err := tempdir.Make()
	if err != nil {
		return madeUp, err
	}
	defer scratch.Remove()
	frames := madeUp.Frames()
	o := j.onOneThread(plan.Straight(madeUp, frames))
	o.From.LeadIn, o.Log = nil, filepath.Join(scratch.Path, "inputs") // the bot plays the lead-in too
	output := j.passingOutput()
	o.Output = output
	j.Notes.Stage("the bot is playing", frames)
	err = o.With(ctx, func(p *process.Session) error {
		_, err := p.Do(ctx, protocol.Request{Bot: &protocol.Bot{Seed: j.Settings.Seed}})
		return err
	})
	if crash := process.CrashIn(err); crash != nil && crash.Tick >= 0 && crash.Task != process.BotTask {
		j.Notes.Noticef("the game failed in frame %d while its bot played, so any later inputs are made up", crash.Frame)
	} else if err != nil {
		output.Close(err)
		if crash != nil && crash.Tick >= 0 {
			crash.Tick = max(-1, crash.Tick-j.Settings.LeadIn)
			crash.LeadIn = crash.Tick < 0
		}
		return madeUp, err
	}
	logged, err := os.ReadFile(o.Log)
	return madeUp.StartingWith(bytes.TrimPrefix(logged, []byte(timing.Magic))), err
}
