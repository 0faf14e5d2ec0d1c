package client

import (
	"fmt"
	"regexp"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/wording"
)

// leastBlamed is the least that snapshots must take to be what memory ran out of.
const leastBlamed = 64 << 20

// allocationFailed matches the last words of Go's, C++'s and Rust's runtimes, which
// have no exit code for it. A thread cannot be made without room for its stack.
var allocationFailed = regexp.MustCompile(`(?m)^fatal error: .*(out of memory|cannot allocate memory)|pthread_create failed|std::bad_alloc|^memory allocation of \d+ bytes failed`)

// collectorStarved matches the dump of Go 1.26's collector when the system refuses
// it a page: it does not check, and writes to address 0.
var collectorStarved = regexp.MustCompile(`\ASIGSEGV.*\n.* addr=0x0\n\s*goroutine 0 .*\nruntime\.\(\*spanQueue\)\.`)

// ranOutOfMemory reports whether the process, which has died, did so for lack of memory.
func (p *child) ranOutOfMemory() bool {
	if p.exit.Killed {
		return machine.OOMKills() > p.oomKills
	}
	headline, dump := p.output.crash()
	return collectorStarved.MatchString(dump) || allocationFailed.MatchString(headline+"\n"+p.output.lastLines())
}

// blameMemory returns the error of a process that ran out of memory: rbbench's if
// the snapshots were most of it, and otherwise the game's crash.
func (p *child) blameMemory(c *process.Crash) error {
	position := p.recorder.Position()
	held := engine.Footprint{State: position.StateBytes, Slot: position.SlotBytes}
	if p.options.Plans != nil {
		held.Slots = int64(p.options.Plans.Window)
	}
	what := "ran out of memory"
	if p.exit.PeakMemory > 0 {
		what += " at " + wording.Bytes(p.exit.PeakMemory)
	}
	if p.exit.Killed {
		what += " and was killed by the kernel"
	}
	switch {
	case held.Bytes() == 0: // before the first save, or in an older build
		c.Message = fmt.Sprintf("it %s (%s)", what, c.Message)
	case held.Bytes() < leastBlamed || held.Bytes()+engine.OtherCopies*held.State < p.exit.PeakMemory/2:
		c.Message = fmt.Sprintf("it %s, of which rbbench's snapshots took %s (%s)", what, wording.Bytes(held.Bytes()), c.Message)
	default:
		return &process.NoMemory{
			Cause: fmt.Sprintf("the game process %s %s, and %v need %s", what, c.When(), held, wording.Bytes(held.Bytes())),
			Cure:  p.options.LessMemory(held),
		}
	}
	return c
}
