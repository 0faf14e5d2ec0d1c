package job

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/analysis"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/textfile/clipfile"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// IsFolder reports whether a run's inputs are a folder, which must be one of clips.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// HasClipName reports whether a path is named as a clip, gzipped or not. That still
// tells one that is missing or damaged.
func HasClipName(path string) bool {
	return strings.HasSuffix(strings.TrimSuffix(strings.ToLower(path), ".gz"), ".rbclip")
}

// IsClip reports whether a plain file starts as a clip does, gzipped or not. It reads
// no pipe, which could not be read again.
func IsClip(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return clipfile.Holds(file)
}

// ForClip returns s with the settings that it leaves to the clip in s.Inputs.
func ForClip(s settings.Run) (settings.Run, error) {
	r, err := replay.Open(s.Inputs)
	if err != nil {
		return s, err
	} else if r.Clip == nil {
		return s, fmt.Errorf("%s: is a %s recording, not a clip: play it by itself with --inputs", s.Inputs, r.Format)
	}
	if threshold := int64(r.Clip.Threshold); s.FromClip.Budget && threshold > 0 {
		s.Budgets = slices.Clone(s.Budgets)
		for i, b := range s.Budgets {
			if b.Name() == settings.LongestTick {
				s.Budgets[i] = budget.Budget{Quantity: budget.Tick, Limit: threshold}
			}
		}
	}
	if w := s.Workload; s.FromClip.Players && w.PlayersParam != "" && w.Players != r.Players {
		params := slices.DeleteFunc(slices.Clone(s.Params), func(p game.Setting) bool { return strings.EqualFold(p.Name, w.PlayersParam) })
		params = append(params, game.Setting{Name: w.PlayersParam, Value: strconv.Itoa(r.Players)})
		// A number that the game does not take is left for checkClipFits.
		if setup, err := w.Setup(s.Seed, params...); err == nil {
			s.Params, s.AllParams, s.Workload.Players = params, setup.Settings, setup.Players
		}
	}
	return s, nil
}

// checkClipFits refuses to cut or fill a clip's inputs, as its state would not fit either.
func checkClipFits(s settings.Run, r *replay.Recording) error {
	w := s.Workload
	// A game that takes no input still has to give its recorder a byte.
	if r.Clip == nil || w.Players*w.InputSize == 0 || r.Players == w.Players && r.InputSize == w.InputSize {
		return nil
	}
	cure := "it is probably of another game, so name that one"
	if w.PlayersParam != "" && r.InputSize == w.InputSize {
		cure += fmt.Sprintf(", or see that --set %s=%d can apply", w.PlayersParam, r.Players)
	}
	return fmt.Errorf("%s: the clip has %s with %s of input each, and %s takes %d with %d: %s",
		s.Inputs, wording.Count(r.Players, "player"), wording.Count(r.InputSize, "byte"), w.Name, w.Players, w.InputSize, cure)
}

// endingInNewFrame returns r with one more frame, if it is a slow clip whose last tick
// only rolled back. Every timed tick has a new frame, so that rollback would go untimed.
func endingInNewFrame(r *replay.Recording, notes *Notes) *replay.Recording {
	frames, last := r.Frames(), r.Passes[len(r.Passes)-1]
	isNew := !slices.ContainsFunc(r.Passes[:len(r.Passes)-1], func(p replay.Pass) bool { return p.Frame >= last.Frame })
	if r.Clip == nil || r.Clip.Reason != replay.Slow || isNew {
		return r
	}
	notes.Noticef("the clip's slow tick has no new frame, so here it goes on to frame %d, on the latest inputs", r.FirstFrame+frames)
	longer, inputs := *r, r.Inputs()
	longer.Passes = slices.Clone(r.Passes)
	for frame := last.Frame + 1; frame <= frames; frame++ {
		longer.Passes = append(longer.Passes, replay.Pass{Frame: frame, Inputs: inputs[min(frame, frames-1)], Confirmed: last.Confirmed, HasConfirmed: last.HasConfirmed})
	}
	return &longer
}

// SlowTick is what the match's clip was written for. It is nil for any other match, and
// for one that ends before that tick.
func (m Match) SlowTick() *analysis.SlowTick {
	if slow := analysis.SlowTickOf(m.Recording); slow != nil && slow.Ticks() <= m.Plans.Ticks {
		return slow
	}
	return nil
}

// Clip is the match's clip as a result has it, or nil, with nothing of the run itself.
func (m Match) Clip() *result.Clip {
	r := m.Recording
	if r == nil || r.Clip == nil {
		return nil
	}
	c := &result.Clip{
		Build: r.Clip.Build, Reason: string(r.Clip.Reason), Frame: r.FirstFrame + r.Clip.Frame, Threshold: int64(r.Clip.Threshold),
		Times: analysis.ClipTimes(r, m.Plans.Ticks),
	}
	if slow := analysis.SlowTickOf(r); slow != nil {
		c.Time, c.Usual, c.Passes, c.Shape = slow.Time, slow.Usual, slow.Passes, slow.Shape
		if len(slow.Heavy) > 0 {
			c.HeavyFrame = new(r.FirstFrame + slow.Heavy[0])
		}
	}
	return c
}
