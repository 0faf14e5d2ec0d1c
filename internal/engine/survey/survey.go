// Package survey finds how the bytes of a game's snapshots change in a match, and times
// other ways of keeping them. It runs in the game's process.
package survey

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

// Request says what the timed run showed, and how long the survey may take.
type Request struct {
	// Playing bounds the whole of the match, of which Looking may go on reading and
	// comparing states. Timing is for the trial, which makes a few rounds in any case.
	Playing time.Duration `json:"playing"`
	Looking time.Duration `json:"looking"`
	Timing  time.Duration `json:"timing"`

	Workers int `json:"workers"` // that save parts at once
	Window  int `json:"window"`  // snapshots held at once
	// Undone is how many later saves a restore goes back past, as a rule.
	Undone int `json:"undone"`
	// Typical is the median size of a snapshot, and Save about the time of one.
	Typical int           `json:"typical"`
	Save    time.Duration `json:"save"`
	// Fields is by part, for those whose type is known.
	Fields [][]result.Stretch `json:"fields,omitempty"`
}

// Findings answer a Request.
type Findings struct {
	// Frames were played, and the state read after Seen of them.
	Frames int    `json:"frames"`
	Seen   int    `json:"seen"`
	Parts  []Part `json:"parts"`
}

// Game is a match that is about to be played with no rollback.
type Game struct {
	*engine.Engine
	Frames  int
	Advance func() error // by one frame
	Beat    func()       // tells whoever watches the process that it has not hung
}

// Copies is the most memory that a survey holds beside the game's own, in snapshots of a size.
func Copies(size, window int) int {
	const others = 6 // the last state, its counters, the sample, the image and the scratch
	return slotsFor(size, window, 0)*5/4 + others
}

func slotsFor(size, window int, save time.Duration) int {
	return max(2, min(window, ringBytes/max(1, size), int(longestLap/max(1, save))))
}

// Run makes the survey.
func Run(g Game, r Request) (*Findings, error) {
	m, err := play(g, r)
	if err != nil {
		return nil, err
	}
	found := &Findings{Frames: m.frames, Seen: m.seen, Parts: make([]Part, len(m.parts))}
	savers, slots := g.Savers(), slotsFor(sizeOf(m.sample), r.Window, r.Save)
	if savers != nil && m.earlier {
		if err := g.LoadState(m.sampled, cloned(m.sample)); err != nil {
			return nil, err
		}
	}
	g.Park()
	standIns, spares := make([]*standIn, len(m.parts)), make([]spare, len(m.parts))
	r.Fields = append(r.Fields, make([][]result.Stretch, len(m.parts))...)
	for i, c := range m.parts {
		g.Beat()
		found.Parts[i], spares[i] = describe(c, r.Fields[i], len(m.sample[i]))
		standIns[i] = newStandIn(m.sample[i], c, slots)
		standIns[i].kept -= int(found.Parts[i].Spare)
		if savers != nil {
			standIns[i].save = savers[i]
		}
	}
	m.parts = nil
	runtime.GC() // the rings then take the counters' memory, and no collection falls in the trial
	for _, s := range standIns {
		g.Beat()
		s.allocate()
	}
	trials, err := runTrial(standIns, r, g.Beat)
	if err != nil {
		return nil, err
	}
	for i := range found.Parts {
		g.Beat()
		found.Parts[i].Trial = trials[i]
		spares[i].weigh(&found.Parts[i], r.Fields[i], standIns[i])
	}
	return found, nil
}

// match is what playing showed.
type match struct {
	parts        []*census
	frames, seen int
	// sample is the snapshot of the most typical size, which is number sampled. It is the
	// last unless earlier is set.
	sample  [][]byte
	sampled int
	earlier bool
}

// headStart is the share of the time for looking that may be spent at once, so that a
// stall early in the match costs no frames.
const headStart = 0.1

// play reads the state after every frame that it has time for. When it must skip frames,
// it reads pairs of neighbours at uneven gaps, so that no period of the game's hides.
func play(g Game, r Request) (*match, error) {
	first, err := g.LiveBytes()
	if err != nil {
		return nil, err
	} else if first == nil {
		return nil, errors.New("a game of slots has no bytes to survey")
	}
	m := new(match)
	for _, part := range first {
		m.parts = append(m.parts, newCensus(part))
	}
	random, start := rand.New(rand.NewPCG(1, 1)), scheduler.Now()
	var spent int64
	looked, paired, due := 0, false, 0 // the last snapshot read, whether it ended a pair, and the next that may be
	for last := false; !last && m.frames < g.Frames; {
		if err := g.Advance(); err != nil {
			return nil, err
		}
		m.frames++
		now := scheduler.Now()
		last = m.frames == g.Frames || now-start > int64(r.Playing)
		progress := max(float64(m.frames)/float64(g.Frames), float64(now-start)/float64(r.Playing))
		next := looked == m.frames-1
		if float64(spent) > float64(r.Looking)*(headStart+progress) || float64(m.parts[0].frames) > (mostFrames-2)*progress {
			due = m.frames + 1 + random.IntN(2)
		}
		if !last && m.frames < due && (paired || !next) {
			continue
		}
		parts, err := g.LiveBytes()
		if err != nil {
			return nil, err
		}
		m.add(parts, next, r.Typical)
		looked, paired = m.frames, next
		if m.seen > 1 { // the first pays for the counters' memory
			spent += scheduler.Now() - now
		}
	}
	m.considerSample(m.last(), m.frames, r.Typical, false)
	return m, nil
}

func (m *match) last() (parts [][]byte) {
	for _, c := range m.parts {
		parts = append(parts, c.last)
	}
	return parts
}

func (m *match) add(parts [][]byte, next bool, typical int) {
	for i, c := range m.parts {
		c.add(parts[i], next)
	}
	m.seen++
	if slices.ContainsFunc(m.parts, (*census).varies) {
		m.considerSample(parts, m.frames, typical, true)
	}
}

// considerSample takes a snapshot for the sample if its size is more typical. An earlier
// one is copied, and so must halve the distance.
func (m *match) considerSample(parts [][]byte, snapshot, typical int, earlier bool) {
	off := func(parts [][]byte) int { return max(sizeOf(parts)-typical, typical-sizeOf(parts)) }
	switch {
	case earlier && (m.sample == nil || 2*off(parts) < off(m.sample)):
		m.sample, m.sampled, m.earlier = cloned(parts), snapshot, true
	case !earlier && (m.sample == nil || off(parts) <= off(m.sample)):
		m.sample, m.sampled, m.earlier = parts, snapshot, false
	}
}

func sizeOf(parts [][]byte) (size int) {
	for _, part := range parts {
		size += len(part)
	}
	return size
}

func cloned(parts [][]byte) (clones [][]byte) {
	for _, part := range parts {
		clones = append(clones, bytes.Clone(part))
	}
	return clones
}
