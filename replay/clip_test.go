package replay

import (
	"bytes"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/textfile/clipfile"
)

const sampleClip = "../testdata/formats/1/inputs/slow.rbclip"

func readSample(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile(sampleClip)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// withCRC makes the last four bytes right for the rest.
func withCRC(data []byte) []byte {
	body := slices.Clone(data[:max(0, len(data)-4)])
	return little.AppendUint32(body, crc32.ChecksumIEEE(body))
}

func TestTheSampleOfClipFormat1(t *testing.T) {
	r, err := Open(sampleClip)
	if err != nil {
		t.Fatal(err)
	}
	c := r.Clip
	last := c.Ticks[len(c.Ticks)-1]
	if r.Format != "clip" || r.Version != "1" || r.Players != 2 || r.InputSize != 1 || r.FirstFrame != 1000 || r.Frames() != 28 || len(r.Passes) != 81 ||
		c.Build != "sample 1.0" || c.Reason != Slow || c.Frame != 27 || c.Threshold != 10*time.Millisecond || len(c.Snapshots) != 3 ||
		string(c.Snapshots[2].Parts[0]) != "world 1020" || last != (Tick{From: 78, To: 81, Time: 20300 * time.Microsecond}) || r.Passes[80].Checksum != 3*1027 {
		t.Errorf("got %+v, with %+v", r.Stats(), c)
	}
}

func TestADamagedClipIsNeverRead(t *testing.T) {
	sample := readSample(t)
	for at := len(clipfile.Name); at < len(sample); at++ {
		flipped := slices.Clone(sample)
		flipped[at] ^= 1 << (at % 8)
		for _, data := range [][]byte{sample[:at], flipped} {
			if _, err := parse("a.rbclip", data); err == nil || !strings.HasPrefix(err.Error(), "a.rbclip: the clip") {
				t.Fatalf("at byte %d: got %v", at, err)
			}
		}
	}
}

func TestWhatIsWrongWithAClipIsNamed(t *testing.T) {
	sample := readSample(t)
	const stride = atInputs + 2
	set := func(at int, value uint32) []byte {
		data := slices.Clone(sample)
		little.PutUint32(data[at:], value)
		return withCRC(data)
	}
	for want, data := range map[string][]byte{
		"cut short":                          sample[:len(sample)/2],
		"CRC does not match":                 bytes.Replace(sample, []byte("world"), []byte("w0rld"), 1),
		"line ends were converted":           bytes.ReplaceAll(sample, []byte("\r\n"), []byte("\n")),
		"in binary mode":                     bytes.ReplaceAll(sample, []byte("\n"), []byte("\r\n")),
		"other data follows":                 slices.Concat(sample, sample),
		"format 2 and this rbbench reads up": set(8, 2),
		"number of players is 4000000000":    set(16, 4_000_000_000),
		"frame 2000 follows frame 1026":      set(len(sample)-4-stride, 2000),
	} {
		if _, err := parse("a.rbclip", data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestATitleMakesNoClip(t *testing.T) {
	if r := mustParse(t, "rbclip\r\nframe,p1\r\n0,0x00\r\n"); r.Format != "csv" {
		t.Errorf("got %s", r.Format)
	}
}

func FuzzClip(f *testing.F) {
	f.Add(readSample(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		data = withCRC(data)
		checkSound(t, data)
		r, err := parse("a.rbclip", data)
		if err != nil || r.Clip == nil {
			return
		}
		c, next := r.Clip, 0
		for _, tick := range c.Ticks {
			if tick.From != next || tick.To <= next || tick.Time < 0 {
				t.Fatalf("after pass %d comes the tick %+v", next, tick)
			}
			next = tick.To
		}
		if next != len(r.Passes) || len(c.PassTimes) != next || c.Snapshots[0].Frame != 0 || c.Reason == Slow && c.Frame != r.Passes[next-1].Frame {
			t.Fatalf("%d passes with %+v", len(r.Passes), c)
		}
		for i, s := range c.Snapshots {
			if s.Frame > r.Frames() || len(s.Parts) != len(c.Snapshots[0].Parts) || i > 0 && s.Frame <= c.Snapshots[i-1].Frame {
				t.Fatalf("%d frames with %+v", r.Frames(), c.Snapshots)
			}
		}
	})
}
