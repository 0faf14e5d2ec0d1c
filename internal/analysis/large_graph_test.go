package analysis

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/scheduler"
)

// These hold the structures that keep a large graph quick to a plain search.

func TestReadyTasksGiveTheEarliestOfTheMostUrgent(t *testing.T) {
	const tasks = 300
	random := rand.New(rand.NewPCG(1, 2))
	ready := new(readyTasks)
	for range tasks {
		ready.priority, ready.path = append(ready.priority, random.IntN(2)), append(ready.path, random.Int64N(4))
	}
	var plain []int
	for coming := random.Perm(tasks); len(coming)+len(plain) > 0; {
		if len(coming) > 0 && (len(plain) == 0 || random.IntN(3) > 0) {
			ready.add(coming[0])
			plain, coming = append(plain, coming[0]), coming[1:]
			continue
		}
		want := slices.MaxFunc(plain, func(a, b int) int {
			return cmp.Or(cmp.Compare(ready.priority[a], ready.priority[b]), cmp.Compare(ready.path[a], ready.path[b]))
		})
		if ready.len() != len(plain) || ready.first() != want {
			t.Fatalf("got task %d of %d, want %d of %d", ready.first(), ready.len(), want, len(plain))
		}
		ready.removeFirst()
		plain = slices.DeleteFunc(plain, func(task int) bool { return task == want })
	}
}

func TestBusyDuringSumsEveryOverlap(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var gaps, spans []scheduler.Span
		for end := int64(100); end > 0; end -= random.Int64N(4) {
			gap := scheduler.Span{Worker: int16(random.IntN(3)), Start: end - 1 - random.Int64N(9), End: end}
			gaps, end = append(gaps, gap), gap.Start
		}
		var want int64
		for range 30 {
			s := scheduler.Span{Worker: int16(random.IntN(3)), Start: random.Int64N(100)}
			s.End = s.Start + random.Int64N(25)
			spans = append(spans, s)
			for _, gap := range gaps {
				if gap.Worker == s.Worker {
					want += max(0, min(s.End, gap.End)-max(s.Start, gap.Start))
				}
			}
		}
		if got := busyDuring(gaps, spans); got != want {
			t.Fatalf("got %d, want %d, for %v during %v", got, want, spans, gaps)
		}
	}
}
