package replay

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// seedRapid fixes the seed, unless the command line gives one.
func seedRapid(t *testing.T) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWriterRoundTrip(t *testing.T) {
	seedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		o := WriterOptions{
			Players:    rapid.IntRange(1, maxPlayers).Draw(t, "players"),
			InputSize:  rapid.IntRange(1, 9).Draw(t, "size"),
			FirstFrame: rapid.IntRange(-1e9, 1e9).Draw(t, "first"),
			Confirmed:  rapid.Bool().Draw(t, "confirmed"),
			Checksum:   rapid.Bool().Draw(t, "checksum"),
		}
		var file bytes.Buffer
		w := NewWriter(&file, o)
		passes := make([]Pass, rapid.IntRange(1, 30).Draw(t, "passes"))
		next, stride := 0, o.Players*o.InputSize
		for i := range passes {
			p := &passes[i]
			p.Frame = next - rapid.IntRange(0, next).Draw(t, "depth")
			p.Inputs = rapid.SliceOfN(rapid.Byte(), stride, stride).Draw(t, "inputs")
			if o.Confirmed && rapid.Bool().Draw(t, "has confirmed") {
				p.Confirmed, p.HasConfirmed = rapid.IntRange(-1, next).Draw(t, "confirmed"), true
			}
			if o.Checksum && rapid.Bool().Draw(t, "has checksum") {
				p.Checksum, p.HasChecksum = rapid.Uint64().Draw(t, "checksum"), true
			}
			if err := w.Write(*p); err != nil {
				t.Fatal(err)
			}
			next = p.Frame + 1
		}
		if err := w.Flush(); err != nil {
			t.Fatal(err)
		}
		r, err := parse("out.csv", file.Bytes())
		if err != nil || r.FirstFrame != o.FirstFrame || r.Players != o.Players || len(r.Notices) > 0 || !reflect.DeepEqual(r.Passes, passes) {
			t.Fatalf("%s\nread as %+v, %v", &file, r, err)
		}
	})
}

func TestWriterAllocatesNothing(t *testing.T) {
	w := NewWriter(io.Discard, WriterOptions{Players: 4, InputSize: 8, FirstFrame: -2e9, Confirmed: true, Checksum: true})
	p := Pass{Inputs: make([]byte, 32), HasConfirmed: true, HasChecksum: true}
	allocs := testing.AllocsPerRun(5000, func() {
		if err := w.Write(p); err != nil {
			t.Fatal(err)
		}
		p.Frame++
	})
	if allocs != 0 {
		t.Errorf("%v allocations a row", allocs)
	}
}

func TestWriterErrors(t *testing.T) {
	closed, out := io.Pipe()
	_ = closed.Close()
	w := NewWriter(out, WriterOptions{Players: 1, InputSize: 1})
	if err := w.Write(Pass{Frame: 4, Inputs: []byte{0}}); err != nil {
		t.Fatal(err)
	}
	for want, err := range map[string]error{
		"has 2 bytes of inputs":   w.Write(Pass{Frame: 5, Inputs: []byte{0, 0}}),
		"frame 6 follows frame 4": w.Write(Pass{Frame: 6, Inputs: []byte{0}}),
		"before the first frame":  w.Write(Pass{Frame: 3, Inputs: []byte{0}}),
		"want Players from 1":     NewWriter(out, WriterOptions{}).Write(Pass{}),
		"InputSize from 1":        NewWriter(out, WriterOptions{Players: 1}).Flush(),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := w.Flush(); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("Flush to a closed pipe: got %v", err)
	}
}
