package search

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/plan/controls"
)

// plenty is several times what any of these searches takes.
const plenty = 3_000_000

func TestAComboIsFoundHoweverTheGameSaves(t *testing.T) {
	for saving := range savings {
		t.Run(saving, func(t *testing.T) {
			b := &bench{t: t, rules: comboRules, saving: saving}
			found := b.run(b.search(1, nil), plenty)
			if found == nil || found.Reason != Slow || costliest(comboRules, found.Inputs) < tickBudget {
				t.Errorf("got %+v", found)
			}
		})
	}
}

func TestAPileUpIsClimbedThroughNoise(t *testing.T) {
	b := &bench{t: t, rules: pileRules, saving: "bytes", noise: rand.New(rand.NewPCG(1, 2))}
	found := b.run(b.search(1, nil), plenty)
	if found == nil || 8*costliest(pileRules, found.Inputs) < nearShare*tickBudget-8*usualCost {
		t.Errorf("got %+v", found)
	}
}

func TestNoiseSetsNoRecord(t *testing.T) {
	b := &bench{t: t, rules: flatRules, saving: "bytes", noise: rand.New(rand.NewPCG(1, 2))}
	s := b.search(1, nil)
	if found := b.run(s, 100_000); found != nil {
		t.Errorf("it suspects a tick of %.0f ns", found.Tick)
	}
	if p := s.Progress(); p.Worst < 8*usualCost || p.Worst > 9*usualCost || p.RandomWorst == 0 {
		t.Errorf("got %+v", p)
	}
}

func TestAClockAndAGeneratorGuideNothing(t *testing.T) {
	b := &bench{t: t, rules: pileRules, saving: "bytes"}
	s := b.search(1, func(o *Options) { o.Budget = 0 })
	b.run(s, 60_000)
	const clockAndDice, count = 8, 12
	var offsets []int64
	for _, g := range s.watch.singles {
		offsets = append(offsets, g.axes[0].offset())
	}
	if !slices.Contains(offsets, count) || slices.Min(offsets) < clockAndDice {
		t.Errorf("it goes by the bytes at %v", offsets)
	}
}

func TestAnArchiveTakesANewSearchStraightThere(t *testing.T) {
	b := &bench{t: t, rules: comboRules, saving: "bytes"}
	first := b.search(2, nil)
	if b.run(first, plenty) == nil {
		t.Fatal("nothing was found")
	}
	path := filepath.Join(t.TempDir(), "archive")
	if err := first.Archive(1).Write(path); err != nil {
		t.Fatal(err)
	}
	stored, err := ReadArchive(path)
	if err != nil {
		t.Fatal(err)
	}
	joined := Join([]*Archive{stored, stored})
	if len(joined.Stretches) != len(stored.Stretches) {
		t.Errorf("joined with itself, %d stretches became %d", len(stored.Stretches), len(joined.Stretches))
	}
	b.saving = "json" // as a newer build may
	second := b.search(3, func(o *Options) { o.Earlier = joined })
	if found := b.run(second, first.progress.Frames/3); found == nil || second.Archive(1).Hunts != 2 {
		t.Errorf("nothing was found in %d frames", second.progress.Frames)
	}
}

func TestAnArchiveFollowsControlsThatHaveMoved(t *testing.T) {
	a := &Archive{Players: 2, InputSize: 1, Controls: []game.Control{{Name: "fire", Kind: game.Button}, {Name: "gone", Kind: game.Button, Bit: 1}}}
	layout, err := controls.New([]game.Control{{Name: "aim", Kind: game.Range, Min: 5, Max: 9}, {Name: "fire", Kind: game.Button, Byte: 1, Bit: 4}}, 2)
	if err != nil {
		t.Fatal(err)
	}
	if got := a.converter(plan.Inputs{Players: 1, Size: 2, Controls: layout})([]byte{3, 0, 2, 1}); !bytes.Equal(got, []byte{5, 16, 5, 0}) {
		t.Errorf("got %v", got)
	}
}

