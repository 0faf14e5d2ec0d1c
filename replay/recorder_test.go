package replay

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

const usualPass = 100 * time.Microsecond

// player is a game with a recorder, and a clock that moves only as it works. Its
// state before a frame, and its inputs and checksum in one, follow from the number.
type player struct {
	*Recorder
	dir         string
	now         time.Duration
	next, first int
	costs       map[int]time.Duration // by frame
}

func newPlayer(t testing.TB, o RecorderOptions) *player {
	t.Helper()
	p := &player{dir: o.Dir, costs: map[int]time.Duration{}}
	if p.dir == "" {
		p.dir = filepath.Join(t.TempDir(), "new", "clips")
	}
	o.Players, o.InputSize, o.Dir, o.Now = 2, 1, p.dir, func() time.Duration { return p.now }
	var err error
	if p.Recorder, err = NewRecorder(o); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func stateBefore(frame int) [][]byte { return [][]byte{fmt.Append(nil, "world ", frame), {}} }

// window is how far behind the newest frame a player confirms.
const window = 7

func (p *player) tick(depth int) {
	p.BeginTick()
	for frame := max(p.first, p.next-depth); frame <= p.next; frame++ {
		p.now += usualPass + p.costs[frame]
		p.Pass(frame, []byte{byte(frame), byte(p.next)})
		p.Checksum(uint64(3 * frame))
	}
	p.next++
	if confirmed := max(p.first, p.next-window); p.Confirm(confirmed) {
		p.Snapshot(stateBefore(confirmed)...)
	}
	p.EndTick()
}

// playTo lets each clip be written at once. Call it in synctest.Test.
func (p *player) playTo(end, depth int) {
	for p.next < end {
		p.tick(depth)
		synctest.Wait()
	}
}

func (p *player) clips(t *testing.T) (clips []*Recording) {
	t.Helper()
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(filepath.Join(p.dir, "*"))
	for _, path := range paths {
		r, err := Open(path)
		if err != nil {
			t.Fatal(err)
		}
		clips = append(clips, r)
	}
	slices.SortFunc(clips, func(a, b *Recording) int { return a.FirstFrame + a.Clip.Frame - b.FirstFrame - b.Clip.Frame })
	return clips
}

func framesOf(clips []*Recording) (frames []int) {
	for _, r := range clips {
		frames = append(frames, r.FirstFrame+r.Clip.Frame)
	}
	return frames
}

func TestAClipLeadsFromASnapshotToTheSlowTick(t *testing.T) {
	for seed := range uint64(40) {
		synctest.Test(t, func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			p := newPlayer(t, RecorderOptions{Build: "1.2 β"})
			p.first = []int{0, -123, 1, 70_001}[seed%4]
			p.next = p.first
			spike := p.first + []int{random.IntN(200), 4000 + random.IntN(200)}[seed/4%2]
			p.costs[spike] = 20 * time.Millisecond
			depths := map[int]int{}
			for p.next < spike+50 {
				depths[p.next] = min(random.IntN(window+1), p.next-p.first)
				p.playTo(p.next+1, depths[p.next])
			}
			clips := p.clips(t)
			if !slices.Equal(framesOf(clips), []int{spike}) {
				t.Fatalf("seed %d: got clips of frames %v, want %d", seed, framesOf(clips), spike)
			}
			r, c := clips[0], clips[0].Clip
			if c.Build != "1.2 β" || c.Reason != Slow || c.Threshold != time.Second/60 || c.Frame != r.Frames()-1 || c.Frame < min(120, spike-p.first) {
				t.Errorf("seed %d: got %+v of %d frames", seed, c, r.Frames())
			}
			for i, s := range c.Snapshots {
				if i == 0 && s.Frame != 0 || !slices.EqualFunc(s.Parts, stateBefore(r.FirstFrame+s.Frame), bytes.Equal) {
					t.Errorf("seed %d: snapshot %d of a clip from frame %d is %q", seed, s.Frame, r.FirstFrame, s.Parts)
				}
			}
			if len(c.Ticks) != r.Frames() {
				t.Fatalf("seed %d: %d ticks for %d frames", seed, len(c.Ticks), r.Frames())
			}
			for i, tick := range c.Ticks {
				newest := r.FirstFrame + i
				depth := depths[newest]
				if tick.Time != time.Duration(depth+1)*usualPass+p.costs[newest] || tick.Cut != (depth > i) || tick.To-tick.From != min(depth, i)+1 {
					t.Fatalf("seed %d: tick %d of depth %d is %+v", seed, i, depth, tick)
				}
				for n := tick.From; n < tick.To; n++ {
					pass, frame := r.Passes[n], newest-(tick.To-1-n)
					if pass.Frame+r.FirstFrame != frame || !bytes.Equal(pass.Inputs, []byte{byte(frame), byte(newest)}) || pass.Checksum != uint64(3*frame) ||
						pass.Confirmed != max(-1, i-window-1) || c.PassTimes[n] != usualPass+p.costs[frame] {
						t.Fatalf("seed %d: frame %d in tick %d is %+v, in %s", seed, frame, i, pass, c.PassTimes[n])
					}
				}
			}
		})
	}
}

