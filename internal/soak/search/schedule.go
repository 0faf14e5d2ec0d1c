package search

import (
	"math"
	"time"

	"github.com/rbbench/rbbench/internal/engine/explore"
)

const (
	// batchTime is long beside the cost of a message, and short beside that of a stale choice.
	batchTime = 20 * time.Millisecond
	// mostErrands bounds a batch of a game whose steps take next to no time.
	mostErrands = 24
	// A trial has time for one press at least. Its length may double firstDoublings times, and
	// up to mostDoublings from a cell that has often been tried, for what takes a while to come about.
	leastFrames                   = 8
	firstDoublings, mostDoublings = 1.5, 5
	// One trial in redoOdds from a node that has been fruitless begins a little before it.
	redoOdds = 3
	// crossShare of the time goes to matches that are put together from others, player by player.
	crossShare = 0.08
	// siblings is how many trials are made from a node at once, to share the cost of reaching it.
	siblings = 3

	// randomShare of the time goes to a soak's matches of randomFrames, to compare with.
	randomShare, randomFrames = 0.05, 600
	randomPiece               = 0.01
	// resumeShare is the most that goes to playing an earlier archive again.
	resumeShare = 0.75

	// Looks are spaced so that they take lookShare of the steps' time, and likewise the saves
	// between them. A step counts as leastStep at least: beside a shorter one, looks are worth more.
	lookShare, saveShare    = 0.1, 0.04
	leastStep               = 40_000
	leastStride, mostStride = 2, 24
)

// openings are the lengths of the first matches, which show what changes whatever the inputs.
var openings = []int{16, 60, 240, 600}

// schedule shares the time out. Its durations are estimates, made as the work is handed out.
type schedule struct {
	all, claims, random, resumed, crossed, pressed time.Duration
	// issued and opened count the opening's errands as they go out and come back.
	issued, opened int

	stride    int
	saveShare float64 // of the trials, which save after every frame
	// A frame and a look have lately taken so many nanoseconds.
	step, look float64
	dump       bool
	triedDump  bool

	// review is of the watch, and renewal of the odds.
	review, renewal periodic
}

func (s *Search) opening() bool { return s.schedule.opened < len(openings) }

// nextErrands returns the work of one batch.
func (s *Search) nextErrands(by *searcher) (errands []errand) {
	c := &s.schedule
	for end := c.all + batchTime; c.all < end && len(errands) < mostErrands; {
		var (
			e       errand
			account *time.Duration
		)
		switch share := func(spent time.Duration, most float64) bool { return float64(spent) < most*float64(c.all) }; {
		case c.issued < len(openings) && len(errands) > 0:
			return errands
		case c.issued < len(openings):
			e, account = s.openingErrand(), &c.random
		case len(by.pressed) > 0 && (share(c.pressed, pressShare) || by.pressed[len(by.pressed)-1].lives > 0 && share(c.pressed, costlyShare)):
			e, account = s.pressingErrand(by), &c.pressed
		case len(by.claims) > 0 && (share(c.claims, claimShare) || by.claims[0].urgent && share(c.claims, urgentShare)):
			e, account = by.claims[0].errand, &c.claims
			if e.claim, by.claims = by.claims[0], by.claims[1:]; e.moves[0] == moveRandom {
				account = &c.random
			}
		case len(s.resumed) > 0 && share(c.resumed, resumeShare):
			n := s.resumed[0]
			e, account, s.resumed = s.timed(errand{from: n.parent, trials: [][]byte{n.inputs}, moves: []move{moveResumed}}), &c.resumed, s.resumed[1:]
		case share(c.random, randomShare):
			e, account = s.randomErrand(randomFrames, 1), &c.random
		case s.o.Shape.Players > 1 && share(c.crossed, crossShare):
			e, account = s.crossErrand(by), &c.crossed
		default:
			e = s.trialErrand(by)
		}
		took := s.estimate(by, e)
		if c.all, errands = c.all+took, append(errands, e); account != nil {
			*account += took
		}
	}
	return errands
}

func (s *Search) openingErrand() errand {
	e := s.randomErrand(openings[s.schedule.issued], siblings)
	s.schedule.issued++
	e.opens = true
	return e
}

// randomErrand cuts its matches short if they would take more than randomPiece of the time.
func (s *Search) randomErrand(frames, matches int) errand {
	affordable := 0
	if step := s.schedule.step; step > 0 {
		affordable = int(randomPiece * float64(s.o.Time) / step / float64(matches))
	}
	frames = min(frames, max(openings[0], affordable))
	e := errand{from: s.start}
	for range matches {
		e.trials, e.moves = append(e.trials, s.o.Random(min(frames, s.o.Longest)).Bytes()), append(e.moves, moveRandom)
	}
	return s.timed(e)
}

