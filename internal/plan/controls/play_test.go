package controls

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/game"
)

func layoutOf(t *testing.T, size int, lines ...string) *Layout {
	t.Helper()
	var w Written
	for _, line := range lines {
		if err := w.Add(line); err != nil {
			t.Fatal(err)
		}
	}
	l, err := New(w.Controls, size)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func frames(l *Layout, play Play, player, count int) (inputs [][]byte) {
	p := l.NewPlayer(play, player)
	for range count {
		input := bytes.Repeat([]byte{0xff}, l.Size)
		p.Next(input)
		inputs = append(inputs, input)
	}
	return inputs
}

// values is one control's in every frame.
func values(f Field, inputs [][]byte) (all []float64) {
	for _, input := range inputs {
		all = append(all, f.Get(input))
	}
	return all
}

func count(all []float64, v float64) (n int) {
	for _, x := range all {
		if x == v {
			n++
		}
	}
	return n
}

func TestEveryButtonGetsItsShareAtAPersonsPace(t *testing.T) {
	var lines []string
	for bit := range 8 {
		lines = append(lines, fmt.Sprintf("b%d:button@0.%[1]d", bit))
	}
	l := layoutOf(t, 1, lines...)
	for seed := range uint64(20) {
		inputs := frames(l, Play{Seed: seed, Rate: 60}, 0, 1200)
		for _, f := range l.Fields {
			if held := count(values(f, inputs), 1); held < 60 || held > 600 {
				t.Errorf("seed %d: %s is held in %d of 1200 frames", seed, f.Name, held)
			}
		}
		chords, last := 0, -60
		for frame := 1; frame < len(inputs); frame++ {
			pressed := inputs[frame][0] &^ inputs[frame-1][0]
			if pressed == 0 {
				continue
			}
			if frame-last < 10 {
				t.Errorf("seed %d: presses in frames %d and %d", seed, last, frame)
			}
			if last = frame; pressed&(pressed-1) != 0 {
				chords++
			}
		}
		if chords < 5 {
			t.Errorf("seed %d: %d chords", seed, chords)
		}
	}
}

func TestAMatchOfTheDefaultLengthReachesEveryBoundAndChoice(t *testing.T) {
	l := layoutOf(t, 16, "stick:axis@0", "trigger:axis@1:u8", "aim:range@4:f32=0..1920", "angle:range@8:i16=-180..180", "weapon:choice@10:from1=a,b,c,d,e")
	for seed := range uint64(20) {
		inputs := frames(l, Play{Seed: seed, Rate: 60}, 1, 600)
		for _, f := range l.Fields {
			all := values(f, inputs)
			if slices.Min(all) != f.Min || slices.Max(all) != f.Max {
				t.Errorf("seed %d: %s goes from %g to %g", seed, f.Name, slices.Min(all), slices.Max(all))
			}
			leaps := 0
			for i := 1; i < len(all); i++ {
				if math.Abs(all[i]-all[i-1]) > (f.Max-f.Min)/5 {
					leaps++
				}
			}
			switch resting := count(all, 0); {
			case f.Kind == game.Axis && resting < 60:
				t.Errorf("seed %d: %s rests in %d frames", seed, f.Name, resting)
			case f.Kind == game.Range && leaps > 5:
				t.Errorf("seed %d: %s leaps %d times", seed, f.Name, leaps)
			case f.Kind == game.Choice && len(slices.Compact(slices.Sorted(slices.Values(all)))) != len(f.Choices):
				t.Errorf("seed %d: %s misses a choice", seed, f.Name)
			}
		}
	}
}

// anyLayout has controls of every type, packed with gaps at odd places.
func anyLayout(t *testing.T, random *rand.Rand) *Layout {
	var described []game.Control
	at := 0
	for i := range 1 + random.IntN(12) {
		c := game.Control{Name: fmt.Sprint("c", i), Kind: game.ControlKind(Kinds[random.IntN(4)]), Type: game.NumberType(Types[random.IntN(8)]), Menu: random.IntN(5) == 0}
		n := numbers[c.Type]
		if at += random.IntN(5); !n.float {
			c.Bits = 4 + random.IntN(n.bits-3)
		}
		switch c.Bit = at; {
		case c.Kind == game.Choice:
			c.Min, c.Choices = float64(random.IntN(3)), []string{"a", "b", "c"}
		case c.Kind == game.Button || random.IntN(3) == 0:
		case !n.float:
			c.Min, c.Max = 2, 7
		default:
			bounds := [][2]float64{{0.1, 0.3}, {-math.Pi, math.Pi}, {-3e38, 3e38}, {-200, -100}}[random.IntN(4)]
			c.Min, c.Max = bounds[0], bounds[1]
		}
		described, at = append(described, c), at+max(c.Bits, n.bits)
	}
	l, err := New(described, at/8+2)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range described { // so that the bounds are checked as they were asked for
		if f := l.Fields[i]; c.Max != 0 && (f.Min < c.Min || f.Max > c.Max) {
			t.Fatalf("%s got the bounds %g and %g", Format(c), f.Min, f.Max)
		}
		if again, err := Parse(Format(c)); err != nil || fmt.Sprint(again) != fmt.Sprint(c) {
			t.Fatalf("%s reads as %+v, %v", Format(c), again, err)
		}
	}
	return l
}

func TestEveryValueIsLegalAndNoOtherBitIsSet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		l := anyLayout(t, random)
		play := Play{Seed: random.Uint64(), Rate: []float64{1, 10, 60, 1000}[random.IntN(4)], LeadIn: random.IntN(100)}
		for frame, input := range append(frames(l, play, random.IntN(3), 300), l.Rest()) {
			if others := l.Uncovered(input); others != nil {
				t.Fatalf("frame %d has %x outside the controls", frame, others)
			}
			for _, f := range l.Fields {
				if v := f.Get(input); !(v >= f.Min && v <= f.Max) || f.Menu && frame >= play.LeadIn && v != f.Rest() {
					t.Fatalf("%s is %g in frame %d of %+v", Format(f.Control), v, frame, play)
				}
			}
		}
	}
}

func TestALeadInTapsEachMenuButtonOften(t *testing.T) {
	l := layoutOf(t, 1, "fire:button@0.0", "start:button@0.1:menu", "confirm:button@0.2:menu")
	for player := range 2 {
		inputs := frames(l, Play{Seed: 1, Rate: 60, LeadIn: 300}, player, 300)
		for _, f := range l.Fields[1:] {
			if taps := count(slices.Compact(values(f, inputs)), 1); taps != 6 || f.Get(inputs[0]) != 0 {
				t.Errorf("player %d taps %s %d times", player, f.Name, taps)
			}
		}
	}
}