func TestClipsAreSpacedAndCountedAcrossRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := RecorderOptions{Dir: t.TempDir(), Threshold: usualPass / 2, MaxClips: 3}
		p := newPlayer(t, o)
		p.playTo(200, 0)
		if got := framesOf(p.clips(t)); !slices.Equal(got, []int{0, 121}) {
			t.Errorf("got clips of frames %v", got)
		}
		p = newPlayer(t, o)
		p.first, p.next = 500, 500
		p.playTo(2000, 0)
		if got := framesOf(p.clips(t)); !slices.Equal(got, []int{0, 121, 500}) {
			t.Errorf("got clips of frames %v", got)
		}
	})
}

func TestANewMatchStartsAfresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPlayer(t, RecorderOptions{})
		p.playTo(500, 3)
		p.next, p.costs[30] = 0, time.Second
		p.playTo(40, 3)
		if clips := p.clips(t); len(clips) != 1 || clips[0].FirstFrame != 0 || clips[0].Frames() != 31 {
			t.Errorf("got clips of frames %v", framesOf(clips))
		}
	})
}

func TestADesyncGivesOneClipWithAStateFromAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPlayer(t, RecorderOptions{})
		for p.playTo(400, 2); p.next < 900; p.playTo(p.next+1, 2) {
			p.Desync(p.next - 3) // which is not confirmed yet
		}
		clips := p.clips(t)
		if !slices.Equal(framesOf(clips), []int{397}) {
			t.Fatalf("got clips of frames %v", framesOf(clips))
		}
		if c := clips[0].Clip; c.Reason != Desync || c.Frame < 60 || c.Snapshots[len(c.Snapshots)-1].Frame != c.Frame+1 {
			t.Errorf("got %+v", c)
		}
	})
}

func TestADesyncThatEndsTheMatchIsStillWritten(t *testing.T) {
	for _, more := range []int{0, 50} {
		synctest.Test(t, func(t *testing.T) {
			p := newPlayer(t, RecorderOptions{})
			p.playTo(400, 2)
			p.Desync(380)
			p.next = 0
			p.playTo(more, 2)
			if clips := p.clips(t); !slices.Equal(framesOf(clips), []int{380}) || clips[0].FirstFrame+clips[0].Frames() != 400 {
				t.Errorf("got clips of frames %v", framesOf(clips))
			}
		})
	}
}

func TestASlowSnapshotMakesNoSlowTick(t *testing.T) {
	p := newPlayer(t, RecorderOptions{})
	p.BeginTick()
	p.Pass(0, []byte{0, 0})
	p.Confirm(0)
	p.now += time.Second
	p.Snapshot(nil)
	p.EndTick()
	if clips := p.clips(t); len(clips) > 0 {
		t.Errorf("got clips of frames %v", framesOf(clips))
	}
}

func TestAFailedWriteIsOnlyReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(file, nil, 0o666); err != nil {
			t.Fatal(err)
		}
		p := newPlayer(t, RecorderOptions{Dir: filepath.Join(file, "clips"), Threshold: 1})
		p.playTo(100, 1)
		if err := os.Remove(file); err != nil {
			t.Fatal(err)
		}
		p.playTo(200, 1)
		if written, _ := os.ReadDir(p.dir); len(written) != 1 {
			t.Errorf("%d clips were written once the folder could be made", len(written))
		}
		if err := p.Close(); err == nil || !strings.Contains(err.Error(), "a clip was not written") {
			t.Errorf("got %v", err)
		}
	})
}

func TestTheGameGoesOnWhileTheWriterIsStuck(t *testing.T) {
	p := newPlayer(t, RecorderOptions{Threshold: 1})
	p.tick(0)
	for p.busy.Load() {
		time.Sleep(time.Millisecond)
	}
	p.busy.Store(true)
	for p.next < 5000 {
		p.tick(5)
	}
	if held := p.history.held(); len(held) != 1 || !bytes.Equal(held[0].Parts[0], stateBefore(0)[0]) {
		t.Errorf("the writer's snapshots became %+v", held)
	}
}

func TestCloseGivesUpOnAHungDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPlayer(t, RecorderOptions{})
		p.playTo(100, 1)
		p.Desync(99)
		p.done = make(chan struct{}) // which the writer does not know
		defer close(p.done)
		began := time.Now()
		if err := p.Close(); err == nil || !strings.Contains(err.Error(), "has hung") || time.Since(began) != closeWait {
			t.Errorf("got %v after %s", err, time.Since(began))
		}
		p.playTo(200, 1)
		p.desync = inSync // or the clip would be written as its folder is removed
	})
}

func TestWrongCallsAreIgnoredAndReported(t *testing.T) {
	for want, call := range map[string]func(*player){
		"has 3 bytes of inputs: want 2": func(p *player) { p.BeginTick(); p.Pass(0, make([]byte, 3)) },
		"call BeginTick first":          func(p *player) { p.Checksum(1); p.Pass(0, make([]byte, 2)); p.EndTick() },
		"confirmed ahead":               func(p *player) { p.BeginTick(); p.Pass(0, make([]byte, 2)); p.Confirm(2) },
		"in 0 parts":                    func(p *player) { p.Confirm(0); p.Snapshot() },
		"no snapshot to start from":     func(p *player) { p.BeginTick(); p.now += time.Second; p.Pass(0, make([]byte, 2)); p.EndTick() },
	} {
		p := newPlayer(t, RecorderOptions{})
		call(p)
		if err := p.Close(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		p.tick(0)
	}
	none := player{}
	none.tick(0)
	none.Desync(0)
	if err := none.Close(); err != nil {
		t.Error(err)
	}
}

func TestARefusedSnapshotIsNotAskedForAgainAtOnce(t *testing.T) {
	p := newPlayer(t, RecorderOptions{})
	p.Confirm(0)
	p.Snapshot()
	if p.Confirm(0) {
		t.Error("it was")
	}
}

func TestRecorderOptionsAreChecked(t *testing.T) {
	for want, o := range map[string]RecorderOptions{
		"want Players": {Dir: "d"},
		"needs a Dir":  {Players: 1, InputSize: 1},
		"the Build":    {Players: 1, InputSize: 1, Dir: "d", Build: strings.Repeat("x", 257)},
		"the Rate":     {Players: 1, InputSize: 1, Dir: "d", Rate: -60},
		"the Seconds":  {Players: 1, InputSize: 1, Dir: "d", Seconds: 31},
		"negative":     {Players: 1, InputSize: 1, Dir: "d", MaxClips: -1},
	} {
		if _, err := NewRecorder(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestRecordingAllocatesNothing(t *testing.T) {
	p := newPlayer(t, RecorderOptions{})
	state, frame := make([]byte, 1000), 0
	tenSeconds := func() {
		for range 600 {
			p.BeginTick()
			inputs := [2]byte{byte(frame)}
			p.Pass(frame, inputs[:])
			p.Checksum(1)
			if p.Confirm(frame) {
				p.Snapshot(state, state[:10])
			}
			p.EndTick()
			frame++
		}
	}
	if n := testing.AllocsPerRun(3, tenSeconds); n > 0 {
		t.Errorf("%v allocations", n)
	}
}