func TestADamagedArchiveIsRefused(t *testing.T) {
	const head = `{"format":1,"players":1,"input_size":2,"stretches":`
	for text, want := range map[string]string{
		``:                                      "damaged",
		`{"format":2,"players":"many"}`:         "upgrade rbbench",
		`{"format":1,"players":0}`:              "out of range",
		head + `[{"after":1,"inputs":"AAA="}]}`: "stretch 1",
		head + `[{"after":0,"inputs":"AA=="}]}`: "stretch 1",
	} {
		var b bytes.Buffer
		w, path := gzip.NewWriter(&b), filepath.Join(t.TempDir(), "archive")
		if _, err := w.Write([]byte(text)); err != nil || w.Close() != nil || os.WriteFile(path, b.Bytes(), 0o600) != nil {
			t.Fatal("cannot write it")
		}
		if _, err := ReadArchive(path); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestAProcessThatLeaksIsReplaced(t *testing.T) {
	b := &bench{t: t, rules: flatRules, saving: "bytes", leak: 100 << 20}
	s := b.search(1, nil)
	b.run(s, 30_000)
	if p := s.Progress(); b.starts < 2 || p.Memory > s.o.Memory {
		t.Errorf("%d processes held up to %d bytes", b.starts, p.Memory)
	}
}

func TestMovesKeepToAPersonsPaceAndTheControls(t *testing.T) {
	layout, err := controls.New([]game.Control{
		{Name: "fire", Kind: game.Button}, {Name: "jump", Kind: game.Button, Bit: 1},
		{Name: "tool", Kind: game.Choice, Byte: 1, Min: 2, Choices: []string{"a", "b", "c"}},
		{Name: "aim", Kind: game.Range, Byte: 4, Type: game.Float32, Min: 10, Max: 20},
		{Name: "walk", Kind: game.Axis, Byte: 2},
	}, 8)
	if err != nil {
		t.Fatal(err)
	}
	for _, superhuman := range []bool{false, true} {
		o := Options{Shape: plan.Inputs{Players: 2, Size: 8, Controls: layout}, Rate: 60, Superhuman: superhuman}
		s := New(o)
		n := s.start
		for range 400 {
			inputs, _ := s.hands.makeUp(n, s.hands.between(1, 80), nil, func() *node { return n })
			s.hands.noteHelp(inputs)
			n = s.newNode(n, inputs)
		}
		in := s.matchOf(n, nil, 0).Inputs
		s.o.Superhuman = false // so that it counts
		if hasty := s.Haste(in); (hasty > 0) != superhuman || in.Idle(in.Frames()) {
			t.Errorf("superhuman %v: %d changes came too soon", superhuman, hasty)
		}
		for input := range slices.Chunk(in.Bytes(), 8) {
			if layout.Uncovered(input) != nil || slices.ContainsFunc(layout.Fields, func(f controls.Field) bool { return !f.Allows(f.Get(input)) }) {
				t.Fatalf("%x is no legal input", input)
			}
		}
	}
}

func TestAnUndescribedInputOfAnySizeHasControls(t *testing.T) {
	for size := 1; size <= 20; size++ {
		if layout := layoutOf(Options{Shape: plan.Inputs{Players: 1, Size: size}}); layout == nil || len(layout.Fields) < 8 {
			t.Errorf("size %d: got %+v", size, layout)
		}
	}
}

func TestAWordsFieldsAreToldByHowItChanges(t *testing.T) {
	pair := func(low, high int) uint32 {
		return binary.LittleEndian.Uint32([]byte{byte(low), byte(low >> 8), byte(high), byte(high >> 8)})
	}
	for name, c := range map[string]struct {
		value func(i int) uint32
		want  []field
	}{
		"an int that goes negative": {func(i int) uint32 { return uint32(int32(300 - 7*i)) }, []field{{asInteger, 0, 4}}},
		"two int16s":                {func(i int) uint32 { return pair(9*i, 3*(i/2)) }, []field{{asInteger, 0, 2}, {asInteger, 2, 2}}},
		"two bytes":                 {func(i int) uint32 { return pair(i%5+256*(i/3%7), 0) }, []field{{asInteger, 0, 1}, {asInteger, 1, 1}}},
		"a float":                   {func(i int) uint32 { return math.Float32bits(0.7 * float32(i)) }, []field{{asFloat, 0, 4}}},
	} {
		w := &word{first: c.value(0), value: c.value(0)}
		for i := range 300 {
			w.move(c.value(i))
		}
		if got := w.fields(); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
