package compare

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"

	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

// The two sides of a comparison.
const (
	base = iota
	head
)

// pair is a process of each side. Whichever is not answering a request is stopped.
type pair [2]*process.Session

// baseFailed is a failure of the base's, for which the head is not to blame.
type baseFailed struct{ cause error }

func (e *baseFailed) Error() string { return "the base cannot be compared with: " + e.cause.Error() }

// inTurn calls do for both sides, in random order.
func inTurn(do func(side int) error) error {
	first := rand.IntN(2)
	for _, side := range [2]int{first, 1 - first} {
		if err := do(side); err != nil && side == base && !errors.Is(err, context.Canceled) {
			return &baseFailed{err}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// ask makes one request of both sides.
func (p pair) ask(ctx context.Context, r protocol.Request) (replies [2]*protocol.Reply, err error) {
	err = inTurn(func(side int) (err error) {
		replies[side], err = p[side].Do(ctx, r)
		return err
	})
	return replies, err
}

func (b Builds) start(ctx context.Context, side int) (*process.Session, error) {
	o := b.options(side)
	// A JIT's work would be noise, and need not come at the same tick on both sides.
	o.Game.WarmUp = o.Plans.Ticks
	return o.Start(ctx)
}

func (b Builds) options(side int) process.Options {
	o := [2]process.Options{base: b.Base, head: b.Head}[side]
	o.Progress, o.Freeze, o.Company = nil, true, process.InPair
	return o
}

// startPair sets both sides up at once, which halves the wait. If that fails, they may
// have met at a file, so it tries them in turn.
func (b Builds) startPair(ctx context.Context) (p pair, err error) {
	var starting sync.WaitGroup
	var errs [2]error
	for side := range p {
		starting.Go(func() { p[side], errs[side] = b.start(ctx, side) })
	}
	starting.Wait()
	if errs[base] == nil && errs[head] == nil {
		return p, nil
	}
	p[base].Discard()
	p[head].Discard()
	p = pair{}
	err = inTurn(func(side int) (err error) {
		p[side], err = b.start(ctx, side)
		return err
	})
	return p, err
}

// withPair runs work on a fresh pair of processes, and completes their logs.
func (b Builds) withPair(ctx context.Context, work func(pair) error) error {
	p, err := b.startPair(ctx)
	// Under a CPU quota, workers that park early would make the head look slower than an older base.
	if err == nil && b.Quota.CPUs() > 0 && b.Head.Game.Workers > 1 && !p[base].Quota {
		p[head].Discard()
		b.Head.Game.IgnoreQuota = true
		p[head], err = b.start(ctx, head)
	}
	if err == nil {
		err = work(p)
	}
	for _, s := range p {
		if s != nil {
			err = cmp.Or(err, s.Close())
		}
	}
	return err
}
