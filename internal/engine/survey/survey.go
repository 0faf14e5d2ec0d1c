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
	// Guest says that the match is played to its end for another purpose, which needs most
	// frames to go unsaved. Playing does not count then.
	Guest bool `json:"guest,omitempty"`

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

// Finish plays on to the end, and times the trial.
func (s *Surveyor) Finish() (*Findings, error) {
	if err := s.playOn(); err != nil {
		return nil, err
	}
	g, r, m := s.game, s.request, &s.match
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
	for _, standIn := range standIns {
		g.Beat()
		standIn.allocate()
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

// guestGap is the fewest frames that a guest leaves alone after each pair, which is more than it reads.
const guestGap = 3

// Surveyor reads the state after every frame that it has time for. When it must skip frames,
// it reads pairs of neighbours at uneven gaps, so that no period of the game's hides.
type Surveyor struct {
	match
	game         Game
	request      Request
	random       *rand.Rand
	start, spent int64
	looked, due  int  // the last snapshot read, and the next that may be
	rested       int  // the next that a guest may read
	paired       bool // the last one ended a pair
	over         bool
}

// Begin starts a survey of a game that is at its first frame.
func Begin(g Game, r Request) (*Surveyor, error) {
	first, err := g.LiveBytes()
	if err != nil {
		return nil, err
	} else if first == nil {
		return nil, errors.New("a game of slots has no bytes to survey")
	}
	s := &Surveyor{game: g, request: r, random: rand.New(rand.NewPCG(1, 1))}
	for _, part := range first {
		s.parts = append(s.parts, newCensus(part))
	}
	s.start = scheduler.Now()
	return s, nil
}

// Played tells the survey of a frame that the game has advanced by.
func (s *Surveyor) Played() error {
	r, now := s.request, scheduler.Now()
	s.frames++
	progress := float64(s.frames) / float64(s.game.Frames)
	if !r.Guest {
		progress = max(progress, float64(now-s.start)/float64(r.Playing))
	}
	s.over = progress >= 1
	next := s.looked == s.frames-1
	if float64(s.spent) > float64(r.Looking)*(headStart+progress) || float64(s.parts[0].frames) > (mostFrames-2)*progress {
		s.due = s.frames + 1 + s.random.IntN(2)
	}
	if r.Guest && next && s.paired {
		s.rested = s.frames + guestGap + s.random.IntN(2)
	}
	if !s.over && s.frames < max(s.due, s.rested) && (s.paired || !next) {
		return nil
	}
	parts, err := s.game.LiveBytes()
	if err != nil {
		return err
	}
	s.add(parts, next, r.Typical)
	s.looked, s.paired = s.frames, next
	if s.seen > 1 { // the first pays for the counters' memory
		s.spent += scheduler.Now() - now
	}
	return nil
}

// playOn plays the frames that are left, as far as there is time.
func (s *Surveyor) playOn() error {
	for !s.over && s.frames < s.game.Frames {
		if err := s.game.Advance(); err != nil {
			return err
		}
		if err := s.Played(); err != nil {
			return err
		}
	}
	s.considerSample(s.last(), s.frames, s.request.Typical, false)
	return nil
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
