package verify

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// toy is a game whose state is some bytes, the first eight of which follow the inputs.
type toy struct {
	state  []byte
	passes int        // is not saved
	chance *rand.Rand // differs from process to process
}

func (g *toy) word(at int) uint64       { return binary.LittleEndian.Uint64(g.state[at:]) }
func (g *toy) put(at int, value uint64) { binary.LittleEndian.PutUint64(g.state[at:], value) }

// verifyToy checks 100 frames of a toy with more in its step. change may alter its spec.
func verifyToy(t *testing.T, size int, step func(*toy, *game.Frame), change func(*toy, *game.Spec), ignore ...string) (r *Report) {
	t.Helper()
	var started atomic.Uint64
	synctest.Test(t, func(t *testing.T) {
		r = verifyLocally(t, match{frames: 100, depth: 4, seed: 1, ignore: ignore}, func() game.Spec {
			g := &toy{state: make([]byte, size), chance: rand.New(rand.NewPCG(started.Add(1), 0))}
			spec := game.Spec{
				Step: func(f *game.Frame) {
					g.passes++
					g.put(0, g.word(0)*31+uint64(f.Pad(0).Buttons)+1)
					step(g, f)
				},
				Save: func(dst []byte) []byte { return append(dst, g.state...) },
				Load: func(src []byte) error { g.state = bytes.Clone(src); return nil },
			}
			if change != nil {
				change(g, &spec)
			}
			return spec
		})
	})
	return r
}

func wantDiagnosis(t *testing.T, r *Report, want result.Diagnosis, inEvidence string) *result.Desync {
	t.Helper()
	if d := r.Desync; d == nil || d.Diagnosis != want || !strings.Contains(d.Evidence, inEvidence) {
		t.Fatalf("got %+v, want %s with %q", d, want, inEvidence)
	}
	return r.Desync
}

func still(*toy, *game.Frame) {}

const record = 296

func soilRecords(g *toy, _ *game.Frame) {
	for at := 8 + 21; at < len(g.state); at += record {
		g.state[at] = byte(g.passes)
	}
}

func TestOneByteOfPaddingInEachRecordIsOneRule(t *testing.T) {
	d := wantDiagnosis(t, verifyToy(t, 8+40*record, soilRecords, nil), result.InertBytes, "padding or uninitialised memory (1 in every 296)")
	if want := []string{"--ignore", "state[29:11574:296]"}; !slices.Equal(d.Cure, want) {
		t.Errorf("the cure is %q, want %q", d.Cure, want)
	}
}

// What starting up left on the stack shows in a process's first saves alone: that of the
// initial state, and frame 0's.
func TestGarbageInTheFirstSavesAloneIsInert(t *testing.T) {
	wantDiagnosis(t, verifyToy(t, 16, still, func(g *toy, spec *game.Spec) {
		saves := 0
		spec.Save = func(dst []byte) []byte {
			dst = append(dst, g.state...)
			if saves++; saves <= 2 {
				dst[len(dst)-7] = byte(g.chance.Uint32())
			}
			return dst
		}
	}), result.InertBytes, "padding")
}

// Between zeros, a random byte often looks like part of an address.
func TestRandomPaddingTakesNoNeighbourWithIt(t *testing.T) {
	d := wantDiagnosis(t, verifyToy(t, 8+10*record, func(g *toy, f *game.Frame) {
		for i := range min(10, 1+f.Number()/8) {
			g.state[13+i*record] = byte(g.chance.Uint32())
		}
	}, nil), result.InertBytes, "")
	if want := []string{"--ignore", "state[13:2678:296]"}; !slices.Equal(d.Cure, want) {
		t.Errorf("the cure is %q, want %q", d.Cure, want)
	}
}

func TestADesyncBehindPaddingIsFoundAtItsFrame(t *testing.T) {
	r := verifyToy(t, 8+40*record, func(g *toy, f *game.Frame) {
		if soilRecords(g, f); f.Number() == 70 {
			g.put(8, uint64(g.passes))
		}
	}, nil)
	if d := wantDiagnosis(t, r, result.UnsavedState, ""); d.Frame != 70 || len(d.Parts[0].Ranges) != 1 || !strings.Contains(r.Warnings[0], "state[29:11574:296]") {
		t.Errorf("%+v, with warnings %q", d, r.Warnings)
	}
}

