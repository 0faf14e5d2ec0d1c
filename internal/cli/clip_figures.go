package cli

import (
	"slices"
	"time"

	"github.com/rbbench/rbbench/replay"
)

// clipFigures is what inspect says of a clip. Its frames are the game's own.
type clipFigures struct {
	Build     string        `json:"build"`
	Reason    replay.Reason `json:"reason"`
	Frame     int           `json:"frame"`
	Threshold time.Duration `json:"threshold_ns"`

	Ticks       int           `json:"ticks"`
	MedianTick  time.Duration `json:"median_tick_ns"`
	LongestTick time.Duration `json:"longest_tick_ns"`
	// LastTick is the slow one of a slow clip, and LastPasses are its passes.
	LastTick   time.Duration `json:"last_tick_ns"`
	LastPasses []passTime    `json:"last_passes"`

	Snapshots []snapshotSize `json:"snapshots"`
}

// passTime is how long a pass took on the recording machine.
type passTime struct {
	Frame int           `json:"frame"`
	Time  time.Duration `json:"time_ns"`
}

// snapshotSize describes the state before a frame.
type snapshotSize struct {
	Frame int `json:"frame"`
	Parts int `json:"parts"`
	Bytes int `json:"bytes"`
}

// figuresOf is nil for a recording that is no clip.
func figuresOf(r *replay.Recording) *clipFigures {
	c := r.Clip
	if c == nil {
		return nil
	}
	s := &clipFigures{Build: c.Build, Reason: c.Reason, Frame: r.FirstFrame + c.Frame, Threshold: c.Threshold, Ticks: len(c.Ticks)}
	for _, snapshot := range c.Snapshots {
		size := snapshotSize{Frame: r.FirstFrame + snapshot.Frame, Parts: len(snapshot.Parts)}
		for _, part := range snapshot.Parts {
			size.Bytes += len(part)
		}
		s.Snapshots = append(s.Snapshots, size)
	}
	if len(c.Ticks) == 0 {
		return s
	}
	times := make([]time.Duration, len(c.Ticks))
	for i, t := range c.Ticks {
		times[i] = t.Time
	}
	slices.Sort(times)
	last := c.Ticks[len(c.Ticks)-1]
	s.MedianTick, s.LongestTick, s.LastTick = times[len(times)/2], times[len(times)-1], last.Time
	for i := last.From; i < last.To; i++ {
		s.LastPasses = append(s.LastPasses, passTime{r.FirstFrame + r.Passes[i].Frame, c.PassTimes[i]})
	}
	return s
}
