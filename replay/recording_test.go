package replay

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
)

func mustParse(t testing.TB, data string) *Recording {
	t.Helper()
	r, err := parse("in.csv", []byte(data))
	if err != nil {
		t.Fatalf("%.80q: %v", data, err)
	}
	return r
}

// checkSound holds any data to Open's promises.
func checkSound(t *testing.T, data []byte) {
	r, err := parse("in", data)
	if err != nil {
		if !strings.HasPrefix(err.Error(), "in:") {
			t.Fatalf("the error names no place: %v", err)
		}
		return
	}
	previous := -1
	for _, p := range r.Passes {
		if p.Frame < 0 || p.Frame > previous+1 || len(p.Inputs) == 0 || len(p.Inputs) != r.Players*r.InputSize {
			t.Fatalf("after frame %d: %+v", previous, p)
		}
		previous = p.Frame
	}
	if s := r.Stats(); s.Frames < 1 || len(s.ButtonChanges) != r.Players {
		t.Fatalf("stats: %+v", s)
	}
}

// checkPrefix wants a file cut at n bytes to give the whole file's first passes.
func checkPrefix(t *testing.T, n int, cut, whole *Recording) {
	t.Helper()
	for i, got := range cut.Passes {
		want := whole.Passes[i]
		if got.Frame != want.Frame || !bytes.Equal(got.Inputs, want.Inputs) ||
			got.HasConfirmed && got.Confirmed != want.Confirmed || got.HasChecksum && got.Checksum != want.Checksum {
			t.Fatalf("cut at %d: pass %d is %+v, want %+v", n, i, got, want)
		}
	}
}

func TestStatsJSON(t *testing.T) {
	got, err := json.Marshal(mustParse(t, "frame,p1\n7,0x00\n8,0x01\n").Stats())
	const want = `{"format":"csv","version":"","players":1,"ports":[1],"input_size":1,"first_frame":7,"frames":2,` +
		`"rollbacks":0,"resimulated_frames":0,"depths":{},"button_changes":{"1":1},"notices":[]}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSampleRecording(t *testing.T) {
	r, err := Open("../testdata/recording.csv")
	if err != nil {
		t.Fatal(err)
	}
	s := r.Stats()
	if s.Frames != 120 || s.Players != 2 || s.InputSize != 8 || s.Rollbacks != 6 || s.ResimulatedFrames != 22 || len(s.Notices) > 0 {
		t.Errorf("stats: %+v", s)
	}
	inputs, mispredicted := r.Inputs(), 0
	for _, p := range r.Passes {
		if !bytes.Equal(p.Inputs, inputs[p.Frame]) {
			mispredicted++
		}
	}
	if mispredicted != 22 {
		t.Errorf("%d passes were mispredicted, want 22", mispredicted)
	}
}