// Each frame's bytes are a header, a list whose length varies, and then records with padding.
func TestPaddingThatMovesIsInertWithNoRule(t *testing.T) {
	shifted := func(g *toy, spec *game.Spec) {
		spec.Save = func(dst []byte) []byte {
			dst = append(append(dst, g.state...), make([]byte, g.word(0)%251*4)...)
			for i := range 9 {
				dst = append(dst, byte(g.word(0)>>i), byte(g.chance.Uint32()), 0, 0, 1, 2, 3, 4, 5, 6, 7, 8)
			}
			return dst
		}
		spec.Load = func(src []byte) error { copy(g.state, src); return nil }
	}
	r := verifyToy(t, 16, still, shifted)
	if d := wantDiagnosis(t, r, result.InertBytes, "move about"); d.Cure != nil || !slices.Equal(r.Ignore, []string{"state[0:]"}) {
		t.Errorf("the cure is %q, and a run would ignore %q", d.Cure, r.Ignore)
	}
	wantDiagnosis(t, verifyToy(t, 16, func(g *toy, f *game.Frame) {
		if f.Number() > 50 {
			g.put(8, g.word(8)+uint64(g.passes))
		}
	}, shifted), result.UnsavedState, "")
}

// One stride would cover every place where this padding has been, and the fields between.
func TestPaddingThatMovesInStepGetsNoRuleThatCoversState(t *testing.T) {
	r := verifyToy(t, 8, still, func(g *toy, spec *game.Spec) {
		spec.Save = func(dst []byte) []byte {
			dst = append(append(dst, g.state...), make([]byte, g.word(0)%7*4)...)
			for range 12 {
				dst = append(dst, 1, byte(g.chance.Uint32()), 0, 0, 0, g.state[0], 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
			}
			return dst
		}
		spec.Load = func(src []byte) error { copy(g.state, src); return nil }
	})
	if d := wantDiagnosis(t, r, result.InertBytes, "move about"); d.Cure != nil {
		t.Errorf("the cure is %q", d.Cure)
	}
}

// Go's maps of two entries keep their order seven times in eight.
func TestAMapThatSeldomChangesOrderIsInert(t *testing.T) {
	for seed := range uint64(6) {
		wantDiagnosis(t, verifyToy(t, 16, still, func(g *toy, spec *game.Spec) {
			g.put(8, 0x0000000200000001)
			chance := rand.New(rand.NewPCG(g.chance.Uint64(), seed))
			spec.Save = func(dst []byte) []byte {
				if chance.IntN(8) == 0 {
					return append(dst, slices.Concat(g.state[:8], g.state[12:], g.state[8:12])...)
				}
				return append(dst, g.state...)
			}
		}), result.InertBytes, "a map")
	}
}

// None of these spreads to any other byte, and a player would see each.
func TestStateThatNothingReadsIsNotInert(t *testing.T) {
	for name, c := range map[string]struct {
		step func(*toy, *game.Frame)
		want result.Diagnosis
	}{
		"a score":           {func(g *toy, _ *game.Frame) { g.put(8, g.word(8)+g.chance.Uint64N(200)) }, result.Nondeterminism},
		"a hash of a clock": {func(g *toy, _ *game.Frame) { g.put(8, (g.word(8)*31+g.chance.Uint64())<<32) }, result.Nondeterminism},
		"a byte of score":   {func(g *toy, _ *game.Frame) { g.state[13] += byte(g.passes % 3) }, result.UnsavedState},
		"a position":        {func(g *toy, _ *game.Frame) { g.put(8, uint64(g.passes)) }, result.UnsavedState},
		"a winner": {func(g *toy, f *game.Frame) {
			if f.Number() == 30 {
				g.put(8, g.chance.Uint64N(1000))
			}
		}, result.Nondeterminism},
		"clamped health": {func(g *toy, _ *game.Frame) { g.put(8, min(max(g.word(8), 40)+g.chance.Uint64N(3)-1, 100)) }, result.Nondeterminism},
		"a rare prize": {func(g *toy, f *game.Frame) {
			if f.Number() == 30 && g.chance.IntN(3) == 0 {
				g.put(8, 500)
			}
		}, result.Nondeterminism},
		"a round float": {func(g *toy, _ *game.Frame) {
			g.put(8, uint64(math.Float32bits(float32(80+g.chance.IntN(20)))))
		}, result.Nondeterminism},
		"a round double": {func(g *toy, _ *game.Frame) { g.put(8, math.Float64bits(float64(80+g.passes%20))) }, result.UnsavedState},
		"one blow to a short": {func(g *toy, f *game.Frame) {
			if f.Number() == 30 {
				g.state[10] -= byte(g.passes)
			}
		}, result.UnsavedState},
		"a float in each record": {func(g *toy, _ *game.Frame) {
			for at := 8; at < len(g.state); at += 8 {
				g.put(at, uint64(math.Float32bits(g.chance.Float32()*6-3))<<32)
			}
		}, result.Nondeterminism},
		"a deck": {func(g *toy, f *game.Frame) {
			if deck := g.state[16:]; f.Number() == 0 {
				for i, card := range g.chance.Perm(len(deck)) {
					deck[i] = byte(card)
				}
			}
		}, result.Nondeterminism},
	} {
		t.Run(name, func(t *testing.T) { wantDiagnosis(t, verifyToy(t, 64, c.step, nil), c.want, "") })
	}
}

// New padding turns up with each unit, so the fault is not among the first differences.
func TestAShortThatGoesWrongAmongNewPaddingIsNotInert(t *testing.T) {
	r := verifyToy(t, 8+12*16, func(g *toy, f *game.Frame) {
		if g.state[9+min(11, f.Number()/5)*16] = byte(g.chance.Uint32()); f.Number() >= 70 {
			g.state[10] -= 1 + byte(g.chance.Uint32N(9))
		}
	}, nil)
	if d := wantDiagnosis(t, r, result.Nondeterminism, ""); d.Frame != 70 {
		t.Errorf("frame %d, want 70", d.Frame)
	}
}

// The word has a short, and then the upper bytes of an address that was once there.
func TestAShortBeforeAnOldAddressIsNotInert(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lists a process's addresses")
	}
	heap := make([]byte, 1<<20)
	r := verifyToy(t, 16, func(g *toy, f *game.Frame) {
		if f.Number() >= 70 {
			g.state[8] -= 1 + byte(g.chance.Uint32N(9))
		}
	}, func(g *toy, _ *game.Spec) {
		g.put(8, uint64(uintptr(unsafe.Pointer(&heap[(1+g.chance.IntN(14))<<16])))&^0xffff)
	})
	wantDiagnosis(t, r, result.Nondeterminism, "")
}

