package survey

import (
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

const (
	// Watching one place takes the save's cache line away, for a fraction of a microsecond.
	// So there is a mark for every timePerMark of the save, up to mostEvenMarks.
	timePerMark, mostEvenMarks = 10 * time.Microsecond, 64
	// A pace is the median of goodWatches saves, of at most mostWatches. After the first
	// few, none begins later than longestWatching.
	goodWatches, mostWatches = 5, 40
	longestWatching          = 150 * time.Millisecond
	// A watcher that saw the last byte over 1/lateShare of the save late had lost its core.
	lateShare = 10
	// A large copy writes its first few vectors last, so the first mark lies past them.
	copyHead = 512
	// A plain copy is never further ahead or behind than evenWithin of its time.
	evenWithin = 0.15
)

// pace says where in its output a save spends its time. A game may copy one stretch in
// bulk and write the next field by field, and then their bytes are not worth the same.
type pace struct {
	ends  []int     // of the stretches, rising to the size of the output
	spent []float64 // the share of the time that has gone by each end
}

// evenPace takes every byte to cost the same.
func evenPace(size int) pace { return pace{[]int{size}, []float64{1}} }

// upTo is the share of the time that the bytes before an offset take.
func (p pace) upTo(offset int) float64 {
	i, _ := slices.BinarySearch(p.ends, offset)
	if i == len(p.ends) {
		return 1
	}
	from, before := 0, 0.0
	if i > 0 {
		from, before = p.ends[i-1], p.spent[i-1]
	}
	return before + (p.spent[i]-before)*float64(offset-from)/float64(max(1, p.ends[i]-from))
}

func (p pace) uneven() bool {
	size := float64(p.ends[len(p.ends)-1])
	for i, end := range p.ends {
		if math.Abs(p.spent[i]-float64(end)/size) > evenWithin {
			return true
		}
	}
	return false
}

// watchPace has a second thread note when the game's save reaches each of some places
// in its buffer, which include edges. took is about how long a save takes. It reports
// false if there is no core to watch from, or the save is mostly over before it writes.
func watchPace(s *standIn, edges []int, took int64) (pace, bool) {
	want := s.save(s.scratch[:0])
	size := len(want)
	if runtime.GOMAXPROCS(0) < 2 || size == 0 {
		return pace{}, false
	}
	first := min(copyHead, size)
	ends := append(slices.Clone(edges), first, size)
	marks := min(mostEvenMarks, int(took/int64(timePerMark)))
	for i := 1; i < marks; i++ {
		ends = append(ends, int(int64(size)*int64(i)/int64(marks)))
	}
	slices.Sort(ends)
	ends = slices.DeleteFunc(slices.Compact(ends), func(end int) bool { return end < first || end > size })

	times := make([][]int64, len(ends)+1)
	deadline := scheduler.Now() + int64(longestWatching)
	for try := 0; try < goodWatches || try < mostWatches && len(times[0]) < goodWatches && scheduler.Now() < deadline; try++ {
		if dst := s.ring[try%len(s.ring)]; cap(dst) >= size {
			for i, t := range watch(s.save, dst[:size], want, ends) {
				times[i] = append(times[i], t)
			}
		}
	}
	if len(times[0]) == 0 {
		return pace{}, false
	}
	medians := make([]int64, len(times))
	for i := range times {
		medians[i] = result.Summarize(times[i]).P50
	}
	var all int64
	for _, t := range medians {
		all += t
	}
	return paceOf(ends, medians), 2*(medians[0]+medians[len(ends)]) < all
}

// paceOf takes the time until each end, the first of which is near the start, and then
// that after the last. What comes before and after the writing, such as filling a buffer
// of the game's own, is shared among all bytes.
func paceOf(ends []int, times []int64) pace {
	size, outside := float64(ends[len(ends)-1]), float64(times[0]+times[len(ends)])
	p, writing := pace{ends, make([]float64, len(ends))}, 0.0
	for i, end := range ends {
		if i > 0 {
			writing += float64(times[i])
		}
		p.spent[i] = writing + outside*float64(end)/size
	}
	for i := range p.spent {
		p.spent[i] /= max(1, writing+outside)
	}
	return p
}

// watch makes one save into dst, which is to write want. It returns times as paceOf takes
// them, or nil if the watcher fell behind.
func watch(save func(dst []byte) []byte, dst, want []byte, ends []int) []int64 {
	for _, end := range ends {
		dst[end-1] = ^want[end-1]
	}
	var watching, saved atomic.Bool
	seen := make(chan []int64, 1)
	go func() {
		at := make([]int64, 0, len(ends)+1)
		watching.Store(true)
		for _, end := range ends {
			for over := false; peek(&dst[end-1]) == ^want[end-1]; over = saved.Load() {
				if over { // the game wrote somewhere else
					seen <- nil
					return
				}
			}
			at = append(at, scheduler.Now())
		}
		seen <- at
	}()
	defer saved.Store(true) // also if the game panics
	for !watching.Load() {
		continue
	}
	start := scheduler.Now()
	save(dst[:0])
	finish := scheduler.Now()
	saved.Store(true)
	at := <-seen
	if at == nil || at[len(at)-1] > finish+(finish-start)/lateShare {
		return nil
	}
	at = append(at, finish)
	for i, t := range at {
		at[i], start = max(0, t-start), t
	}
	return at
}

// peek reads a byte that another thread is about to write, on purpose.
//
//go:norace
//go:noinline
func peek(b *byte) byte { return *b }
