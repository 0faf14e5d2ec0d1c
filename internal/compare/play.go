package compare

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

const (
	// A turn is as many ticks as fit in turnTime, or one. It starts with cold caches, and
	// on a busy machine it takes milliseconds to wake a process and stop it again.
	turnTime = 16 * time.Millisecond
	// maxTurn ticks leave a stretch several turns.
	maxTurn = 8
	// progressEvery keeps the progress bar from being drawn between all turns.
	progressEvery = 32
)

// played is a pair that has ended.
type played struct {
	stretch
	sides [2]process.Info
	logs  [2]string
	// waits says that the logs have each call's wait for a core.
	waits     bool
	checksums [2]uint64 // at the end of a whole match
	// These are the time that it took to start the processes, and to play.
	starting, playing time.Duration
}

// play has a fresh pair take turns through a stretch, so that both meet the same
// machine. Their logs go into dir.
func (b Builds) play(ctx context.Context, s stretch, dir string) (played, error) {
	r, start := played{stretch: s, logs: [2]string{base: filepath.Join(dir, "base.bin"), head: filepath.Join(dir, "head.bin")}}, time.Now()
	for _, log := range r.logs {
		if err := os.Remove(log); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return r, err
		}
	}
	b.Base.Plans, b.Head.Plans, b.Base.Log, b.Head.Log = s.plans, s.plans, r.logs[base], r.logs[head]
	err := b.withPair(ctx, func(p pair) error {
		r.starting, r.sides = time.Since(start), [2]process.Info{p[base].Info, p[head].Info}
		// Noting waits takes a little time, so neither does unless both can.
		r.waits = p[base].Waits && p[head].Waits
		if s.lead > 0 {
			if _, err := p.ask(ctx, protocol.Request{Play: &protocol.Play{To: s.lead}}); err != nil {
				return err
			}
		}
		if err := b.takeTurns(ctx, p, s, r.waits); err != nil {
			return err
		}
		r.playing = time.Since(start) - r.starting
		if !s.isWhole() {
			return nil
		}
		finished, err := p.ask(ctx, protocol.Request{Finish: true})
		if err == nil {
			r.checksums = [2]uint64{finished[base].Checksum, finished[head].Checksum}
		}
		return err
	})
	return r, err
}

func (b Builds) takeTurns(ctx context.Context, p pair, s stretch, waits bool) error {
	core := process.AnyCore()
	for n, to, ticks := 0, s.lead, 1; to < s.to; n++ {
		to = min(to+ticks, s.to)
		turn := process.Turn(protocol.Play{To: to, Waits: waits}, core)
		replies, err := p.ask(ctx, protocol.Request{Play: &turn})
		if err != nil {
			return err
		}
		shortest := int64(turnTime)
		for _, t := range slices.Concat(replies[base].Times, replies[head].Times) {
			shortest = min(shortest, t.Tick)
		}
		// The first ticks are shallow, so turns grow by degrees.
		ticks = min(2*ticks, maxTurn, int(int64(turnTime)/max(1, shortest)))
		if n%progressEvery == 0 {
			b.Notes.Advance(to)
		}
	}
	return nil
}