// The clock moves on as every so many processes start, so that runs differ in any of the tries.
func TestAStartTimeIsInertWhicheverRunsDifferInIt(t *testing.T) {
	for every := range uint32(9) {
		var started atomic.Uint32
		wantDiagnosis(t, verifyToy(t, 17, still, func(g *toy, _ *game.Spec) {
			binary.BigEndian.PutUint32(g.state[9:], uint32(time.Now().Unix())+started.Add(1)/(every+1))
		}), result.InertBytes, "time of day")
	}
}

func TestPaddingThatPlayReadsIsNotInert(t *testing.T) {
	wantDiagnosis(t, verifyToy(t, 16, func(g *toy, f *game.Frame) {
		if f.Number() == 90 {
			g.put(0, g.word(0)+uint64(g.state[9]))
		}
	}, func(g *toy, _ *game.Spec) { g.state[9] = byte(g.chance.Uint32()) }), result.Nondeterminism, "")
}

func TestAnObserverIsShownByWhatItChanges(t *testing.T) {
	dump := func(g *toy, spec *game.Spec) {
		spec.Dump = func(dst []byte) []byte { return fmt.Appendf(dst, "x = %d\ncycle = %d\n", g.word(0), g.word(8)) }
	}
	step := func(g *toy, _ *game.Frame) { g.put(0, g.word(0)+g.word(8)); g.put(8, g.word(8)+1001) }
	for want, change := range map[result.Diagnosis]func(*toy, *game.Spec){
		result.ChecksumChangesState: func(g *toy, spec *game.Spec) {
			spec.Checksum = func() uint64 { g.put(8, g.word(8)+1); return g.word(0) }
		},
		// This checksum is innocent, though it is the one that calls the save.
		result.SaveChangesState: func(g *toy, spec *game.Spec) {
			save := func(dst []byte) []byte { g.put(8, (g.word(8)+63)&^63); return append(dst, g.state...) }
			spec.Save, spec.Checksum = save, func() uint64 { return binary.LittleEndian.Uint64(save(nil)) }
		},
	} {
		d := wantDiagnosis(t, verifyToy(t, 16, step, func(g *toy, spec *game.Spec) { dump(g, spec); change(g, spec) }), want, "")
		if len(d.Fields) != 1 || d.Fields[0].Name != "cycle" {
			t.Errorf("%s: the fields are %+v", want, d.Fields)
		}
	}
}

