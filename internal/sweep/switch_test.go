package sweep

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/process/protocol"
	"github.com/rbbench/rbbench/result"
)

// sweptSwitch sweeps cloth over the values a, b and so on, with made-up times.
func sweptSwitch(checksums, net string, time func(value, round, tick int) float64) *result.Sweep {
	s := &result.Sweep{Key: "set.cloth"}
	var variants []*variant
	for i, checksum := range checksums {
		v := &variant{Variant: result.Variant{Value: string(rune('a' + i)), FinalChecksum: string(checksum), Settings: result.Settings{Net: net}}}
		for ; v.Rounds < fullRounds; v.Rounds++ {
			for tick := range 320 {
				ns := int64(time(i, v.Rounds, tick))
				v.fold(tick, protocol.Times{Tick: ns})
				v.times[v.Rounds] = append(v.times[v.Rounds], ns)
			}
		}
		var best []int64
		for _, t := range v.best {
			best = append(best, t.tick)
		}
		v.Tick = result.Summarize(best)
		variants, s.Variants = append(variants, v), append(s.Variants, v.Variant)
	}
	compareWithFirst(variants, s.Variants)
	answerSweep(s, nil)
	return s
}

func TestSwitchAnswer(t *testing.T) {
	costs := func(value, _, _ int) float64 { return []float64{8e6, 6e6, 8.1e6, 12e6}[value] }
	s := sweptSwitch("xxxx", "", costs)
	if want := "against cloth a (median tick 8 ms), b saves 2 ms (25.0%), d costs 4 ms more (50.0%), " +
		"the difference at c is within the noise; the final checksums are equal"; s.Answer != want {
		t.Errorf("got %q, want %q", s.Answer, want)
	}
	if d := s.Variants[1].AgainstFirst; s.Variants[0].AgainstFirst != nil || d.Time != -2e6 || d.Low >= -0.25 || d.High <= -0.25 {
		t.Errorf("got %+v", d)
	}
	if s := sweptSwitch("xxy", "", costs); s.Desync || !strings.Contains(s.Answer, "the final checksum differs at c,") {
		t.Errorf("got %q", s.Answer)
	}
	rollbacks := func(value, _, tick int) float64 {
		if tick%4 > 0 {
			return 1e6
		}
		return []float64{13e6, 5e6}[value]
	}
	if s := sweptSwitch("xx", "rtt=50ms", rollbacks); s.Answer != "against cloth a (mean tick 4 ms), b saves 2 ms (50.0%); the final checksums are equal; it never net-pauses" {
		t.Errorf("got %q", s.Answer)
	}
}

func TestWhatIsWithinTheNoise(t *testing.T) {
	for name, time := range map[string]func(value, round, tick int) float64{
		"one quick process":   func(value, round, _ int) float64 { return 8e6 - 2e6*float64(value*round) },
		"a tiny tick":         func(value, _, _ int) float64 { return 1000 + 500*float64(value) },
		"no time at all":      func(_, _, _ int) float64 { return 0 },
		"stretches that vary": func(value, _, tick int) float64 { return 8e6 + float64(value)*[]float64{-1e6, -1e6, 3e6}[tick/32%3] },
	} {
		if s := sweptSwitch("xx", "", time); !s.Variants[1].AgainstFirst.WithinNoise {
			t.Errorf("%s: %s", name, s.Answer)
		}
	}
}

func TestNoiseSeldomPassesForAChange(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	claims := func(change float64) (n int) {
		for range 200 {
			var process, block float64
			s := sweptSwitch("xx", "", func(value, _, tick int) float64 {
				if tick == 0 {
					process = 0.015 * random.NormFloat64()
				}
				if tick%sweepBlock == 0 {
					block = 0.05 * random.NormFloat64()
				}
				return 5e6 * (1 + change*float64(value)) * math.Exp(process+block+0.02*random.NormFloat64())
			})
			if !s.Variants[1].AgainstFirst.WithinNoise {
				n++
			}
		}
		return n
	}
	if wrong, right := claims(0), claims(-0.15); wrong > 10 || right < 190 {
		t.Errorf("of 200 sweeps, %d found a change that was not there, and %d one of 15%%", wrong, right)
	}
}
