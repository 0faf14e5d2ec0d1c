package playback

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// transcript writes down what it is told as "tick:what voice".
type transcript struct {
	now   int
	lines []string
}

func (t *transcript) note(format string, args ...any) {
	t.lines = append(t.lines, fmt.Sprintf("%d:", t.now)+fmt.Sprintf(format, args...))
}

func (t *transcript) Start(v Voice, _ game.Effect, late int) { t.note("start %d late %d", v, late) }
func (t *transcript) Stop(v Voice)                           { t.note("stop %d", v) }
func (t *transcript) Cancel(v Voice)                         { t.note("cancel %d", v) }
func (t *transcript) Resume(v Voice, offset int)             { t.note("resume %d at %d", v, offset) }
func (t *transcript) Move(v Voice, at [3]float32)            { t.note("move %d to %g", v, at[0]) }
func (t *transcript) Confirm(v Voice, frame int)             { t.note("confirm %d frame %d", v, frame) }

func startAt(frame, frames int) Request {
	return Request{Effect: game.Effect{Name: "hit", Frames: frames}, Frame: frame}
}

func stopAt(frame int) Request {
	return Request{Effect: game.Effect{Name: "hit"}, Frame: frame, Stop: true}
}

func (r Request) at(x float32) Request { r.At[0] = x; return r }
func (r Request) final() Request       { r.ConfirmedOnly = true; return r }
func (r Request) once() Request        { r.Once = true; return r }

// timelines gives, by tick, all that the game asks for from then on. Each but
// the first comes with a rollback.
type timelines map[int][]Request

// perform confirms each frame 7 ticks after it is shown.
func perform(policy result.EffectPolicy, all timelines) (string, result.EffectCounts) {
	const window = 7
	out := new(transcript)
	l := New(policy, out)
	var timeline []Request
	for ; out.now < 60; out.now++ {
		from := out.now
		if corrected, found := all[out.now]; found {
			timeline, from = corrected, max(0, out.now-window)
			l.Restore(from)
		}
		for _, r := range timeline {
			if r.Frame >= from && r.Frame <= out.now {
				l.Ask(r)
			}
		}
		l.EndTick(out.now, out.now-window+1)
	}
	if l.Counts() == nil {
		return strings.Join(out.lines, ", "), result.EffectCounts{}
	}
	return strings.Join(out.lines, ", "), l.Counts().EffectCounts
}

type counts = result.EffectCounts

