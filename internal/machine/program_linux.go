package machine

import (
	"bytes"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// userTicks is the unit of the times in /proc/PID/stat, which Linux keeps at 100 a second.
const userTicks = time.Second / 100

// The fields of /proc/PID/stat, counted from the one after the name.
const statParent, statMinorFaults, statMajorFaults, statKernelTime = 1, 7, 9, 12

// statFields returns some numbers of a process, which are 0 if it has ended.
func statFields(pid int, fields ...int) []int64 {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	words, numbers := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]), make([]int64, len(fields))
	for i, field := range fields {
		if field < len(words) {
			numbers[i], _ = leadingNumber(words[field])
		}
	}
	return numbers
}

// IsDescendant reports whether this process started another, directly or not.
func IsDescendant(pid int) bool {
	for pid > 1 {
		if pid = int(statFields(pid, statParent)[0]); pid == os.Getpid() {
			return true
		}
	}
	return false
}

// KernelUseOf is KernelUse for another process.
func KernelUseOf(pid int) (faults int64, kernel time.Duration) {
	n := statFields(pid, statMinorFaults, statMajorFaults, statKernelTime)
	return n[0] + n[1], time.Duration(n[2]) * userTicks
}

// programThreads follows another process: the thread that plays its ticks, and the others.
type programThreads struct {
	others        threads
	folder, plays int // the open folder of its threads, and that thread's schedstat
	last          ThreadTimes
}

func (t *programThreads) open(pid, thread int) {
	t.others.dir = "/proc/" + strconv.Itoa(pid) + "/task"
	t.others.known = map[string]bool{strconv.Itoa(thread): true}
	// Without them, all reads as zeros.
	t.folder, _ = unix.Open(t.others.dir, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	t.plays, _ = openSchedstat(t.others.dir, strconv.Itoa(thread))
}

// player returns that thread's times since the last call.
func (t *programThreads) player() ThreadTimes {
	before := t.last
	t.last.Ran, t.last.Waited = t.others.buffer.read(t.plays)
	return ThreadTimes{max(0, t.last.Ran-before.Ran), max(0, t.last.Waited-before.Waited)}
}

// rest is threads.delay for the others.
func (t *programThreads) rest(elapsed int64) (delay, longest int64) {
	var folder unix.Stat_t
	_ = unix.Fstat(t.folder, &folder) // it has a link for each thread, or on failure none
	return t.others.delay(int(folder.Nlink), elapsed)
}
