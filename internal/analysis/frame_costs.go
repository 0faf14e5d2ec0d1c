package analysis

import (
	"iter"
	"math"

	"github.com/rbbench/rbbench/internal/analysis/shape"
	"github.com/rbbench/rbbench/internal/engine/timing"
)

const (
	// nearSeconds of play either way are a frame's surroundings: long enough to
	// know their scatter, and short enough to follow a game that changes.
	nearSeconds = 0.5
	// What every rendered pass, or every first pass after a restore, costs extra
	// is the median over surchargeReach of them either way, so that a few heavy
	// ones stay spikes.
	surchargeReach = 7
	// Scatter is worked out once for every scatterStretch frames.
	scatterStretch = 4
)

// A track is one part of what a frame costs. A pass costs the pass track, and
// the render or afterRestore track on top if it is such a pass.
type track int

const (
	passTrack track = iota
	saveTrack
	restoreTrack
	confirmTrack
	renderTrack
	afterRestoreTrack
	tracks // their number
)

var trackNames = [tracks]string{"the passes", "the saves", "the restores", "the confirmations", "the rendered passes", "the passes after restores"}

// trackOf is the track that a step has, before any surcharge.
func trackOf(s Step) track {
	switch s.Phase {
	case timing.Save:
		return saveTrack
	case timing.Restore:
		return restoreTrack
	case timing.Confirm:
		return confirmTrack
	default:
		return passTrack
	}
}

// surchargeOf is the track that a step has on top, if any.
func surchargeOf(s Step) (track, bool) {
	if s.AfterRestore {
		return afterRestoreTrack, true
	}
	return renderTrack, s.Phase == timing.Render
}

// readings are a track's values in the frames that have one.
type readings struct {
	frames []int
	values []int64
}

func (r *readings) add(frame int, value int64) {
	r.frames, r.values = append(r.frames, frame), append(r.values, value)
}

// spread gives each frame the value, of those that stand for the readings, of
// the last reading up to it.
func (r *readings) spread(values []int64, frames int) []int64 {
	all, i := make([]int64, frames), 0
	for frame := 0; frame < frames && len(values) > 0; frame++ {
		if i+1 < len(values) && r.frames[i+1] <= frame {
			i++
		}
		all[frame] = values[i]
	}
	return all
}

// frameCosts is what each frame costs, by track. All the times that a frame ran
// are evidence: its cost is their median, which a stall in a few does not move.
type frameCosts struct {
	frames int
	near   int // the frames in nearSeconds
	// cost has the spikes, and level does not.
	cost, level [tracks][]int64
	scatters    map[trackFrame]int64
}

type trackFrame struct {
	track track
	frame int
}

func newFrameCosts(steps *Steps, rate float64, contended bool) *frameCosts {
	middle := shape.Median
	if contended {
		middle = shape.LowerQuartile
	}
	times := gatherTimes(steps)
	m := &frameCosts{frames: len(times), near: int(math.Ceil(rate * nearSeconds)), scatters: map[trackFrame]int64{}}
	render, afterRestore := surcharges(times)
	var read [tracks]readings
	for frame, t := range times {
		passes := withoutSurcharge(withoutSurcharge(t[passTrack], t[renderTrack], render[frame]), t[afterRestoreTrack], afterRestore[frame])
		t[passTrack] = passes
		for k := range tracks {
			if len(t[k]) > 0 && k >= renderTrack {
				read[k].add(frame, middle(t[k])-middle(passes))
			} else if len(t[k]) > 0 {
				read[k].add(frame, middle(t[k]))
			}
		}
	}
	for k, r := range read {
		m.level[k] = r.spread(shape.Level(r.values), m.frames)
		m.cost[k] = r.spread(shape.Level(r.values), m.frames)
		for i, frame := range r.frames {
			m.cost[k][frame] = r.values[i]
		}
	}
	// On a network, a frame that is heavy only with its true inputs is heavy just
	// after a restore. Several such in a row must not make a level.
	m.level[afterRestoreTrack] = afterRestore
	return m
}

// withoutSurcharge adds to a frame's passes those that had a surcharge, less that.
// One that is mostly surcharge says little of the rest, and counts only if it is alone.
func withoutSurcharge(passes, more []int64, surcharge int64) []int64 {
	for _, time := range more {
		if len(passes) == 0 || surcharge < shape.Median(passes) {
			passes = append(passes, max(0, time-surcharge))
		}
	}
	return passes
}

// gatherTimes sorts the steps' times by frame and track. A pass with a surcharge
// is whole, and under that track alone.
func gatherTimes(steps *Steps) (times [][tracks][]int64) {
	for tick := range steps.ends {
		for step := range steps.All(tick) {
			k, has := surchargeOf(step)
			if !has {
				k = trackOf(step)
			}
			for len(times) <= step.origin() {
				times = append(times, [tracks][]int64{})
			}
			times[step.origin()][k] = append(times[step.origin()][k], step.Time)
		}
	}
	return times
}

// surcharges returns, by frame, what rendering and a restore usually add to a
// pass. Each is read from the frames that also had a pass with neither. If few
// had, as at depth 1, a restore's is read against rendered passes.
func surcharges(times [][tracks][]int64) (render, afterRestore []int64) {
	difference := func(k, from track, add []int64) (r readings) {
		for frame, t := range times {
			if len(t[k]) > 0 && len(t[from]) > 0 {
				r.add(frame, shape.Median(t[k])-shape.Median(t[from])+add[frame])
			}
		}
		return r
	}
	usual := func(r readings) []int64 { return r.spread(shape.RunningMedian(r.values, surchargeReach), len(times)) }
	render = make([]int64, len(times))
	restores := difference(afterRestoreTrack, passTrack, render)
	if renders := difference(renderTrack, passTrack, render); len(renders.values) > shape.Lasting {
		render = usual(renders)
	}
	if len(restores.values) <= surchargeReach {
		restores = difference(afterRestoreTrack, renderTrack, render)
	}
	afterRestore = usual(restores)
	for frame, extra := range afterRestore {
		// A restore saves no time, so it is the rendered pass that takes more.
		if extra < 0 && len(times[frame][passTrack]) == 0 {
			render[frame] -= extra
		}
		afterRestore[frame] = max(0, extra)
	}
	return render, afterRestore
}

// tracks yields the tracks that a step's time is the sum of.
func (s Step) tracks() iter.Seq[track] {
	return func(yield func(track) bool) {
		if k, has := surchargeOf(s); yield(trackOf(s)) && has {
			yield(k)
		}
	}
}

// sumOf adds up a step's tracks.
func sumOf(s Step, by *[tracks][]int64) (sum int64) {
	for k := range s.tracks() {
		sum += by[k][s.origin()]
	}
	return max(0, sum)
}

// usual is what a step would take with no spike.
func (m *frameCosts) usual(s Step) int64 { return sumOf(s, &m.level) }

// scatter is how much a track varies from frame to frame around one.
func (m *frameCosts) scatter(k track, frame int) int64 {
	key := trackFrame{k, frame / scatterStretch}
	scatter, known := m.scatters[key]
	if !known {
		scatter = shape.Scatter(m.cost[k], key.frame*scatterStretch, m.near)
		m.scatters[key] = scatter
	}
	return scatter
}

// weights says how often a tick has each track.
type weights [tracks]float64

// weighted adds up tracks into what a whole tick of each frame would take.
func weighted(by [tracks][]int64, w weights) []int64 {
	sum := make([]int64, len(by[passTrack]))
	for k, values := range by {
		for frame, v := range values {
			sum[frame] += int64(w[k] * float64(v))
		}
	}
	return sum
}
