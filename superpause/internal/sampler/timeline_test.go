package sampler

import (
	"testing"
	"time"
)

func TestATimelineKeepsWhatASampleMayStillNeed(t *testing.T) {
	line := NewTimeline(2)
	step, save := work{"render", "step", 3}, work{"save", "state", 4}
	line.ticks.begin(interval{start: 10})
	line.workers[0].begin(interval{work: step, thread: 7, start: 20})
	line.advance(0)
	if w, _ := line.at(7, 25); w != step {
		t.Errorf("in an unfinished call: got %v", w)
	}
	line.workers[0].end(30)
	line.workers[1].begin(interval{work: save, thread: 7, start: 40})
	line.workers[1].end(50)
	line.ticks.end(60)
	line.advance(25)
	for _, c := range []struct {
		thread int
		when   time.Duration
		want   work
		inTick bool
	}{
		{7, 28, step, true},
		{8, 28, work{}, true},
		{7, 35, work{}, true},
		{7, 45, save, true},
		{7, 65, work{}, false},
	} {
		if w, inTick := line.at(c.thread, c.when); w != c.want || inTick != c.inTick {
			t.Errorf("thread %d at %d: got %v, %t; want %v, %t", c.thread, c.when, w, inTick, c.want, c.inTick)
		}
	}
	if line.advance(70); len(line.ticks.seen)+len(line.workers[0].seen)+len(line.workers[1].seen) > 0 {
		t.Error("old intervals are kept")
	}
}

func TestATimelineTakesPastWorkInAnyOrder(t *testing.T) {
	line := NewTimeline(1)
	line.ticks.begin(interval{start: 10})
	line.Add(8, 60, 70, "zone", 2, "cloth")
	line.Add(7, 30, 35, "zone", 1, "cloth")
	line.advance(0)
	line.Add(7, 20, 40, "zone", 1, "cloth")
	line.Add(7, 38, 50, "zone", 2, "cloth")
	line.ticks.end(80)
	line.advance(0)
	first, second := work{"zone", "cloth", 1}, work{"zone", "cloth", 2}
	for _, c := range []struct {
		thread int
		when   time.Duration
		want   work
	}{{7, 15, work{}}, {7, 25, first}, {7, 37, first}, {7, 45, second}, {7, 65, work{}}, {8, 25, work{}}, {8, 65, second}, {9, 65, work{}}} {
		if w, inTick := line.at(c.thread, c.when); w != c.want || !inTick {
			t.Errorf("thread %d at %d: got %v, %t; want %v", c.thread, c.when, w, inTick, c.want)
		}
	}
	if line.advance(90); len(line.added.seen) > 0 {
		t.Error("old intervals are kept")
	}
}
