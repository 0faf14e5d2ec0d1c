package view

import (
	"fmt"
	"path"
	"time"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// Caveat goes with every hunt.
const Caveat = "a hunt shows only what it reached: a slower tick may lie behind other play, or another seed"

// Hunt is what a hunt has to say beyond a soak.
type Hunt struct {
	// Worst and Command are empty if no match was timed.
	Worst, Command string
	Played         Inputs
	// Growth says how the search was doing at its end, and Random how it compares with random play.
	Growth, Random string
	Caveat         string
}

func newHunt(s *result.Soak) *Hunt {
	v := &Hunt{Caveat: Caveat}
	if w := s.Worst; w != nil {
		v.Worst, v.Played = fmt.Sprintf("%s at frame %d", wording.Duration(w.Time), w.Frame), InputsOver(w.Inputs)
		if limit := s.Shards[0].Settings.Budget; limit > 0 {
			v.Worst += fmt.Sprintf(", %d%% of the budget", 100*w.Time/limit)
		}
		if w.Function != "" {
			v.Worst += ", in " + path.Base(wording.Function(w.Function))
		}
	}
	var (
		lastRise             float64 // as a share of its shard's search
		since                int64
		novel, late          int
		worst, random, spent int64
	)
	const lateShare, rise = 0.75, 1.05
	for _, shard := range s.Shards {
		if shard.Hunt == nil || len(shard.Hunt.Growth) == 0 {
			continue
		}
		points := shard.Hunt.Growth
		end, early := points[len(points)-1], result.HuntPoint{}
		for _, p := range points {
			if float64(p.At) <= lateShare*float64(end.At) {
				early = p
			}
		}
		novel, late = novel+end.Novel, late+end.Novel-early.Novel
		if end.Worst >= worst {
			worst, lastRise, since = end.Worst, 0, end.At
			for _, p := range points {
				if rise*float64(p.Worst) < float64(end.Worst) {
					lastRise, since = float64(p.At)/float64(end.At), end.At-p.At
				}
			}
		}
		random, spent = max(random, end.Random), spent+shard.Hunt.RandomTime
	}
	if worst == 0 {
		return v
	}
	v.Growth = fmt.Sprintf("the worst tick last rose %s before the end, and %d of the %s that reached new states came in the last quarter",
		time.Duration(since).Round(time.Second), late, wording.Count(novel, "trial"))
	// At an even pace, a quarter of them would.
	const growingShare = 0.05
	if lastRise > lateShare || float64(late) > growingShare*float64(novel) {
		v.Growth = "still growing, so more time may find more: " + v.Growth
	} else {
		v.Growth = "slowing down: " + v.Growth
	}
	if random > 0 {
		v.Random = fmt.Sprintf("the search predicted %s at worst, and %s for random play, which had %s of its time",
			wording.Duration(worst), wording.Duration(random), time.Duration(spent).Round(100*time.Millisecond))
	}
	return v
}

// huntCoverage says how much was searched.
func huntCoverage(s *result.Soak) string {
	var (
		states                    int
		stepping, cores, earlier  int64
		elapsed, memory, memLimit int64
	)
	for _, shard := range s.Shards {
		if h := shard.Hunt; h != nil {
			states, stepping, cores = states+h.States, stepping+h.Stepping, cores+shard.Elapsed*int64(h.Searchers)
			elapsed, earlier = elapsed+shard.Elapsed, max(earlier, h.Earlier)
			memory, memLimit = max(memory, h.Memory), max(memLimit, h.MemoryLimit)
		}
	}
	if cores == 0 {
		return ""
	}
	first := s.Shards[0].Hunt
	text := fmt.Sprintf("%s kept, in matches of up to %s; %.0f frames/s on %s, %d%% of the time in the game's steps",
		wording.Count(states, "state"), wording.Count(first.Longest, "frame"), float64(s.Ticks)/time.Duration(elapsed).Seconds(),
		wording.Count(first.Searchers, "core"), 100*stepping/cores)
	if memory > 0 {
		text += fmt.Sprintf("; %s of %s", wording.Bytes(memory), wording.Bytes(memLimit))
	}
	if first.Superhuman {
		text += "; faster than a person"
	}
	if earlier > 0 {
		text += fmt.Sprintf("; after %s of earlier hunts", time.Duration(earlier).Round(time.Second))
	}
	return text
}