func TestBothPolicies(t *testing.T) {
	for name, c := range map[string]struct {
		timelines             timelines
		reconciled, confirmed string
		counts                counts // when reconciled
	}{
		"cancel what should not have played": {
			timelines{0: {startAt(10, 20)}, 14: {}},
			"10:start 1 late 0, 14:cancel 1", "", counts{Cancelled: 1},
		},
		"start late what was missed": {
			timelines{14: {startAt(10, 20)}},
			"14:start 1 late 4, 17:confirm 1 frame 10", "17:start 1 late 7, 17:confirm 1 frame 10",
			counts{Heard: 1, StartedLate: 1, MeanDelay: 4, MaxDelay: 4},
		},
		"never double": {
			timelines{0: {startAt(10, 2)}, 11: {startAt(10, 2)}, 16: {startAt(10, 2)}},
			"10:start 1 late 0, 17:confirm 1 frame 10", "17:start 1 late 7, 17:confirm 1 frame 10", counts{Heard: 1, DoublesAvoided: 2},
		},
		"resume what was wrongly stopped": {
			timelines{0: {startAt(1, 0), stopAt(20)}, 24: {stopAt(30)}},
			"1:start 1 late 0, 8:confirm 1 frame 1, 20:stop 1, 24:resume 1 at 19, 30:stop 1",
			"8:start 1 late 7, 8:confirm 1 frame 1, 37:stop 1", counts{Heard: 1, Resumed: 1},
		},
		"move what was misplaced": {
			timelines{0: {startAt(10, 20).at(1)}, 14: {startAt(10, 20).at(2)}},
			"10:start 1 late 0, 14:move 1 to 2, 17:confirm 1 frame 10", "17:start 1 late 7, 17:confirm 1 frame 10",
			counts{Heard: 1, DoublesAvoided: 1, Moved: 1},
		},
		"what is over is not moved": {
			timelines{0: {startAt(10, 2).at(1)}, 14: {startAt(10, 2).at(2)}},
			"10:start 1 late 0, 17:confirm 1 frame 10", "17:start 1 late 7, 17:confirm 1 frame 10", counts{Heard: 1, DoublesAvoided: 1},
		},
		"a place that is no number stays": {
			timelines{0: {startAt(10, 20).at(float32(math.NaN()))}},
			"10:start 1 late 0, 17:confirm 1 frame 10", "17:start 1 late 7, 17:confirm 1 frame 10", counts{Heard: 1},
		},
		"corrected to an earlier frame": {
			timelines{0: {startAt(10, 1)}, 14: {startAt(8, 1)}},
			"10:start 1 late 0, 15:confirm 1 frame 8", "15:start 1 late 7, 15:confirm 1 frame 8",
			counts{Heard: 1, DoublesAvoided: 1, MeanDelay: 2, MaxDelay: 2},
		},
		"corrected by much, while it plays": {
			timelines{0: {startAt(10, 20)}, 16: {startAt(15, 20)}},
			"10:start 1 late 0, 22:confirm 1 frame 15", "22:start 1 late 7, 22:confirm 1 frame 15", counts{Heard: 1, DoublesAvoided: 1},
		},
		"corrected to a frame yet to come": {
			timelines{0: {startAt(10, 20)}, 11: {startAt(12, 20)}},
			"10:start 1 late 0, 11:cancel 1, 12:resume 1 at 1, 19:confirm 1 frame 12", "19:start 1 late 7, 19:confirm 1 frame 12",
			counts{Heard: 1, DoublesAvoided: 1, Resumed: 1},
		},
		"a cancelled effect is not taken for a much later one": {
			timelines{0: {startAt(10, 20)}, 11: {startAt(15, 20)}},
			"10:start 1 late 0, 11:cancel 1, 15:start 2 late 0, 22:confirm 2 frame 15", "22:start 1 late 7, 22:confirm 1 frame 15",
			counts{Heard: 1, Cancelled: 1},
		},
		"over before it proved wrong": {
			timelines{0: {startAt(10, 2)}, 14: {}},
			"10:start 1 late 0", "", counts{Phantoms: 1},
		},
		"stopped before it was learned of": {
			timelines{15: {startAt(10, 0), stopAt(12)}},
			"15:start 1 late 5, 17:stop 1, 17:confirm 1 frame 10", "17:start 1 late 7, 17:confirm 1 frame 10, 19:stop 1",
			counts{Heard: 1, StartedLate: 1, MeanDelay: 5, MaxDelay: 5},
		},
		"a stop that was only early": {
			timelines{0: {startAt(1, 0), stopAt(20)}, 24: {stopAt(22)}},
			"1:start 1 late 0, 8:confirm 1 frame 1, 20:stop 1", "8:start 1 late 7, 8:confirm 1 frame 1, 29:stop 1", counts{Heard: 1},
		},
		"a key started anew": {
			timelines{0: {startAt(10, 20), stopAt(12), startAt(12, 20)}},
			"10:start 1 late 0, 12:stop 1, 12:start 2 late 0, 17:confirm 1 frame 10, 19:confirm 2 frame 12",
			"17:start 1 late 7, 17:confirm 1 frame 10, 19:stop 1, 19:start 2 late 7, 19:confirm 2 frame 12", counts{Heard: 2},
		},
		"a missed start leaves its neighbour's voice alone": {
			timelines{0: {startAt(12, 1)}, 14: {startAt(10, 1), startAt(12, 1)}},
			"12:start 1 late 0, 14:start 2 late 4, 17:confirm 2 frame 10, 19:confirm 1 frame 12",
			"17:start 1 late 7, 17:confirm 1 frame 10, 19:start 2 late 7, 19:confirm 2 frame 12",
			counts{Heard: 2, StartedLate: 1, DoublesAvoided: 1, MeanDelay: 2, MaxDelay: 4},
		},
		"a frame's starts of one key are one": {
			timelines{0: {startAt(10, 5).at(2), startAt(10, 5).at(1)}, 12: {startAt(10, 5).at(1), startAt(10, 5).at(2)}},
			"10:start 1 late 0, 17:confirm 1 frame 10", "17:start 1 late 7, 17:confirm 1 frame 10", counts{Heard: 1, DoublesAvoided: 1},
		},
		"confirmed-only waits, and so does its stop": {
			timelines{0: {startAt(8, 0).final()}, 14: {startAt(10, 0).final(), stopAt(30)}, 33: {}},
			"17:start 1 late 7, 17:confirm 1 frame 10", "17:start 1 late 7, 17:confirm 1 frame 10",
			counts{Heard: 1, ConfirmedOnly: 1, MeanDelay: 7, MaxDelay: 7},
		},
		"what is asked for once outlives a rollback": {
			timelines{0: {startAt(10, 20).once()}, 14: {}},
			"10:start 1 late 0, 17:confirm 1 frame 10", "17:start 1 late 7, 17:confirm 1 frame 10", counts{Heard: 1},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got, n := perform(result.EffectsReconcile, c.timelines); got != c.reconciled || n != c.counts {
				t.Errorf("reconciling:\ngot  %s\nwant %s\ngot  %+v\nwant %+v", got, c.reconciled, n, c.counts)
			}
			want := counts{Heard: c.counts.Heard, ConfirmedOnly: c.counts.ConfirmedOnly}
			if want.Heard > 0 {
				want.MeanDelay, want.MaxDelay = 7, 7
			}
			if got, n := perform(result.EffectsConfirmed, c.timelines); got != c.confirmed || n != want {
				t.Errorf("waiting:\ngot  %s\nwant %s\ngot  %+v\nwant %+v", got, c.confirmed, n, want)
			}
		})
	}
}

func TestMemoryIsBounded(t *testing.T) {
	const ticks, each = 700, 10
	out := new(transcript)
	l := New("", out)
	for tick := range ticks {
		for i := range each {
			l.Ask(Request{Effect: game.Effect{Name: fmt.Sprint("never stopped ", tick), ID: uint64(i)}, Frame: tick})
		}
		l.EndTick(tick, tick-2)
		if len(l.voices) > maxVoices || len(l.requests) > 3*each {
			t.Fatalf("tick %d holds %d voices and %d requests", tick, len(l.voices), len(l.requests))
		}
	}
	l.EndTick(ticks, ticks)
	got := l.Counts()
	if got.Heard != ticks*each || len(got.ByName) != maxNames || got.ByName[0].Name != otherNames {
		t.Errorf("heard %d under %d names, the first %q", got.Heard, len(got.ByName), got.ByName[0].Name)
	}
	if !slices.Contains(out.lines, "0:stop 1") || slices.Contains(out.lines, fmt.Sprint("0:stop ", ticks*each)) {
		t.Error("the oldest voice should be stopped, and the newest not")
	}
}
