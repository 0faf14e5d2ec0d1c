package machine

import (
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Thread follows the thread that a goroutine runs on. The zero value has none yet.
type Thread struct {
	id, fd int
	buffer schedstat
}

// followed holds every thread that a Thread has followed, by its ID.
var followed = struct {
	sync.Mutex
	threads map[int]followedThread
}{threads: map[int]followedThread{}}

type followedThread struct {
	fd        int // of its schedstat, or -1, which reads as zeros
	ranBefore time.Duration
}

// Current reports whether the caller is still on the thread.
func (t *Thread) Current() bool { return unix.Gettid() == t.id }

// Follow moves on to the caller's thread, and returns its times.
func (t *Thread) Follow() ThreadTimes {
	if id := unix.Gettid(); id != t.id {
		t.id, t.fd = id, follow(id).fd
	}
	return t.Times()
}

// Times are those of the thread that was followed last.
func (t *Thread) Times() ThreadTimes {
	// Reading the clock may cost the caller its core, so it comes first.
	ran := threadTime(t.id)
	_, waited := t.buffer.read(t.fd)
	return ThreadTimes{int64(ran), waited}
}

func follow(id int) followedThread {
	followed.Lock()
	defer followed.Unlock()
	t, known := followed.threads[id]
	if !known {
		t.fd, _ = openSchedstat(ownThreads, strconv.Itoa(id))
		t.ranBefore = threadTime(id)
		followed.threads[id] = t
	}
	return t
}

// UnfollowedTime is CPUTime, less what threads have used since a Thread first followed them.
func UnfollowedTime() time.Duration {
	followed.Lock()
	defer followed.Unlock()
	var own time.Duration
	for id, t := range followed.threads {
		own += max(0, threadTime(id)-t.ranBefore)
	}
	return CPUTime() - own
}

// threadTime is the processor time of any thread of this process, or 0 if it has
// ended. The clock's number is the kernel's MAKE_THREAD_CPUCLOCK(id, CPUCLOCK_SCHED).
func threadTime(id int) time.Duration {
	const perThread, scheduled = 4, 2
	return readClock(^int32(id)<<3 | perThread | scheduled)
}

func openSchedstat(dir, thread string) (int, error) {
	return unix.Open(dir+"/"+thread+"/schedstat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
}
