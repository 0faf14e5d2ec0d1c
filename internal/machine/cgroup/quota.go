package cgroup

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"runtime"
	"strings"
	"sync"
	"time"
)

// Quota lets all the processes of a group use so much processor time in each period.
// Once they have, the kernel throttles them: none runs until the next period.
// The zero value is no quota.
type Quota struct{ Time, Period time.Duration }

// CPUs is the quota as docker's --cpus gives it, or 0.
func (q Quota) CPUs() float64 {
	if q.Period == 0 {
		return 0
	}
	return float64(q.Time) / float64(q.Period)
}

// Threads returns how many of the wanted threads can work all the time within the
// quota. It is at least one. Go's own GOMAXPROCS rounds up, to two or more, and heeds
// no group but the process's own.
func (q Quota) Threads(wanted int) int {
	if q.Period == 0 {
		return wanted
	}
	return max(1, min(wanted, int(q.Time/q.Period)))
}

// CPUQuota returns the tightest quota in sight, as it was at the first call.
var CPUQuota = sync.OnceValue(func() Quota {
	if runtime.GOOS != "linux" {
		return Quota{}
	}
	return tightest(os.DirFS("/"), runtime.NumCPU())
})

// tightest leaves out a quota that so many cores could not exceed.
func tightest(files fs.FS, cores int) (least Quota) {
	groups, limit := Find(files, "cpu"), float64(cores)
	for _, dir := range groups.Dirs {
		if q := groups.quotaOf(files, dir); q.Period > 0 && q.CPUs() < limit {
			least, limit = q, q.CPUs()
		}
	}
	return least
}

// quotaOf reads one group's own quota. Both versions count in microseconds. No quota
// is written as -1 in version 1, and as "max" in version 2.
func (g Groups) quotaOf(files fs.FS, dir string) Quota {
	names := []string{"cpu.cfs_quota_us", "cpu.cfs_period_us"}
	if g.V2 {
		names = []string{"cpu.max"}
	}
	var text string
	for _, name := range names {
		text += read(files, path.Join(dir, name)) + " "
	}
	var quota, period int64
	if _, err := fmt.Sscan(text, &quota, &period); err != nil || quota <= 0 || period <= 0 {
		return Quota{}
	}
	return Quota{time.Duration(quota) * time.Microsecond, time.Duration(period) * time.Microsecond}
}

// Counter is a line of a file, which holds a time that only grows.
type Counter struct {
	File string
	Key  string // starts the line, and ends with the space before the number
	Unit time.Duration
}

// ThrottleCounters returns the counters whose sum is the time for which this process's
// group has been throttled, summed over the cores.
func ThrottleCounters(files fs.FS) (counters []Counter) {
	groups := Find(files, "cpu")
	counter := func(dir, name string) Counter {
		if groups.V2 {
			return Counter{path.Join(dir, name), "throttled_usec ", time.Microsecond}
		}
		return Counter{path.Join(dir, name), "throttled_time ", time.Nanosecond}
	}
	for _, dir := range groups.Dirs {
		// Since Linux 6.6 this file counts the throttling by any quota above a group too,
		// even one that is out of sight. It is empty in a group that lacks the controller.
		if all := counter(dir, "cpu.stat.local"); strings.Contains(read(files, all.File), all.Key) {
			return []Counter{all}
		}
		if groups.quotaOf(files, dir).Period > 0 {
			counters = append(counters, counter(dir, "cpu.stat"))
		}
	}
	return counters
}
