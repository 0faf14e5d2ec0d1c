package survey

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// surveyed plays a game whose state in each frame is what stateAt gives.
func surveyed(t *testing.T, frames int, r Request, stateAt func(frame int) []byte) *Findings {
	t.Helper()
	now := 0
	g, err := game.New(game.Spec{
		Step: func(f *game.Frame) { now = f.Number() + 1 },
		Parts: []game.Part{
			{Name: "state", Save: func(dst []byte) []byte { return append(dst, stateAt(now)...) }, Load: func([]byte) error { return nil }},
			{
				Name: "clock", Save: func(dst []byte) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(now)) },
				Load: func(src []byte) error { now = int(binary.LittleEndian.Uint32(src)); return nil },
			},
			{Name: "empty", Save: func(dst []byte) []byte { return dst }, Load: func([]byte) error { return nil }},
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	e, err := engine.New(g, engine.Options{Workers: 1, InputSize: 1, Window: 2})
	if err != nil {
		t.Fatal(err)
	}
	defer e.Close()
	cursor := plan.Straight(plan.NewInputs(frames, 1, 1), frames).Cursor()
	advance := func() error { _, err := e.Run(cursor.Next()); return err }
	s, err := Begin(Game{Engine: e, Frames: frames, Advance: advance, Beat: func() {}}, r)
	if err != nil {
		t.Fatal(err)
	}
	found, err := s.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return found
}

var unhurried = Request{Playing: time.Hour, Looking: time.Hour, Window: 9, Undone: 7, Workers: 1}

func places(p Part) (list []result.Stretch) {
	for _, s := range p.Stretches {
		list = append(list, s.Stretch)
	}
	return list
}

func TestCountsAgreeWithAPlainComparison(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 30 {
		size, frames := 1+random.IntN(3*pageBytes), 1+random.IntN(20)
		state, changes := make([]byte, size), make([]int64, size)
		c := newCensus(state)
		for range frames {
			was := slices.Clone(state)
			for range random.IntN(200) {
				state[random.IntN(size)] ^= 1 << random.IntN(8)
			}
			for i := range state {
				if state[i] != was[i] {
					changes[i]++
				}
			}
			c.add(state, true)
		}
		from := random.IntN(size)
		to := from + random.IntN(size-from+1)
		var sum, ever int64
		for _, n := range changes[from:to] {
			sum, ever = sum+n, ever+min(n, 1)
		}
		if gotSum, gotEver := c.changes(from, to), c.changed().within(result.Stretch{From: from, Length: to - from}); gotSum != sum || gotEver != ever {
			t.Fatalf("[%d:%d] of %d: %d changes in %d bytes, want %d in %d", from, to, size, gotSum, gotEver, sum, ever)
		}
	}
}

func TestStretchesAndArraysAreFound(t *testing.T) {
	// A counter, 100 structs of 96 bytes with two changing numbers, and a level.
	found := surveyed(t, 40, unhurried, func(frame int) []byte {
		state := make([]byte, 8+100*96+20_000)
		state[0] = byte(frame)
		for i := range 100 {
			if i%10 != 9 { // some sleep
				state[8+i*96], state[8+i*96+40] = byte(frame), byte(frame/2)
			}
		}
		if frame == 17 { // and changes back
			state[len(state)-1000] = 1
		}
		return state
	})
	p := found.Parts[0]
	want := []result.Stretch{
		{From: 16, Length: 32, Stride: 96, Count: 99}, {From: 56, Length: 48, Stride: 96, Count: 98},
		{From: 9464, Length: 19144}, {From: 28616, Length: 992},
	}
	if got := places(p); !slices.Equal(got, want) {
		t.Errorf("got the stretches %v, want %v", got, want)
	}
	// In a frame: the counter, 90 bytes, 90 more every other time, and twice the odd one.
	if p.Constant != 29608-182 || p.Changing != 1+90+45+1 || found.Seen != 40 || p.Varies {
		t.Errorf("got %+v after %d frames", p.Use, found.Seen)
	}
	if len(p.Map) != mapSlices || len(found.Parts[1].Map) != 4 {
		t.Errorf("the maps have %d and %d slices", len(p.Map), len(found.Parts[1].Map))
	}
}

func TestScatteredConstantBytesAreNotSpare(t *testing.T) {
	p := surveyed(t, 10, unhurried, func(frame int) []byte {
		return bytes.Repeat(binary.LittleEndian.AppendUint64(nil, uint64(frame)), 1000)
	}).Parts[0]
	if p.Constant != 7000 || p.Spare != 0 || p.Changing != 1000 || p.Rewritten != 8000 {
		t.Errorf("got %+v", p.Use)
	}
}

func TestGapsLeftByChanceAreNoStretches(t *testing.T) {
	const table, level = 1 << 18, 1 << 16
	random := rand.New(rand.NewPCG(5, 6))
	for _, writes := range []int{60, 600, 6000} {
		changed := newBitmap(table + level)
		for range writes {
			changed.add(result.Stretch{From: random.IntN(table/8) * 8, Length: 8})
		}
		if got := findStretches(changed); len(got) != 1 || got[0].From > table || got[0].End() != table+level {
			t.Errorf("after %d writes got %v, want the level alone", writes, got)
		}
	}
}

func TestAFieldThatNeverChangesIsSpare(t *testing.T) {
	r := unhurried
	r.Fields = [][]result.Stretch{{{Length: 4, Stride: 8, Count: 1000}, {From: 4, Length: 4, Stride: 8, Count: 1000}}}
	p := surveyed(t, 10, r, func(frame int) []byte {
		return bytes.Repeat(binary.LittleEndian.AppendUint64(nil, uint64(frame)), 1000)
	}).Parts[0]
	want := []result.ByteUse{{Bytes: 4000, Constant: 3000, Changing: 1000}, {Bytes: 4000, Constant: 4000, Spare: 4000}}
	if p.Fields[0].ByteUse != want[0] || p.Fields[1].ByteUse != want[1] || p.Spare != 4000 {
		t.Errorf("got %+v, with %d spare", p.Fields, p.Spare)
	}
}

func TestAPartOfVaryingSizeKeepsItsHeadAndItsTail(t *testing.T) {
	table := make([]byte, 5000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(table)
	r := unhurried
	r.Typical = 1000 + 210 + 5000 + 4
	p := surveyed(t, 40, r, func(frame int) []byte {
		return slices.Concat(make([]byte, 1000), bytes.Repeat([]byte{byte(frame)}, 10+10*frame), table)
	}).Parts[0]
	want := []result.Stretch{{Length: 1000}, {From: 1410, Length: 5000}}
	if got := places(p); !slices.Equal(got, want) || !p.Stretches[1].Moves || !p.Varies || p.Bytes != 6410 || p.Constant != 6000 {
		t.Errorf("got %v and %+v, want %v", got, p.Use, want)
	}
	if p.Sample < 6190 || p.Sample > 6230 {
		t.Errorf("the trial was of %d bytes, want about 6210", p.Sample)
	}
}

func TestAGuestLeavesHalfOfTheFramesUnsaved(t *testing.T) {
	r := unhurried
	r.Guest, r.Playing = true, 0
	found := surveyed(t, 200, r, func(frame int) []byte { return append(make([]byte, 999), byte(frame)) })
	if found.Frames != 200 || found.Seen < 50 || found.Seen > 100 || found.Parts[0].Constant != 999 {
		t.Errorf("read %d of %d frames, and got %+v", found.Seen, found.Frames, found.Parts[0].Use)
	}
}

func TestWithNoTimeToLookLastingChangesStillShow(t *testing.T) {
	r := unhurried
	r.Looking = -1
	found := surveyed(t, 100, r, func(frame int) []byte { return append(make([]byte, 999), byte(frame/50)) })
	if found.Frames != 100 || found.Seen > 3 || found.Parts[0].Constant != 999 {
		t.Errorf("read %d of %d frames, and got %+v", found.Seen, found.Frames, found.Parts[0].Use)
	}
}

func TestUndoLogsLeadBackToEachSnapshot(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	state := make([]byte, 5*result.DeltaBlock+7)
	image, logs := slices.Clone(state), make([]undoLog, 8)
	var snapshots [][]byte
	for i := range logs {
		snapshots = append(snapshots, slices.Clone(state))
		state[random.IntN(len(state))]++
		state[len(state)-1-i%2*100]++
		logs[i].save(image, state)
	}
	for i := len(logs) - 1; i >= 0; i-- {
		if logs[i].undo(image); !bytes.Equal(image, snapshots[i]) {
			t.Fatalf("snapshot %d came back wrong", i)
		}
	}
}

func TestPaceSharesTheTimeOutsideTheWritingAmongAllBytes(t *testing.T) {
	// 100 ns before the first byte, 100 for 900 bytes, and 800 for the last 100.
	p := paceOf([]int{1, 900, 1000}, []int64{100, 100, 800, 0})
	if got := p.upTo(900); math.Abs(got-0.19) > 1e-9 || math.Abs(p.upTo(950)-0.595) > 1e-9 || !p.uneven() {
		t.Errorf("the first 900 bytes take %g, want 0.19", got)
	}
	if buffered := paceOf([]int{1, 900, 1000}, []int64{1000, 9, 1, 0}); buffered.uneven() {
		t.Errorf("a save that fills its own buffer first has the pace %v", buffered.spent)
	}
}

func TestWatchingEndsIfTheGameWritesElsewhere(t *testing.T) {
	want := []byte{1, 2, 3}
	if times := watch(func([]byte) []byte { return want }, make([]byte, 3), want, []int{1, 3}); times != nil {
		t.Errorf("got %v", times)
	}
}
