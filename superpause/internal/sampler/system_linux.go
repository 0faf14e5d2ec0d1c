package sampler

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/google/pprof/profile"
	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/internal/machine/clock"
)

func threadID() int { return unix.Gettid() }

// openSource prefers the kernel's samples, which slow the game less. It returns a
// source even with an error.
func openSource(p *profile.Profile, space *addressSpace) (source, error) {
	events, eventsErr := openEvents(space.process, p.Period, stackBytes(p))
	if eventsErr == nil {
		return events, nil
	}
	traced, tracedErr := openTraced(p, space)
	if tracedErr == nil {
		return traced, nil
	}
	return traced, fmt.Errorf("%w, and %w",
		withCure(eventsErr, "`sysctl kernel.perf_event_paranoid=2` or less and, in Docker, --cap-add PERFMON"),
		withCure(tracedErr, "`sysctl kernel.yama.ptrace_scope=1` or less, a seccomp profile that allows it, and no debugger on the game"))
}

func withCure(err error, cure string) error {
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("%w (it takes %s)", err, cure)
	}
	return err
}

// rest waits for about a pollPeriod, and returns the time. Go's timers are too coarse,
// and an even pace could lock to the loop's.
func rest() time.Duration {
	pause := unix.NsecToTimespec(int64(pollPeriod/2 + rand.N(pollPeriod)))
	_ = unix.Nanosleep(&pause, nil) // a signal only makes it shorter
	return clock.Shared()
}

// file is the path of one of the kernel's files about a process.
func (p process) file(name string) string {
	if p == self {
		return "/proc/self/" + name
	}
	return fmt.Sprintf("/proc/%d/%s", p, name)
}

func executableOf(p process) string {
	path, _ := os.Readlink(p.file("exe")) // empty once it has ended
	return path
}

func openMemory(of process) (memory, error) { return os.Open(of.file("mem")) }

func executableRegions(of process) (regions []*region) {
	maps, _ := os.ReadFile(of.file("maps"))
	for line := range strings.Lines(string(maps)) {
		r, access := &region{path: generated}, ""
		if _, err := fmt.Sscanf(line, "%x-%x %s %x", &r.start, &r.end, &access, &r.offset); err != nil || !strings.Contains(access, "x") {
			continue
		}
		if i := strings.IndexAny(line, "/["); i >= 0 && !strings.HasPrefix(line[i:], "/memfd:") { // as .NET maps its code
			r.path = strings.TrimSpace(line[i:])
		}
		regions = append(regions, r)
	}
	return regions
}
