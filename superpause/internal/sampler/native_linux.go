package sampler

import (
	"encoding/binary"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/google/pprof/profile"
	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/superpause/internal/blame"
)

func threadID() int { return unix.Gettid() }

// recorder gathers the samples of one profile.
type recorder struct {
	timeline *Timeline
	profile  *profile.Profile
	space    *addressSpace
	events   *events // nil where they are not allowed
	stacks   map[stackKey]*tally

	origin            time.Duration // of the timeline, on the kernel's clock
	drained, lastPoll time.Duration
	pending           []running
	addresses         []uint64
	stack             []byte
	threads           ownThreads
}

// running is a sample that has yet to be looked up in the timeline.
type running struct {
	thread int
	when   time.Duration
	stack  trace
}

type stackKey struct {
	work
	state string
	stack trace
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
	space, err := openAddressSpace()
	if err != nil {
		return sampleNothing(t, p, err.Error())
	}
	r := &recorder{timeline: t, profile: p, space: space, stacks: map[stackKey]*tally{}, lastPoll: t.now(), origin: originOf(t)}
	r.threads.ofGo = map[int]bool{}
	if r.events, err = openEvents(p.Period, p.Period > finePeriod); err != nil {
		p.Comments = []string{unsampled(explain(err))}
	}
	stop := repeat(func() {
		// Go's timers are too coarse, and an even pace could lock to the loop's.
		pause := unix.NsecToTimespec(int64(pollPeriod/2 + rand.N(pollPeriod)))
		_ = unix.Nanosleep(&pause, nil) // a signal only makes it shorter
		r.drain()
		if blame.IsWall(p) {
			r.pollWaits()
		}
	})
	return func() {
		stop()
		r.drain()
		if r.events != nil {
			r.events.close()
		}
		r.write()
		space.close()
	}
}

// originOf takes the best of a few readings, since one may be interrupted.
func originOf(t *Timeline) time.Duration {
	origin := unfinished
	for range 5 {
		var now unix.Timespec
		elapsed := t.now()
		_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every kernel has this clock
		origin = min(origin, time.Duration(now.Nano())-elapsed)
	}
	return origin
}

func explain(err error) string {
	if errors.Is(err, os.ErrPermission) {
		return err.Error() + " (it takes `sysctl kernel.perf_event_paranoid=2` or less and, in Docker, --cap-add PERFMON)"
	}
	return err.Error()
}

// drain labels the kernel's new samples. It reads them before the timeline, so
// that the timeline is never behind them.
func (r *recorder) drain() {
	now := r.timeline.now()
	r.pending = r.pending[:0]
	if r.events != nil {
		r.events.read(func(s *sample) {
			if stack := r.unwind(s); stack.addresses != "" {
				r.pending = append(r.pending, running{s.thread, s.when - r.origin, stack})
			}
		})
	}
	r.timeline.advance(r.drained)
	r.drained = now
	for _, s := range r.pending {
		if w, inTick := r.timeline.at(s.thread, s.when); inTick {
			r.add(stackKey{w, blame.Running, s.stack}, r.profile.Period)
		}
	}
}

func (r *recorder) add(key stackKey, time int64) {
	if r.stacks[key] == nil {
		r.stacks[key] = new(tally)
	}
	r.stacks[key].samples++
	r.stacks[key].time += time
}

// unwind finds a sample's native calls.
func (r *recorder) unwind(s *sample) (t trace) {
	r.addresses, t.whole = r.space.unwind(r.addresses[:0], s)
	packed, _ := binary.Append(nil, binary.NativeEndian, r.addresses) // fails only for other types
	t.addresses = string(packed)
	return t
}

// write names what was sampled, and puts it into the profile.
func (r *recorder) write() {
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
		if !key.stack.whole {
			s.Label[blame.StackLabel] = []string{blame.Cut}
		}
		if key.phase != "" {
			s.Label["phase"], s.Label["frame"], s.Label["task"] = []string{key.phase}, []string{strconv.Itoa(key.frame)}, []string{key.task}
		} else {
			s.Label[blame.ThreadLabel] = []string{blame.OwnThread}
		}
		if key.state == blame.Running && r.events.lost > 0 {
			s.Value[1] += int64(float64(t.time) * float64(r.events.lost) / float64(r.events.taken))
		}
		// A task may end by jumping to memcpy, which leaves no frame of its own.
		// The clock, though, is what Go calls between tasks.
		if own || key.phase != "" && s.Location[0].Mapping.File != vdso {
			r.profile.Sample = append(r.profile.Sample, s)
		}
	}
}
