package job

import (
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/machine/cgroup"
	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// Observer follows a job's progress.
type Observer interface {
	// Stage announces work on so many ticks, or of unknown length if 0.
	Stage(name string, ticks int)
	Advance(tick int)
	Notice(text string)
}

// Announcer is told what a run has found as soon as that is known.
type Announcer interface {
	Verdict(verdict result.Verdict, reason string)
	Culprit(result.Incident)
}

// Quiet is an Observer that shows nothing.
var Quiet Observer = quiet{}

type quiet struct{}

func (quiet) Stage(string, int) {}
func (quiet) Advance(int)       {}
func (quiet) Notice(string)     {}

// Notes is an Observer that keeps each notice, and passes it on once.
type Notes struct {
	Observer
	Notices   []string
	Announcer Announcer // or nil
}

// Notice keeps and shows a notice, unless it has been given before.
func (n *Notes) Notice(text string) {
	if !slices.Contains(n.Notices, text) {
		n.Notices = append(n.Notices, text)
		n.Observer.Notice(text)
	}
}

// Noticef is Notice with a format.
func (n *Notes) Noticef(format string, args ...any) { n.Notice(fmt.Sprintf(format, args...)) }

// Quota says so if a run has more threads than a CPU quota can keep at work.
func (n *Notes) Quota(quota cgroup.Quota, s settings.Run) {
	all := s.Workers + len(s.Compete)
	if quota.Threads(all) == all || source.ProgramOf(s.Source) != nil { // whose threads are its own
		return
	}
	threads := wording.Count(s.Workers, "worker")
	if len(s.Compete) > 0 {
		threads += " and " + wording.Count(len(s.Compete), "competing thread")
	}
	n.Noticef("%s are more than the container's CPU quota of %s keeps at work, so the run takes longer and ticks may be throttled: raise the quota, or use fewer",
		threads, wording.CPUs(quota.CPUs()))
}

// Observations says what a finished process left out of its observations. The
// words hold no counts of values, so that a sweep's variants share them.
func (n *Notes) Observations(finished *protocol.Reply) {
	if finished.DroppedObservations > 0 {
		n.Noticef("the game observes more than %d names, and only the first %[1]d are kept: use a fixed set of names", engine.MaxObservations)
	}
	spoiled := slices.DeleteFunc(slices.Clone(finished.Observations), func(o result.Observation) bool { return o.Ignored == 0 })
	if len(spoiled) == 0 {
		return
	}
	names := fmt.Sprintf("%.40q", spoiled[0].Name)
	if len(spoiled) > 1 {
		names += " and " + wording.Count(len(spoiled)-1, "other name")
	}
	n.Noticef("the game observed NaN, an infinity or a value beyond ±1e290 under %s: the figures leave those out", names)
}
