package sampler

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// room is the bytes of a thread's stack that come with each sample, to be unwound,
// and of each core's buffer of samples.
type room struct{ stack, ring int }

// rooms are tried in turn, as far as the limit on locked memory demands. The rings
// from 512 KiB down are what anybody may lock, less what the user's other profiles have.
var rooms = []room{{deepStack, 2 << 20}, {16 << 10, 1 << 20}, {8 << 10, 512 << 10}, {8 << 10, 256 << 10}, {8 << 10, 128 << 10}, {8 << 10, 64 << 10}}

var errNoLockedMemory = errors.New("no locked memory for its buffer: raise `ulimit -l`")

// events samples all of a process's threads, as perf_event_open(2) has it.
// There is an event for each thread on each core, because only such events pass
// on to the threads that a game starts later.
type events struct {
	pid            int
	fds            []int
	ringBytes      int
	rings          [][]byte // one for each core
	period         time.Duration
	taken, dropped int64
	record         []byte
	sample         sample
}

func openEvents(of process, period int64, stack int) (e *events, err error) {
	for _, r := range rooms {
		if r.stack <= stack {
			if e, err = openEventsIn(of, r, period); !errors.Is(err, errNoLockedMemory) {
				break
			}
		}
	}
	return e, err
}

func openEventsIn(of process, r room, period int64) (*events, error) {
	attr := unix.PerfEventAttr{
		Type: unix.PERF_TYPE_SOFTWARE, Config: unix.PERF_COUNT_SW_CPU_CLOCK, Sample: uint64(period), Clockid: unix.CLOCK_MONOTONIC,
		Sample_type: unix.PERF_SAMPLE_TID | unix.PERF_SAMPLE_TIME | unix.PERF_SAMPLE_CALLCHAIN,
		Bits:        unix.PerfBitInherit | unix.PerfBitUseClockID | unix.PerfBitExcludeCallchainKernel,
	}
	attr.Size = uint32(unsafe.Sizeof(attr))
	if unwinds {
		const bp, sp, ip = 6, 7, 8 // from asm/perf_regs.h
		attr.Sample_type |= unix.PERF_SAMPLE_REGS_USER | unix.PERF_SAMPLE_STACK_USER
		attr.Sample_regs_user, attr.Sample_stack_user = 1<<bp|1<<sp|1<<ip, uint32(r.stack)
	}
	e, err := openEventsAs(of, &attr, r.ring)
	if err != nil && !errors.Is(err, errNoLockedMemory) { // without privileges, only time outside the kernel is allowed
		attr.Bits |= unix.PerfBitExcludeKernel | unix.PerfBitExcludeHv
		return openEventsAs(of, &attr, r.ring)
	}
	return e, err
}

// threadIDs lists a process's threads, or none if /proc is of another namespace.
func threadIDs(of process) (ids []int) {
	entries, _ := os.ReadDir(of.file("task"))
	for _, entry := range entries {
		id, _ := strconv.Atoi(entry.Name())
		ids = append(ids, id)
	}
	return ids
}

func openEventsAs(of process, attr *unix.PerfEventAttr, ringBytes int) (*events, error) {
	threads := threadIDs(of)
	// The first thread's cores, since a worker's may be fewer.
	var cores unix.CPUSet
	if err := unix.SchedGetaffinity(os.Getpid(), &cores); err != nil {
		return nil, fmt.Errorf("sched_getaffinity: %w", err)
	}
	e := &events{pid: cmp.Or(int(of), os.Getpid()), ringBytes: ringBytes, period: time.Duration(attr.Sample)}
	for core := 0; len(e.rings) < cores.Count(); core++ {
		if !cores.IsSet(core) {
			continue
		}
		if err := e.openCore(attr, core, threads); err != nil {
			e.release()
			return nil, err
		}
	}
	return e, nil
}

func (e *events) openCore(attr *unix.PerfEventAttr, core int, threads []int) error {
	first := len(e.fds)
	for _, thread := range threads {
		fd, err := unix.PerfEventOpen(attr, thread, core, -1, unix.PERF_FLAG_FD_CLOEXEC)
		if errors.Is(err, unix.ESRCH) { // it has ended
			continue
		}
		e.fds = append(e.fds, fd)
		if err == nil && len(e.fds) == first+1 {
			err = e.mapRing(fd)
		} else if err == nil {
			err = unix.IoctlSetInt(fd, unix.PERF_EVENT_IOC_SET_OUTPUT, e.fds[first])
		}
		if err != nil {
			return fmt.Errorf("perf_event_open: %w", err)
		}
	}
	if len(e.fds) == first {
		return errors.New("perf_event_open: /proc is of another process namespace")
	}
	return nil
}

func (e *events) mapRing(fd int) error {
	ring, err := unix.Mmap(fd, 0, os.Getpagesize()+e.ringBytes, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return fmt.Errorf("%w (%s)", errNoLockedMemory, err.Error())
	}
	e.rings = append(e.rings, ring)
	return nil
}

func (*events) name() string { return "perf_event_open" }

func (e *events) next(visit func(*sample)) (until time.Duration) {
	until = rest()
	e.read(visit)
	return until
}

func (e *events) lost() float64 { return float64(e.dropped) / float64(max(1, e.taken)) }

func (e *events) close(visit func(*sample)) {
	e.read(visit)
	e.release()
}

func (e *events) release() {
	for _, ring := range e.rings {
		_ = unix.Munmap(ring) // it was mapped
	}
	for _, fd := range e.fds {
		unix.Close(fd)
	}
}

// read passes on the new samples. Each is valid during its call.
func (e *events) read(visit func(*sample)) {
	for _, ring := range e.rings {
		page, data := (*unix.PerfEventMmapPage)(unsafe.Pointer(&ring[0])), ring[os.Getpagesize():]
		for tail, head := page.Data_tail, atomic.LoadUint64(&page.Data_head); tail < head; {
			record := data[tail%uint64(len(data)):]
			kind, size := binary.NativeEndian.Uint32(record), int(binary.NativeEndian.Uint16(record[6:]))
			if size > len(record) { // it wraps round
				e.record = append(append(e.record[:0], record...), data[:size-len(record)]...)
				record = e.record
			}
			switch body := record[8:size]; kind {
			case unix.PERF_RECORD_LOST:
				e.dropped += int64(binary.NativeEndian.Uint64(body[8:]))
			case unix.PERF_RECORD_SAMPLE:
				e.taken++
				if e.sample.parse(body, e.pid) {
					e.sample.time = e.period
					visit(&e.sample)
				}
			}
			tail += uint64(size)
			atomic.StoreUint64(&page.Data_tail, tail)
		}
	}
}

// parse reports whether the sample is of the process pid, and not of one that the
// game started.
func (s *sample) parse(body []byte, pid int) bool {
	process, thread := binary.NativeEndian.Uint32(body), binary.NativeEndian.Uint32(body[4:])
	next := func() uint64 {
		body = body[8:]
		return binary.NativeEndian.Uint64(body)
	}
	*s = sample{thread: int(thread), when: time.Duration(next()), chain: s.chain[:0]}
	for range next() {
		if address := next(); int64(address) > 0 { // the rest are markers
			s.chain = append(s.chain, address)
		}
	}
	if unwinds && next() == unix.PERF_SAMPLE_REGS_ABI_64 {
		s.fp, s.sp, s.pc = next(), next(), next()
		if size := next(); size > 0 {
			s.stack = body[8:][:binary.NativeEndian.Uint64(body[8+size:])]
		}
	} else if len(s.chain) > 0 {
		s.pc = s.chain[0]
	}
	return int(process) == pid
}
