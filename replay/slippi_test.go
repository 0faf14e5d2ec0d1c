package replay

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func TestRealSlippiFiles(t *testing.T) {
	dir := os.Getenv("RBBENCH_RECORDINGS")
	if dir == "" {
		t.Skip("set RBBENCH_RECORDINGS to a folder of .slp files and their expected.json")
	}
	data, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected map[string]Stats
	if err := json.Unmarshal(data, &expected); err != nil {
		t.Fatal(err)
	}
	paths, err := filepath.Glob(filepath.Join(dir, "*.slp"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no .slp files in %s: %v", dir, err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			r, err := Open(path)
			if err != nil {
				t.Fatal(err)
			}
			got, want := r.Stats(), expected[filepath.Base(path)]
			want.Format, want.InputSize, want.FirstFrame, want.Notices = "slippi", 8, -123, got.Notices
			if !reflect.DeepEqual(got, want) {
				t.Errorf("\n got %+v\nwant %+v", got, want)
			}
		})
	}
}

// slp builds a match between ports 2 and 4. Its offsets are written out again
// so that a slip in the reader's constants shows. Each pass has a follower's
// input and an event that the reader does not know.
func slp(modern bool, frames ...int32) []byte {
	lengths := [][2]int{{0x36, 0x140}, {0x37, 0x3a}, {0x39, 1}, {0x77, 3}}
	if modern {
		lengths = append(lengths, [2]int{0x3a, 8}, [2]int{0x3c, 8})
	}
	raw := []byte{0x35, byte(3*len(lengths) + 1)}
	for _, l := range lengths {
		raw = append(raw, byte(l[0]), byte(l[1]>>8), byte(l[1]))
	}
	add := func(code int, frame int32) []byte {
		for _, l := range lengths {
			if l[0] == code {
				e := make([]byte, max(1+l[1], 5))
				e[0] = byte(code)
				binary.BigEndian.PutUint32(e[1:], uint32(frame))
				raw = append(raw, e[:1+l[1]]...)
				return raw[len(raw)-1-l[1]:]
			}
		}
		return make([]byte, 9) // this version lacks the event
	}
	start := add(0x36, 0x03_09_01_00)
	start[0x66], start[0x66+2*0x24] = 3, 3
	copy(start[0x120:], "SECRET#123")
	for pass, frame := range frames {
		add(0x3a, frame)
		for _, who := range [][2]byte{{1, 0}, {1, 1}, {3, 0}} {
			e := add(0x37, frame)
			e[5], e[6] = who[0], who[1]
			for i, v := range []float32{1, -1, -7, float32(math.NaN()), 0.5} {
				binary.BigEndian.PutUint32(e[0x19+4*i:], math.Float32bits(v))
			}
			e[0x31], e[0x32] = who[0]+0x10*who[1], byte(pass)
		}
		add(0x77, 0)
		binary.BigEndian.PutUint32(add(0x3c, frame)[5:], uint32(frame-2))
	}
	add(0x39, 0)
	file := binary.BigEndian.AppendUint32([]byte("{U\x03raw[$U#l"), uint32(len(raw)))
	return append(append(file, raw...), "U\x08metadata{U\x04nameSU\x06SECRET}}"...)
}

var slpFrames = []int32{-123, -122, -121, -122, -121, -120}

func TestSlippi(t *testing.T) {
	for _, modern := range []bool{true, false} {
		want := &Recording{Format: "slippi", Version: "3.9.1", Players: 2, Ports: []int{2, 4}, InputSize: 8, FirstFrame: -123}
		for i, frame := range []int{0, 1, 2, 1, 2, 3} {
			p := Pass{Frame: frame, Inputs: []byte{byte(i), 1, 127, 0x81, 0x81, 0, 128, 0, byte(i), 3, 127, 0x81, 0x81, 0, 128, 0}}
			if modern {
				p.Confirmed, p.HasConfirmed = max(frame-2, -1), true
			}
			want.Passes = append(want.Passes, p)
		}
		data := slp(modern, slpFrames...)
		if got := mustParse(t, string(data)); !reflect.DeepEqual(got, want) {
			t.Errorf("modern %v:\n got %+v\nwant %+v", modern, got, want)
		}
		clear(data[11:15])
		want.Notices = []string{"the file was not finished: using the 4 frames that are whole"}
		if got := mustParse(t, string(data)); !reflect.DeepEqual(got, want) {
			t.Errorf("modern %v, no length:\n got %+v\nwant %+v", modern, got, want)
		}
	}
}

func TestSlippiCutAtEveryOffset(t *testing.T) {
	for _, modern := range []bool{true, false} {
		data := slp(modern, slpFrames...)
		end := bytes.Index(data, []byte("U\x08metadata"))
		whole, passes := mustParse(t, string(data)), 0
		for n := range len(data) + 1 {
			r, err := parse("in", data[:n:n])
			if err != nil {
				if passes > 0 {
					t.Fatalf("cut at %d, after %d whole passes: %v", n, passes, err)
				}
				continue
			}
			if len(r.Passes) < passes || (len(r.Notices) > 0) != (n < end) {
				t.Fatalf("cut at %d: %d passes after %d, notices %q", n, len(r.Passes), passes, r.Notices)
			}
			passes = len(r.Passes)
			checkPrefix(t, n, r, whole)
		}
	}
}

func TestDamagedSlippi(t *testing.T) {
	with := func(at int, b byte) []byte {
		data := slp(true, slpFrames...)
		data[at] = b
		return data
	}
	for want, data := range map[string][]byte{
		"frame 5000000 follows frame -123": slp(true, -123, 5_000_000),
		"before the first frame":           slp(false, -123, -124),
		"ends before its first whole":      slp(true),
		"no table of event sizes":          with(15, 0x36),
		"too few for its fields":           with(22, 0x10),
		"port 2, which is empty":           with(35+0x66+0x24, 3),
	} {
		if _, err := parse("m.slp", data); err == nil || !strings.HasPrefix(err.Error(), "m.slp: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	third := bytes.Index(slp(true, slpFrames...), []byte{0x3a, 0xff, 0xff, 0xff, 0x87})
	r := mustParse(t, string(with(third, 0)))
	if len(r.Passes) != 2 || len(r.Notices) != 1 || !strings.Contains(r.Notices[0], "damaged at byte") {
		t.Errorf("an unknown code: got %d passes and notices %q", len(r.Passes), r.Notices)
	}
}

func FuzzSlippi(f *testing.F) {
	f.Add(slp(true, slpFrames...)[11:])
	f.Add(slp(false, slpFrames...)[11:])
	f.Fuzz(func(t *testing.T, data []byte) { checkSound(t, append([]byte(slippiMagic), data...)) })
}