func TestASaveThatChangesAnUnreadNumberOnceIsNotInert(t *testing.T) {
	wantDiagnosis(t, verifyToy(t, 24, func(g *toy, f *game.Frame) { g.put(8, uint64(f.Number())) }, func(g *toy, spec *game.Spec) {
		spec.Save = func(dst []byte) []byte {
			if g.word(8) == 60 {
				g.put(16, 1)
			}
			return append(dst, g.state...)
		}
	}), result.SaveChangesState, "")
}

func TestADesyncOfSizeBehindPaddingIsFoundAtItsFrame(t *testing.T) {
	d := wantDiagnosis(t, verifyToy(t, 16, func(g *toy, f *game.Frame) {
		if g.state[9] = byte(g.chance.Uint32()); f.Number() == 60 {
			g.state = append(g.state, make([]byte, 8*g.chance.IntN(50))...)
		}
	}, nil), result.Nondeterminism, "")
	if d.Frame != 60 {
		t.Errorf("frame %d, want 60", d.Frame)
	}
}

func TestALoadThatDoesNothingIsNoWrongSnapshot(t *testing.T) {
	wantDiagnosis(t, verifyToy(t, 8, still, func(_ *toy, spec *game.Spec) { spec.Load = func([]byte) error { return nil } }), result.UnsavedState, "")
}

func TestALoadThatDisturbsPlayListsItsCauses(t *testing.T) {
	d := wantDiagnosis(t, verifyToy(t, 8, func(g *toy, _ *game.Frame) { g.put(0, g.word(0)+uint64(min(g.passes, 2))) }, func(g *toy, spec *game.Spec) {
		spec.Load = func(src []byte) error { g.passes = 0; copy(g.state, src); return nil }
	}), result.UnsavedState, "as soon as it is saved")
	if len(d.AlsoPossible) == 0 || !strings.Contains(d.AlsoPossible[0], "ordering by address") {
		t.Errorf("also possible: %q", d.AlsoPossible)
	}
}

func TestIgnoringAFieldKeepsTheDiagnosis(t *testing.T) {
	emulator := func(g *toy, spec *game.Spec) {
		flag, drawn, step := uint64(0), 0, spec.Step
		spec.Step = func(f *game.Frame) {
			step(f)
			if g.put(0, g.word(0)+flag); f.Number() == 40 {
				flag = 1
			}
			if !f.Resimulating() {
				drawn++
			}
		}
		spec.Dump = func(dst []byte) []byte {
			return fmt.Appendf(dst, "pixels[0] = %d\ndrawn = %d\nx = %d\nflag = %d\n", g.word(0)%7, drawn, g.word(0), flag)
		}
	}
	plain := wantDiagnosis(t, verifyToy(t, 8, still, emulator), result.UnsavedState, "")
	if d := wantDiagnosis(t, verifyToy(t, 8, still, emulator, "pixels"), result.UnsavedState, ""); d.Frame != plain.Frame {
		t.Errorf("frame %d, and with no rule %d", d.Frame, plain.Frame)
	}
}

