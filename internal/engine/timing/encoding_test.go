package timing

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/plan/wire"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/scheduler"
)

var twoTasks = &Layout{Tasks: []result.Task{{Name: "a"}, {Name: "b"}}, Parts: []result.Part{{Name: "p"}}}

func sample(start int64) *Tick {
	return &Tick{
		Start: start, Checksum: 1<<63 + 5, Late: 1, RunQueue: 2, GC: true, Allocs: 3, AllocBytes: 4,
		Steps: []Step{{Restore, 7, 10, 0}, {Render, 7, 50, 2}, {Save, 8, 60, 2}, {Confirm, 1, 61, 2}},
		Spans: []scheduler.Span{
			{Task: 1, Chunk: 2, Worker: 1, Start: start + 30, End: start + 49}, {Start: start + 11, End: start + 20},
		},
		NewZones: []string{"zöne"}, ZoneTimes: []int64{3}, ZoneSpans: []scheduler.Span{{Start: start + 12, End: start + 15}},
		PartBytes: []int{1 << 20}, Waits: []Wait{{Worker: 1, At: 40, ForCore: 9, Blocked: 2}},
	}
}

func read(t *testing.T, data []byte, want func(int) bool) (ticks []int, err error) {
	path := filepath.Join(t.TempDir(), "timings.bin")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	err = Read(path, twoTasks, want, func(tick int, got *Tick) {
		ticks = append(ticks, tick)
		if !reflect.DeepEqual(got, sample(0)) {
			t.Errorf("tick %d is %+v", tick, got)
		}
	})
	return ticks, err
}

func TestRoundTrip(t *testing.T) {
	data := sample(9e15).Append(sample(1000).Append(sample(0).Append([]byte(Magic))))
	if ticks, err := read(t, data, func(tick int) bool { return tick != 1 }); err != nil || !slices.Equal(ticks, []int{0, 2}) {
		t.Errorf("read %v, %v", ticks, err)
	}
}

func TestStepSpans(t *testing.T) {
	tick := sample(1000)
	want := []scheduler.Span{{Task: 1, Chunk: 2, Worker: 1, Start: 30, End: 49}, {Start: 11, End: 20}, {Start: 50, End: 60}}
	if got := tick.StepSpans(tick.StepSpans(nil, 1), 2); !slices.Equal(got, want) || tick.Total() != 61 {
		t.Errorf("got %v in %d", got, tick.Total())
	}
}

func TestDamageIsPlaced(t *testing.T) {
	good, record := sample(0).Append([]byte(Magic)), sample(0).Append(nil)
	tails := [][]byte{{0xff, 0xff, 0xff, 0x0f}}
	for n := 1; n < len(record); n++ {
		tails = append(tails, record[:n])
	}
	for _, damage := range []func(*Tick){
		func(t *Tick) { t.Steps[0].Phase = Phases },
		func(t *Tick) { t.Steps[2].End = 1 },
		func(t *Tick) { t.Steps[3].SpanEnd = 3 },
		func(t *Tick) { t.Steps[1].Phase = Save },
		func(t *Tick) { t.Spans[0].Task = 2 },
		func(t *Tick) { t.ZoneSpans[0].Task = 1 },
		func(t *Tick) { t.PartBytes = []int{1, 2} },
	} {
		tick := sample(0)
		damage(tick)
		tails = append(tails, tick.Append(nil))
	}
	for i, tail := range tails {
		if _, err := read(t, slices.Concat(good, tail), nil); err == nil || !strings.Contains(err.Error(), "damaged at tick 1") {
			t.Errorf("case %d gives %v", i, err)
		}
	}
	if _, err := read(t, []byte("some other file"), nil); err == nil {
		t.Error("read a foreign file")
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(sample(0).Append(nil)[4:])
	f.Fuzz(func(t *testing.T, record []byte) {
		var tick, again Tick
		if !tick.decode(record, twoTasks) {
			return
		}
		for i, step := range tick.Steps {
			for _, s := range tick.StepSpans(nil, i) {
				if twoTasks.Name(step.Phase, int(s.Task)) == "" {
					t.Fatalf("accepted %+v in %+v", s, step)
				}
			}
		}
		if !again.decode(tick.Append(nil)[4:], twoTasks) || !reflect.DeepEqual(tick, again) {
			t.Fatalf("%+v came back as %+v", tick, again)
		}
	})
}

func TestWaitsAndThrottlingAreEachOptional(t *testing.T) {
	var got Tick // reused, as in Read
	for _, c := range []struct{ waits, throttled int }{{1, 2}, {0, 2}, {1, 0}, {0, 0}} {
		want := sample(0)
		want.Waits, want.Throttled = want.Waits[:c.waits], int64(c.throttled)
		if !got.decode(want.Append(nil)[4:], twoTasks) || !reflect.DeepEqual(&got, want) {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}

// Spans are read in a quick way and a general one, by the sizes of their numbers.
func TestSpansOfEverySizeComeBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	number := func(bits int) int64 { return random.Int64N(1<<random.IntN(bits)) * (1 - 2*random.Int64N(2)) }
	spans := make([]scheduler.Span, 5000)
	var start int64
	for i := range spans {
		start += number(40)
		spans[i] = scheduler.Span{Task: int32(random.IntN(70)), Chunk: int16(random.IntN(70) - 2), Worker: int16(random.IntN(70)), Start: start, End: start + number(40)}
	}
	in := &wire.Reader{Data: appendSpans(nil, spans, 0)}
	if got := readSpans(in, nil); !slices.Equal(got, spans) || in.Bad || len(in.Data) > 0 {
		t.Errorf("got %d other spans, with %d bytes left", len(got), len(in.Data))
	}
}
