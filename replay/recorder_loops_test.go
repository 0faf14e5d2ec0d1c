package replay

import (
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"
)

// loop is a way in which games drive a recorder.
type loop struct {
	deepest, saveEvery int // a lockstep game has no depth
	stalls, catchesUp  bool
	// ahead confirms inputs that are yet to be simulated, as input delay allows.
	ahead bool
}

// stepped is a state that depends on every input before it.
func stepped(state uint64, inputs []byte) uint64 {
	return state*0x100000001b3 ^ uint64(little.Uint16(inputs))
}

// play has a match whose first passes the recorder misses, with one slow tick and one desync.
func (l loop) play(p *player, random *rand.Rand, first, missed int) {
	states, next, confirmed := map[int]uint64{first: random.Uint64()}, first, first
	slowTick, desyncTick := missed+60+random.IntN(100), missed+170+random.IntN(100)
	for tick := range missed + 300 {
		r := p.Recorder
		if tick < missed {
			r = nil
		}
		r.BeginTick()
		from, end := max(confirmed, next-random.IntN(l.deepest+1)), next+1
		if l.catchesUp {
			end += random.IntN(4)
		}
		if tick == slowTick {
			p.now += time.Second
		} else if l.stalls && random.IntN(3) == 0 {
			from, end = next, next
		}
		for frame := from; frame < end; frame++ {
			inputs := little.AppendUint16(nil, uint16(random.Uint32()))
			states[frame+1] = stepped(states[frame], inputs)
			r.Pass(frame, inputs)
			r.Checksum(states[frame+1])
		}
		next = end
		if known := next - l.deepest; known%l.saveEvery == 0 || l.deepest == 0 {
			confirmed = max(confirmed, known)
		}
		confirmed = max(confirmed, next-l.deepest-l.saveEvery)
		if l.ahead && random.IntN(2) == 0 {
			r.Confirm(next + 2)
		} else if r.Confirm(confirmed) {
			r.Snapshot(little.AppendUint64(nil, states[confirmed]))
		}
		r.EndTick()
		if tick == desyncTick {
			r.Desync(confirmed - 1 - random.IntN(3))
		}
		synctest.Wait()
	}
}

func TestEveryKindOfLoopGivesClipsThatReplay(t *testing.T) {
	for seed := range uint64(100) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			l := loop{[]int{0, 2, 8}[random.IntN(3)], 1 + 7*random.IntN(2), seed&1 != 0, seed&2 != 0, seed&4 != 0}
			p := newPlayer(t, RecorderOptions{Rate: 10})
			l.play(p, random, 70_000, 50*random.IntN(2))
			l.play(p, random, -123*random.IntN(2), 0)
			if l.ahead && p.failed.Swap(nil) == nil {
				t.Errorf("seed %d: confirming ahead was not reported", seed)
			}
			clips := p.clips(t)
			if len(clips) != 4 {
				t.Errorf("seed %d, %+v: got clips of frames %v, want two of each match", seed, l, framesOf(clips))
			}
			for _, r := range clips {
				wantReplay(t, r)
			}
		})
	}
}

// wantReplay wants a clip's first snapshot and inputs to give its checksums and its other snapshots.
func wantReplay(t *testing.T, r *Recording) {
	t.Helper()
	states, sums := []uint64{little.Uint64(r.Clip.Snapshots[0].Parts[0])}, map[int]uint64{}
	for _, pass := range r.Passes {
		sums[pass.Frame] = pass.Checksum
	}
	for frame, inputs := range r.Inputs() {
		if states = append(states, stepped(states[frame], inputs)); states[frame+1] != sums[frame] {
			t.Fatalf("frame %d does not replay", r.FirstFrame+frame)
		}
	}
	for _, s := range r.Clip.Snapshots {
		if states[s.Frame] != little.Uint64(s.Parts[0]) {
			t.Fatalf("the snapshot of frame %d is not reached", r.FirstFrame+s.Frame)
		}
	}
}