func (s *Search) trialErrand(by *searcher) errand {
	// A node that would take this searcher long to reach is mostly left to one that is nearer.
	const farAway, tries = 10 * batchTime, 4
	e := s.choose()
	for try := 1; try < tries && s.memory.keeps && time.Duration(float32(by.distance(e.from))*e.from.pace) > farAway; try++ {
		e = s.choose()
	}
	for try := 1; try < tries && !s.memory.keeps; try++ { // each trial pays for the whole way
		if other := s.choose(); other.from.frames > 0 && (other.from.frames < e.from.frames/2 || e.from.frames == 0) {
			e = other
		}
	}
	doublings, u := firstDoublings, s.random.Float64()
	if e.cell != nil {
		doublings = min(mostDoublings, firstDoublings+math.Log2(1+float64(e.cell.chosen))/2)
	}
	if s.hands.favoured = nil; e.guide != nil {
		s.hands.favoured = e.guide.credit
		s.watch.noteChoice(e.guide)
	} else if e.objective != nil && e.objective.own > 0 {
		doublings = min(mostDoublings, doublings+float64(e.objective.own)*firstDoublings) // to keep on with what works
	}
	frames := int(float64(max(5*s.hands.gap/2, leastFrames)) * math.Exp2(doublings*u*u))
	if !s.memory.keeps {
		frames = max(frames, s.hands.between(0, e.from.frames/2))
	}
	// A node that leads nowhere may have been reached in a bad way, as too fast to stop.
	var way []byte
	if e.cell != nil && e.cell.fruitless > 0 && e.from.frames > 0 && s.hands.oneIn(redoOdds) {
		back := s.hands.between(s.hands.gap, frames)
		way, e.from, frames = e.from.tail(back, s.width), s.earlier(e.from, back), frames+back
	}
	frames = max(1, min(frames, s.o.Longest-e.from.frames))
	for range siblings {
		inputs, m := s.hands.makeUp(e.from, frames, way, func() *node { return s.choose().from })
		e.trials, e.moves = append(e.trials, inputs), append(e.moves, m)
	}
	if e.cell != nil {
		e.cell.chosen++
	}
	return s.timed(e)
}

func (s *Search) crossErrand(by *searcher) errand {
	nodes := []*node{s.rare(), s.rare()}
	if nodes[0] == nodes[1] {
		return s.trialErrand(by)
	}
	return s.timed(errand{from: s.start, trials: [][]byte{s.hands.cross(nodes)}, moves: []move{moveCross}})
}

// timed says when e's trials are looked at and saved.
func (s *Search) timed(e errand) errand {
	e.stride, e.saveAll = s.schedule.stride, s.random.Float64() < s.schedule.saveShare
	e.first = s.hands.between((e.stride+1)/2, e.stride+e.stride/2)
	return e
}

// estimate is about how long an errand will take.
func (s *Search) estimate(by *searcher, e errand) time.Duration {
	c := &s.schedule
	way := by.distance(e.from)
	if !s.memory.keeps {
		way *= len(e.trials)
	}
	frames := way + len(e.trials)*len(e.trials[0])/s.width
	return time.Duration(float64(frames) * (max(float64(e.from.pace), float64(s.usualPass.usual), leastStep) + c.look/float64(c.stride)))
}

// adapt spaces looks and saves by what a batch cost. absorbing is the parent's part, which the
// searchers must take turns for.
func (s *Search) adapt(r *explore.Report, absorbing time.Duration) {
	if r.Looks == 0 {
		return
	}
	const memory = 0.1 // the weight of one batch
	c := &s.schedule
	follow := func(mean *float64, value float64) {
		if *mean == 0 {
			*mean = value
		}
		*mean += memory * (min(value, 2**mean) - *mean)
	}
	follow(&c.step, float64(r.Stepping)/float64(r.Frames))
	follow(&c.look, (float64(r.Looking)+float64(absorbing)*max(1, 2*lookShare*float64(len(s.searchers))))/float64(r.Looks))
	step := max(c.step, leastStep)
	c.stride = min(max(int(math.Ceil(c.look/(lookShare*step))), leastStride), mostStride)
	c.saveShare = min(1, saveShare*step/float64(max(1, s.usualSave.usual)))

	// Where a snapshot changes in size, its words shift about, and the dump's names are a better
	// guide. It is given up if it takes too long.
	switch sizes := s.costs.byName[r.Measures[explore.MeasureBytes]][0]; {
	case !c.triedDump && len(sizes.ladder) > 1:
		c.dump, c.triedDump = true, true
	case c.stride == mostStride:
		c.dump = false
	}
}

// periodic is work that is done now and then, and takes a small share of the time. Its clock is
// the work that has been handed out.
type periodic struct{ due time.Duration }

func (s *Search) every(p *periodic, least time.Duration, work func()) {
	const inverseShare = 50
	if now := s.schedule.all; now >= p.due {
		began := s.o.Now()
		work()
		p.due = now + max(least, inverseShare*(s.o.Now()-began))
	}
}

// upkeep follows each batch.
func (s *Search) upkeep() {
	reviewTime := 10 * batchTime
	if len(s.watch.waiting) > 0 {
		reviewTime = 2 * batchTime
	}
	s.every(&s.schedule.review, reviewTime, s.watch.review)
	s.every(&s.schedule.renewal, 2*batchTime, s.renewOdds)
	s.every(&s.memory.census, time.Second/2, func() { s.progress.Memory = max(s.progress.Memory, s.census()) })
}
