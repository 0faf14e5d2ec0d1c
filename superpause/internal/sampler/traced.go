package sampler

import (
	"time"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine/tracer"
	"github.com/rbbench/rbbench/superpause/internal/blame"
)

// traced is the source that needs no privilege: this process's parent suspends the threads.
type traced struct {
	session *tracer.Session
	sample  sample
}

func openTraced(p *profile.Profile, space *addressSpace) (source, error) {
	request := tracer.Request{Period: time.Duration(p.Period), Batch: pollPeriod, StackBytes: uint32(stackBytes(p)), Waits: blame.IsWall(p)}
	if harness := space.find(goCode); harness != nil && harness.harness {
		request.SkipFrom, request.SkipTo = harness.start, harness.end
	}
	start := tracer.Start
	if space.process != self {
		start = func(r tracer.Request) (*tracer.Session, error) { return tracer.StartFor(int(space.process), r) }
	}
	session, err := start(request)
	if err != nil {
		return noSource{}, err
	}
	return &traced{session: session}, nil
}

func (*traced) name() string { return tracer.Name }

func (t *traced) next(visit func(*sample)) time.Duration { return t.session.Next(t.convert(visit)) }

func (t *traced) close(visit func(*sample)) { t.session.Stop(t.convert(visit)) }

// lost is 0, since a late sample stands for more time.
func (*traced) lost() float64 { return 0 }

func (t *traced) convert(visit func(*sample)) func(*tracer.Sample) {
	return func(from *tracer.Sample) {
		s := &t.sample
		*s = sample{
			thread: int(from.Thread), state: from.State, when: from.When, time: from.Time,
			pc: from.PC, sp: from.SP, fp: from.FP, stack: from.Stack, chain: s.chain[:0],
		}
		s.walkFramePointers()
		visit(s)
	}
}

// walkFramePointers fills the chain. On both x86-64 and arm64, a frame pointer leads to
// the caller's, and the return address follows that.
func (s *sample) walkFramePointers() {
	const addressBits = 1<<48 - 1 // arm64 may sign a return address in the others
	s.chain = append(s.chain, s.pc)
	for fp := s.fp; len(s.chain) < maxDepth; {
		outer, _ := s.word(fp)
		returnTo, ok := s.word(fp + 8)
		if !ok {
			return
		}
		s.chain = append(s.chain, returnTo&addressBits)
		if outer <= fp {
			return
		}
		fp = outer
	}
}
