package job

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

func startJob(s settings.Run) (Job, error) {
	s.Workload = game.Workload{Name: "game", Players: 1, InputSize: 1}
	s.Source, s.Rate, s.Saving.Strategy = source.Catalog{s.Workload}.Named("game"), 60, plan.SaveAll
	return New(Env{Observer: Quiet}, s, nil)
}

func writeFile(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// framesFile is a recording in which each frame's input is its number.
func framesFile(t *testing.T, first, count int) string {
	t.Helper()
	text := "frame,p1\n"
	for frame := first; frame < first+count; frame++ {
		text += fmt.Sprintf("%d,0x%02x\n", frame, byte(frame))
	}
	return writeFile(t, "match.csv", text)
}

func gzipped(t *testing.T, path string) string {
	t.Helper()
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	data, errRead := os.ReadFile(path)
	_, errWrite := w.Write(data)
	if err := errors.Join(errRead, errWrite, w.Close()); err != nil {
		t.Fatal(err)
	}
	return writeFile(t, "packed.gz", packed.String())
}

// clipFile is of frames 100 to 109, with a state that holds the number of its frame.
func clipFile(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	rec, err := replay.NewRecorder(replay.RecorderOptions{Players: 1, InputSize: 1, Dir: dir, Now: func() time.Duration { return 0 }})
	if err != nil {
		t.Fatal(err)
	}
	for frame := 100; frame < 110; frame++ {
		rec.BeginTick()
		rec.Pass(frame, []byte{byte(frame)})
		if rec.Confirm(frame) {
			rec.Snapshot([]byte{byte(frame)})
		}
		rec.EndTick()
	}
	rec.Desync(109)
	err = rec.Close()
	clips, _ := filepath.Glob(filepath.Join(dir, "*.rbclip"))
	if err != nil || len(clips) != 1 {
		t.Fatalf("%q, %v", clips, err)
	}
	return clips[0]
}

func TestWhereAMatchStarts(t *testing.T) {
	state, clip := writeFile(t, "saved", "bytes"), clipFile(t)
	for name, c := range map[string]struct {
		run                   settings.Run
		origin, ticks, input0 int
		state                 string
	}{
		"no state":              {settings.Run{Inputs: framesFile(t, 140, 60), LeadIn: 10}, 10, 50, 150, ""},
		"a state":               {settings.Run{Inputs: framesFile(t, 140, 60), State: state}, 140, 60, 140, "bytes"},
		"a state and a lead-in": {settings.Run{Inputs: framesFile(t, -20, 60), State: state, LeadIn: 5, Ticks: 9}, -15, 9, -15, "bytes"},
		"a clip":                {settings.Run{Inputs: clip}, 100, 10, 100, "d"},
		"a clip, other bytes":   {settings.Run{Inputs: clip, State: state}, 100, 10, 100, "bytes"},
		"a gzipped clip":        {settings.Run{Inputs: clip, State: gzipped(t, clip)}, 100, 10, 100, "d"},
		"a clip in a long log":  {settings.Run{Inputs: framesFile(t, 0, 130), State: clip, LeadIn: 2}, 102, 28, 102, "d"},
	} {
		j, err := startJob(c.run)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		m, loaded := j.Match, ""
		if m.Start.State != nil {
			loaded = string(m.Start.State.Bytes)
		}
		if j.Stored().FrameOf(0) != c.origin || m.Ticks != c.ticks || m.Inputs.Frame(0)[0] != byte(c.input0) || loaded != c.state {
			t.Errorf("%s: %d ticks from frame %d, input %v, state %q", name, m.Ticks, j.Stored().FrameOf(0), m.Inputs.Frame(0), loaded)
		}
		dir := t.TempDir()
		if err := j.StoreStart(dir); err != nil {
			t.Fatal(err)
		}
		if kept, err := StoredStart(dir, j.Stored()); err != nil || kept.Origin() != c.origin || !reflect.DeepEqual(kept.LeadInInputs(), m.Start.LeadInInputs()) {
			t.Errorf("%s: the folder has %+v (%v)", name, kept, err)
		}
	}
}

func TestALeadInLeavesEachFrameItsInputs(t *testing.T) {
	whole, _ := startJob(settings.Run{Seed: 3, Ticks: 200})
	led, _ := startJob(settings.Run{Seed: 3, Ticks: 120, LeadIn: 80})
	for pass := range AfterLeadIn(led.Match.Start, TruePasses(led.Match.Inputs, 120)) {
		if want := whole.Match.Inputs.Frame(pass.Frame); !bytes.Equal(pass.Inputs, want) {
			t.Fatalf("frame %d has %x, want %x", pass.Frame, pass.Inputs, want)
		}
	}
}

func TestOnlyARecordingFromMidMatchGetsANotice(t *testing.T) {
	state := writeFile(t, "saved", "bytes")
	for first, want := range map[int]bool{0: false, 1: false, slippiFirstFrame: false, 2: true, 140: true, -50: true} {
		for _, s := range []settings.Run{{}, {State: state}} {
			s.Inputs = framesFile(t, first, 5)
			j, err := startJob(s)
			if got := strings.Contains(strings.Join(j.Notes.Notices, ""), "--state"); err != nil || got != (want && s.State == "") {
				t.Errorf("from frame %d, with state %q: %q (%v)", first, s.State, j.Notes.Notices, err)
			}
		}
	}
}

func TestAStartThatCannotBePlayedIsRefused(t *testing.T) {
	for want, s := range map[string]settings.Run{
		"has 60 frames, so --lead-in 60 leaves none": {Inputs: framesFile(t, 0, 60), LeadIn: 60},
		"has the state before frame 100, and":        {Inputs: framesFile(t, 0, 60), State: clipFile(t)},
		"cut short":                                  {State: writeFile(t, "half.rbclip", "rbclip\r\n\x01\x00\x00\x00")},
		"check the path":                             {State: "missing"},
	} {
		if _, err := startJob(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := startJob(settings.Run{State: writeFile(t, "empty", "")}); !process.IsBadState(err) {
		t.Errorf("an empty state gives %v", err)
	}
}

func TestARollbackEndsAtTheLeadIn(t *testing.T) {
	r := &replay.Recording{Clip: &replay.Clip{Frame: 3, Ticks: []replay.Tick{{From: 0, To: 2}, {From: 2, To: 3}, {From: 3, To: 6, Time: 9}}}}
	for i, frame := range []int{0, 1, 2, 1, 2, 3} {
		r.Passes, r.Clip.PassTimes = append(r.Passes, replay.Pass{Frame: frame, Confirmed: frame - 2}), append(r.Clip.PassTimes, time.Duration(i))
	}
	rest := recordingFrom(r, 2)
	passes := []replay.Pass{{Frame: 0, Confirmed: -1}, {Frame: 0, Confirmed: -1}, {Frame: 1, Confirmed: -1}}
	ticks := []replay.Tick{{From: 0, To: 1}, {From: 1, To: 3, Time: 9, Cut: true}}
	if c := rest.Clip; !reflect.DeepEqual(rest.Passes, passes) || !slices.Equal(c.Ticks, ticks) || !slices.Equal(c.PassTimes, []time.Duration{2, 4, 5}) || c.Frame != 1 {
		t.Errorf("got %+v and %+v", rest.Passes, c)
	}
}

func TestAStoredMatchNamesAFramesInputs(t *testing.T) {
	in := plan.NewInputs(3, 1, 2).StartingWith([]byte{0, 0, 1, 7, 0, 9})
	m := Measured{Figures: &result.Result{Settings: result.Settings{Controls: []string{"fire:button@0.0", "aim:range@1"}}}}
	m.Process.From, m.Process.Plans = plan.Start{Frame: 140}, plan.Forced(in, 3, 2)
	want := []result.Input{{Frame: 141, Controls: []result.Setting{{Name: "fire"}, {Name: "aim", Value: "7"}}}}
	if got := m.InputsAt(141); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestASavedStateWithoutItsRecordingGetsANotice(t *testing.T) {
	state := writeFile(t, "saved", "bytes")
	for first, want := range map[int]bool{0: false, 140: true} {
		if err := os.Rename(framesFile(t, first, 5), state+SavedInputsSuffix); err != nil {
			t.Fatal(err)
		}
		j, err := startJob(settings.Run{State: state, Ticks: 5})
		if got := strings.Contains(strings.Join(j.Notes.Notices, ""), "from frame 140, give saved.csv with --inputs"); err != nil || got != want {
			t.Errorf("from frame %d: %q (%v)", first, j.Notes.Notices, err)
		}
	}
}
