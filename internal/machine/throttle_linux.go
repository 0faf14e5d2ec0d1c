package machine

import (
	"bytes"
	"os"
	"path"
	"time"

	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/internal/machine/cgroup"
)

// throttle follows how long CPU quotas have throttled this process's control group.
type throttle struct {
	counters []openCounter
	last     time.Duration
	buffer   [1024]byte // cpu.stat has about ten short lines
}

type openCounter struct {
	fd   int
	key  []byte
	unit time.Duration
}

// open finds the counters below a root folder, and keeps them open for good.
func (t *throttle) open(root string) {
	for _, c := range cgroup.ThrottleCounters(os.DirFS(root)) {
		if fd, err := unix.Open(path.Join(root, c.File), unix.O_RDONLY|unix.O_CLOEXEC, 0); err == nil {
			t.counters = append(t.counters, openCounter{fd, []byte(c.Key), c.Unit})
		}
	}
	t.since()
}

// since returns the nanoseconds of throttling since the last call, summed over the cores.
func (t *throttle) since() int64 {
	var total time.Duration
	for _, c := range t.counters {
		_, rest, found := bytes.Cut(readRaw(c.fd, t.buffer[:]), c.key)
		if !found {
			return 0 // the group has been removed
		}
		count, _ := leadingNumber(rest)
		total += time.Duration(count) * c.unit
	}
	grown := total - t.last
	t.last = total
	return int64(max(0, grown))
}
