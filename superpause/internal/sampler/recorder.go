package sampler

import (
	"encoding/binary"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine/clock"
	"github.com/rbbench/rbbench/internal/machine/tracer"
	"github.com/rbbench/rbbench/superpause/internal/blame"
)

// recorder gathers the samples of one profile.
type recorder struct {
	timeline *Timeline
	profile  *profile.Profile
	space    *addressSpace
	source   source
	stacks   map[stackKey]*tally

	origin     time.Duration // of the timeline, on the samples' clock
	pending    []unlabelled
	tickWaited time.Duration // when a call into the game was last seen waiting
	listed     time.Duration // when the JIT's code was last read
	addresses  []uint64
}

// unlabelled is a sample that has yet to be looked up in the timeline.
type unlabelled struct {
	thread     int
	state      tracer.State
	when, time time.Duration
	stack      trace
}

type stackKey struct {
	work
	state     string
	stack     trace
	collected bool // the program's collector ran in the tick
}

// addresses lists the calls, innermost first. They end with 0 if the harness made the
// outermost one.
func (k stackKey) addresses() []uint64 {
	addresses := make([]uint64, len(k.stack.addresses)/8)
	_, _ = binary.Decode([]byte(k.stack.addresses), binary.NativeEndian, addresses) // they were made to fit
	if k.stack.whole && k.phase != "" {
		return append(addresses, 0)
	}
	return addresses
}

// trace is an unwound stack, in a form that can be a key.
type trace struct {
	addresses string // innermost first
	whole     bool
}

type tally struct{ samples, time int64 }

func sampleNative(t *Timeline, p *profile.Profile) (finish func()) {
	if t.program.PID == 0 && t.workers == nil {
		return sampleNothing(t, p, "the program's process is not one that rbbench started, as when it runs in a container")
	}
	space, err := openAddressSpace(process(t.program.PID))
	if err != nil {
		return sampleNothing(t, p, err.Error())
	}
	r := &recorder{timeline: t, profile: p, space: space, stacks: map[stackKey]*tally{}, origin: originOf(t)}
	if r.source, err = openSource(p, space); err != nil {
		p.Comments = []string{unsampled(err.Error())}
	} else {
		p.Comments = []string{blame.SampledBy + r.source.name()}
	}
	waits := newWaitPoller(t, space)
	stop := repeat(func() {
		r.label(r.source.next(r.take) - r.origin)
		if blame.IsWall(p) {
			waits.poll(r.take)
		}
	})
	return func() {
		stop()
		r.source.close(r.take)
		r.label(unfinished)
		r.write()
		space.close()
	}
}

// originOf takes the best of a few readings, since one may be interrupted.
func originOf(t *Timeline) time.Duration {
	origin := unfinished
	for range 5 {
		elapsed := t.now()
		origin = min(origin, clock.Shared()-elapsed)
	}
	return origin
}

// take unwinds a sample at once, as the outer calls may be read from the live stack.
func (r *recorder) take(s *sample) {
	if stack := r.unwind(s); stack.addresses != "" {
		r.pending = append(r.pending, unlabelled{s.thread, s.state, s.when - r.origin, s.time, stack})
	}
}

// label counts the pending samples whose ticks are over: only then does the timeline
// have all of a tick's zones. No samples from before until are still to come.
func (r *recorder) label(until time.Duration) {
	r.timeline.advance(0)
	keepFrom := until - pollPeriod
	r.pending = slices.DeleteFunc(r.pending, func(s unlabelled) bool {
		if tick, _ := r.timeline.ticks.at(s.when); tick.end == unfinished && until != unfinished {
			keepFrom = min(keepFrom, s.when)
			return false
		}
		r.count(s)
		return true
	})
	r.timeline.advance(keepFrom)
}

func (r *recorder) count(s unlabelled) {
	w, inTick := r.timeline.at(s.thread, s.when)
	tick, _ := r.timeline.ticks.at(s.when)
	key := stackKey{w, blame.Waiting, s.stack, tick.collected}
	switch {
	case !inTick:
		return
	case s.state == tracer.Running:
		key.state = blame.Running
	case w.phase != "":
		r.tickWaited = s.when
	// Another thread's wait matters only as what the tick is waiting for.
	case s.state == tracer.Parked || s.when-r.tickWaited > longestPoll:
		return
	}
	if r.stacks[key] == nil {
		r.stacks[key] = new(tally)
	}
	r.stacks[key].samples++
	r.stacks[key].time += int64(s.time)
}

// unwind finds a sample's native calls.
func (r *recorder) unwind(s *sample) (t trace) {
	if s.when > r.listed { // the code that it ran has been listed by now
		r.listed = clock.Shared()
		r.space.compiled.Update(r.space.unwritten)
	}
	r.addresses, t.whole = r.space.unwind(r.addresses[:0], s)
	for i, address := range r.addresses {
		r.addresses[i] = r.space.pin(address)
	}
	r.addresses = r.space.belowHost(r.addresses)
	packed, _ := binary.Append(nil, binary.NativeEndian, r.addresses) // fails only for other types
	t.addresses = string(packed)
	return t
}

// write names what was sampled, and puts it into the profile.
func (r *recorder) write() {
	r.space.compiled.ReadLines()
	n := newNamer(r.profile, r.space)
	game := n.gameLabels()
	for key := range r.stacks {
		n.learn(key.addresses())
	}
	for key, t := range r.stacks {
		s := &profile.Sample{Value: []int64{t.samples, t.time}, Label: map[string][]string{blame.StateLabel: {key.state}}}
		maps.Copy(s.Label, game)
		addresses := key.addresses()
		s.Location = n.stack(addresses)
		own := slices.ContainsFunc(addresses, func(address uint64) bool { return address != 0 && !r.space.find(address).system })
		if work := r.space.runtimeWork(addresses, s.Location, key.collected); work != "" {
			s.Label[blame.RuntimeLabel], own = []string{work}, own || work == blame.Collects
		}
		if !key.stack.whole {
			s.Label[blame.StackLabel] = []string{blame.Cut}
		}
		if key.phase != "" {
			s.Label["phase"], s.Label["frame"], s.Label["task"] = []string{key.phase}, []string{strconv.Itoa(key.frame)}, []string{key.task}
		} else {
			s.Label[blame.ThreadLabel] = []string{blame.OwnThread}
		}
		if key.state == blame.Running {
			s.Value[1] += int64(float64(t.time) * r.source.lost())
		}
		// A task may end by jumping to memcpy, which leaves no frame of its own.
		// The clock, though, is what Go calls between tasks.
		if own || key.phase != "" && !isClock(s.Location) {
			r.profile.Sample = append(r.profile.Sample, s)
		}
	}
}

// isClock reports whether a stack is of a call that only reads the time.
func isClock(stack []*profile.Location) bool {
	return stack[0].Mapping.File == vdso || strings.HasSuffix(outermost(stack[len(stack)-1]), "QueryPerformanceCounter")
}