func TestEffectsAreShownByName(t *testing.T) {
	d := wantDiagnosis(t, verifyToy(t, 8, func(g *toy, f *game.Frame) {
		if f.StartEffect(game.Effect{Name: "hum"}); f.Number() == 20 {
			f.StartEffect(game.Effect{Name: "shot", ID: uint64(g.passes)})
		}
	}, nil), result.EffectsDiffer, "restarts")
	if d.Frame != 20 || len(d.Effects) != 1 || d.Effects[0].Name != "shot" {
		t.Errorf("%+v", d)
	}
}

func TestEffectsMayBeKeyedByAddress(t *testing.T) {
	r := verifyToy(t, 8, still, func(g *toy, spec *game.Spec) {
		address, step := g.chance.Uint64(), spec.Step
		spec.Step = func(f *game.Frame) { step(f); f.StartEffect(game.Effect{Name: "hum", ID: address}) }
	})
	if r.Desync != nil {
		t.Errorf("%+v", r.Desync)
	}
}

func TestInputsThatHardlyReachTheGameGetAWarning(t *testing.T) {
	for name, c := range map[string]struct {
		read func(g *toy, frame int, buttons uint64)
		want string
	}{
		"unread":  {func(*toy, int, uint64) {}, "no input at all"},
		"held":    {func(g *toy, _ int, buttons uint64) { g.put(8, buttons) }, "no lasting trace"},
		"history": {func(g *toy, frame int, buttons uint64) { g.put(16+frame%30*8, buttons) }, "no lasting trace"},
		"cursor":  {func(g *toy, _ int, buttons uint64) { g.state[8] += byte(min(buttons, 1)) }, "only 1 of its 4096 bytes"},
		"late play": {func(g *toy, frame int, buttons uint64) {
			if frame >= 50 {
				g.put(8, g.word(8)*31+buttons)
			}
		}, ""},
		"in play": {func(g *toy, _ int, buttons uint64) { g.put(8, g.word(8)*31+buttons) }, ""},
	} {
		r := verifyToy(t, 4096, still, func(g *toy, spec *game.Spec) {
			spec.Step = func(f *game.Frame) { g.put(0, g.word(0)+1); c.read(g, f.Number(), uint64(f.Pad(0).Buttons)) }
		})
		if got := strings.Join(r.Warnings, ""); r.Desync != nil || !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q and %+v, want %q", name, got, r.Desync, c.want)
		}
	}
}

func TestATimerFailsWithARuleThatWouldLeaveItOut(t *testing.T) {
	step := func(g *toy, _ *game.Frame) {
		for at := 16; at < len(g.state); at += 8 {
			g.put(at, g.word(0)*uint64(at))
		}
		g.put(8, 40_000+g.chance.Uint64N(9000))
	}
	d := wantDiagnosis(t, verifyToy(t, 256, step, nil), result.Nondeterminism, "")
	if len(d.AlsoPossible) != 1 || !strings.HasSuffix(d.AlsoPossible[0], "--ignore 'state[8:12]'") {
		t.Errorf("also possible: %q", d.AlsoPossible)
	}
}

// A timed run has differed, and so does every twentieth process, in a byte of padding.
func TestPaddingThatSeldomDiffersIsFoundOnceARunHasShownIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var started atomic.Uint64
		d := wantDiagnosis(t, verifyLocally(t, match{frames: 20, depth: 4, seed: 1, suspected: true}, func() game.Spec {
			state, garbage := make([]byte, 16), byte(0)
			if started.Add(1)%20 == 0 {
				garbage = 0x7f
			}
			return game.Spec{
				Step: func(f *game.Frame) { state[0] = state[0]*31 + byte(f.Pad(0).Buttons) + 1 },
				Save: func(dst []byte) []byte { state[9] = garbage; return append(dst, state...) },
				Load: func(src []byte) error { copy(state, src); return nil },
			}
		}), result.InertBytes, "padding")
		if want := []string{"--ignore", "state[9:10]"}; !slices.Equal(d.Cure, want) {
			t.Errorf("the cure is %q, want %q", d.Cure, want)
		}
	})
}
