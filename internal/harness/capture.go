package harness

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/blame"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/sampler"
)

// samples is one kind of profile of one tick, gathered over several rounds.
type samples struct {
	profile    *profile.Profile
	iterations int
}

func (s *samples) add(data []byte, iterations int) error {
	p, err := profile.ParseData(data)
	if err != nil {
		return err
	}
	if p = blame.GameOnly(p); s.profile != nil {
		p, err = profile.Merge([]*profile.Profile{s.profile, p})
	}
	s.profile, s.iterations = p, s.iterations+iterations
	return err
}

// side offers the samples that keep accepts for comparison.
func (s samples) side(keep func(*profile.Sample) bool) blame.Side {
	return blame.Side{Profile: s.profile, Iterations: float64(s.iterations), Keep: keep}
}

// capture is what looping one tick has brought so far.
type capture struct {
	tick      int
	confirm   bool // with its confirmation tasks
	cpu, wall samples
	// The times are from under the CPU profiler, which disturbs them least.
	median  int64
	steps   []int64
	elapsed time.Duration
}

// loop adds one round to c. p must have reached c's tick, whose stored
// checksum is want.
func (c *capture) loop(ctx context.Context, p *child.Process, l child.Loop, want uint64) error {
	l.Tick, l.Confirm = c.tick, c.confirm
	start := time.Now()
	reply, err := p.Loop(ctx, l)
	if err != nil {
		return err
	}
	c.elapsed += time.Since(start)
	if reply.Checksum != want {
		return &notReproduced{c.tick, want, reply.Checksum}
	}
	if l.Profiler == child.Wall {
		return c.wall.add(reply.Profile, reply.Iterations)
	}
	if c.steps == nil || reply.Median < c.median {
		c.median, c.steps = reply.Median, reply.Steps
	}
	return c.cpu.add(reply.Profile, reply.Iterations)
}

// notReproduced says that a tick ended in another state than it did when it
// was measured, so its profile would be of other work.
type notReproduced struct {
	tick      int
	want, got uint64
}

func (e *notReproduced) Error() string {
	return fmt.Sprintf("tick %d now ends on checksum %s, and ended on %s when it was measured", e.tick, hex(e.got), hex(e.want))
}

// seeker brings a game process to any tick, starting afresh to go back.
type seeker struct {
	*run
	process *child.Process
	looping int // the tick that the process can loop, or -1
}

// seek returns a process that is ready to run or loop tick.
func (s *seeker) seek(ctx context.Context, tick int) (*child.Process, error) {
	if s.process != nil && s.looping == tick {
		return s.process, nil
	}
	if s.process == nil || s.process.Next > tick {
		s.close()
		p, err := child.Start(ctx, s.childOptions())
		if err != nil {
			return nil, err
		}
		s.process = p
	}
	if s.looping = tick; s.process.Next == tick {
		return s.process, nil
	}
	reply, err := s.process.Play(ctx, child.Play{To: tick})
	if err != nil {
		return nil, err
	}
	if want := s.res.Series[tick-1].Checksum; reply.Checksum != want {
		return nil, &notReproduced{tick - 1, want, reply.Checksum}
	}
	return s.process, nil
}

func (s *seeker) close() {
	if s.process != nil {
		_ = s.process.Close() // it kept no log, so nothing can be lost
		s.process = nil
	}
}

// loop adds one round to c.
func (s *seeker) loop(ctx context.Context, c *capture, profiler child.Profiler, d time.Duration) error {
	p, err := s.seek(ctx, c.tick)
	if err != nil {
		return err
	}
	return c.loop(ctx, p, child.Loop{Profiler: profiler, Duration: d}, s.res.Series[c.tick].Checksum)
}

// fresh profiles ticks from first to last, once, in a process that has not run
// them before. It returns what the last one took.
func (s *seeker) fresh(ctx context.Context, profiler child.Profiler, first, last int, into *samples) (int64, error) {
	s.close()
	defer s.close()
	p, err := s.seek(ctx, first)
	if err != nil {
		return 0, err
	}
	return profilePlay(ctx, p, profiler, last+1, into)
}

// profilePlay profiles the ticks before to, and returns what the last one took.
func profilePlay(ctx context.Context, p *child.Process, profiler child.Profiler, to int, into *samples) (int64, error) {
	if err := p.Profile(ctx, profiler); err != nil {
		return 0, err
	}
	ticks := to - p.Next
	played, err := p.Play(ctx, child.Play{To: to, Times: true})
	if err != nil {
		return 0, err
	}
	reply, err := p.Collect(ctx)
	if err != nil {
		return 0, err
	}
	times := played.Times[ticks-1]
	return times.Tick - times.RunQueue, into.add(reply.Profile, ticks)
}

// passOnHints tells the user, once, what the profiler says that it missed.
func (j *Job) passOnHints(all ...samples) {
	var hints []string
	for _, s := range all {
		if s.profile != nil {
			hints = append(hints, s.profile.Comments...)
		}
	}
	slices.Sort(hints)
	for _, hint := range slices.Compact(hints) {
		// A stored result's notices were shown by another command.
		if j.profiles == pausedDir || !slices.Contains(j.res.Notices, hint) {
			j.notice("%s", hint)
		}
	}
}

// writeProfile stores p under the result folder, and returns its path there.
func (j *Job) writeProfile(name string, p *profile.Profile) (string, error) {
	if p == nil {
		return "", nil
	}
	data, err := sampler.Encode(p)
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Join(j.dir, j.profiles), 0o777); err != nil {
		return "", err
	}
	name = path.Join(j.profiles, name+".pb.gz")
	return name, os.WriteFile(filepath.Join(j.dir, name), data, 0o666)
}
