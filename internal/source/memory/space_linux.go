//go:build amd64 || arm64

package memory

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/rbbench/rbbench/internal/source/dl"
)

// bases are the places to try for the regions: for addresses of 48 bits, and of 47. Both lie
// above Go's heap and below the system's libraries, and are unlike any common data.
var bases = []uintptr{0xcb3e << 32, 0x6b3e << 32}

const (
	sharedBytes = 64 << 10 // the largest page
	// belowBase is where the span of the libraries starts. It shares no upper half of an
	// address with the spans around it, and ends far from small numbers.
	belowBase    = 1 << 32
	libraryBytes = 0x9a00_0000
	laterBytes   = 64 << 30
)

// steering is what it takes to choose where the system maps things.
type steering struct {
	libraries span
	fillers   []span // reserved, so that nothing is mapped there
}

func newSpace() (s *space, err error) {
	for _, base := range bases {
		floor := base - belowBase
		s = &space{regions: base, shared: base - sharedBytes, later: span{floor - laterBytes, floor}}
		s.libraries = span{floor, floor + libraryBytes}
		if err = s.occupy(span{s.shared, base}); err == nil {
			return s, s.mapRegion(0)
		}
	}
	return nil, fmt.Errorf("cannot map the arena at its fixed address (%w): it needs a kernel with addresses of 47 bits or more", err)
}

// mapAt never replaces a mapping, unless flags say so.
func mapAt(s span, protection, flags int) error {
	got, err := unix.MmapPtr(-1, 0, dl.Pointer(s.start), s.size(), protection, flags|unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|unix.MAP_NORESERVE)
	if err == nil && uintptr(got) != s.start {
		_ = unix.MunmapPtr(got, s.size()) // it is of no use either way
		return unix.EEXIST
	}
	return err
}

func (s *space) occupy(want span) error {
	flags := 0
	if slices.ContainsFunc(s.fillers, func(f span) bool { return f.holds(want.start) && want.end <= f.end }) {
		flags = unix.MAP_FIXED
	}
	return mapAt(want, unix.PROT_READ|unix.PROT_WRITE, flags)
}

// mapRegion takes no memory until the pages are written.
func (s *space) mapRegion(index int) error {
	start := s.regions + uintptr(index)*regionBytes
	if err := s.occupy(span{start, start + regionBytes}); err != nil {
		return fmt.Errorf("cannot reserve %d GiB of addresses for the arena (%w): lift ulimit -v, and set vm.overcommit_memory to 0 or 1", index+1, err)
	}
	return unix.Mprotect(span{start + heapBytes + sharedBytes, start + stackTop - stackBytes}.bytes(), unix.PROT_NONE)
}

// steer has the libraries that load maps land at the same addresses in every process.
// Linux takes the highest gap that fits, so it fills those above. Turning address
// randomisation off would be simpler, but containers forbid it. Where this fails,
// addresses are still replaced; only pieces of them in padding then differ.
//
// Nothing else may map memory meanwhile, so load must not allocate.
func (s *space) steer(load func()) {
	if mallopt := dl.Global("mallopt"); mallopt != 0 {
		const mostHeaps = ^uintptr(7)  // M_ARENA_MAX, which is -8
		dl.Call(mallopt, mostHeaps, 1) // a new thread then maps no heap of its own
		const mostFast = 1             // M_MXFAST
		dl.Call(mallopt, mostFast, 0)  // a freed block in a fast bin looks as if it were in use
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	spareThreads()
	s.fill()
	leaveBreak()
	if i := slices.IndexFunc(s.fillers, func(f span) bool { return f.start == s.libraries.start && f.end >= s.libraries.end }); i >= 0 {
		s.fillers[i].start = s.libraries.end
		_ = unix.MunmapPtr(dl.Pointer(s.libraries.start), s.libraries.size()) // or they load lower down
	}
	load()
	s.fill()
}

// spareThreads leaves Go some idle threads, since it wants one whenever a call to C takes
// long. It returns once those that Go has asked for exist, with their stacks.
func spareThreads() {
	const spare = 3
	var holding, done sync.WaitGroup
	holding.Add(spare)
	for range spare {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			holding.Done()
			holding.Wait()
		})
	}
	done.Wait()
	const pause, patience = 100 * time.Microsecond, 500
	for range patience {
		asked, _ := runtime.ThreadCreateProfile(nil)
		if exist, _ := os.ReadDir("/proc/self/task"); len(exist) >= asked-1 { // one is kept for C's threads to borrow
			return
		}
		time.Sleep(pause)
	}
}

// fill reserves the gaps from the libraries' span up, but for the room that the stack grows into.
func (s *space) fill() {
	// Under ulimit -v only the small gaps would fit. That steers nothing, and leaves the game no room.
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil && limit.Cur < uint64(s.regions) {
		return
	}
	const tries = 3 // another thread may take part of a gap meanwhile
	for try, done := 0, false; try < tries && !done; try++ {
		all, _ := mappings() // Adopt reports an error
		from := s.libraries.start
		done = true
		for _, m := range all {
			if m.name == "[stack]" {
				break
			}
			if gap := (span{from, m.start}); m.start > from {
				if mapAt(gap, unix.PROT_NONE, unix.MAP_FIXED_NOREPLACE) == nil {
					s.fillers = append(s.fillers, gap)
				} else {
					done = false
				}
			}
			from = max(from, m.end)
		}
	}
}

// leaveBreak has malloc hand out no more of the program's break, whose addresses are so
// low that they cannot be told from numbers. It blocks its growth, and uses up the rest.
func leaveBreak() {
	const smallest, largestCached = 16, 1040 // glibc keeps a list of free blocks for each size between
	const mostUsed = 16 << 20                // of the break, before the game is loaded
	page, end := uintptr(os.Getpagesize()), dl.Call(dl.Global("sbrk"), 0)
	end = (end + page - 1) &^ (page - 1)
	if mapAt(span{end, end + page}, unix.PROT_NONE, unix.MAP_FIXED_NOREPLACE) != nil {
		return
	}
	malloc := dl.Global("malloc")
	for size := uintptr(largestCached); size >= smallest; size -= smallest {
		for end-dl.Call(malloc, size) < min(end, mostUsed) {
			continue
		}
	}
}

// markTouched sets the lowest bit of a byte for each of the system's pages that is in memory.
func markTouched(s span, pages []byte) {
	_, _, _ = unix.RawSyscall(unix.SYS_MINCORE, s.start, s.size(), uintptr(unsafe.Pointer(&pages[0]))) // or none is found
}

func mappings() (all []mapping, err error) {
	text, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(string(text)) {
		var m mapping
		if _, err := fmt.Sscanf(line, "%x-%x %s", &m.start, &m.end, &m.permissions); err != nil {
			return nil, fmt.Errorf("/proc/self/maps: %q: %w", line, err)
		}
		const nameField = 5
		if fields := strings.Fields(line); len(fields) > nameField {
			m.name = fields[nameField]
		}
		all = append(all, m)
	}
	return all, nil
}

// overwrite sets a word that the loader may have made read-only.
func overwrite(address, value uintptr) error {
	all, err := mappings()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(all, func(m mapping) bool { return m.holds(address) && m.permissions[1] == 'w' }) {
		*wordAt(address) = value
		return nil
	}
	size := uintptr(os.Getpagesize())
	page := span{address &^ (size - 1), address&^(size-1) + size}.bytes()
	if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		return err
	}
	*wordAt(address) = value
	return unix.Mprotect(page, unix.PROT_READ)
}
