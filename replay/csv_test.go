package replay

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const plainCSV = "frame,p1,p2\n999,0x0000,0x00ab\n1000,0x0100,0x00ab\n1000,0x0100,0x0200\n"

var plainRecording = Recording{
	Format: "csv", Players: 2, Ports: []int{1, 2}, InputSize: 2, FirstFrame: 999,
	Passes: []Pass{
		{Frame: 0, Inputs: []byte{0, 0, 0, 0xab}},
		{Frame: 1, Inputs: []byte{1, 0, 0, 0xab}},
		{Frame: 1, Inputs: []byte{1, 0, 2, 0}},
	},
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plainCSV) }
	for name, c := range map[string]struct{ text, notice string }{
		"plain":         {text: plainCSV},
		"Excel":         {text: "\ufeffsep=;\r\n" + swap(",", ";", "\n", ";;\r\n") + ";;;\r\n"},
		"UTF-16":        {text: "\xff\xfe" + strings.Join(strings.Split(swap(",", "\t"), ""), "\x00") + "\x00"},
		"stray bytes":   {text: "Partie \xe0 deux\n" + plainCSV + "# caf\xe9\n"},
		"Latin-1 notes": {swap("p2\n", "p2,dur\xe9e\n", "\n", ",\xe9\n"), "is ignored"},
		"spaces":        {text: swap(",", "   ")},
		"padded":        {text: swap(",", " , ", "\n", "\n\n")},
		"upper case":    {text: strings.ToUpper(plainCSV)},
		"title":         {text: "Match \"3\" of p1, frame by frame\n\n" + plainCSV + "# the end\n"},
		"quoted":        {text: `"` + strings.TrimSuffix(swap(",", `","`, "\n", "\"\n\""), `"`)},
		"long names":    {text: swap("p1", "Player 1", "p2", "player_2")},
		"from p0":       {text: swap("p1", "p0", "p2", "p1")},
		"numpy":         {text: "# " + plainCSV},
		"numbers":       {text: swap("999", "999.0", "1000", `"1,000"`)},
		"no line end":   {text: strings.TrimSpace(plainCSV)},
		"header again":  {text: swap("0x0000,0x00ab\n", "0x0000,0x00ab\nframe,p1,p2\n")},
		"reordered":     {text: ",p2,frame,p1\n0,0x00ab,999,0x0000\n1,0x00ab,1000,0x0100\n2,0x0200,1000,0x0100\n"},
		"no header":     {swap("frame,p1,p2\n", ""), "no header"},
		"no 0x":         {swap("0x", ""), "reading them as hex"},
		"extra column":  {swap("p2\n", "p2,cheksum\n", "\n", ",1\n"), `did you mean "checksum"?`},
		"cut":           {plainCSV + "1001,0x0100,0x02", "line 5 is cut short"},
		"cut in quote":  {plainCSV + `1001,"0x01`, "line 5 is cut short"},
	} {
		t.Run(name, func(t *testing.T) {
			got := mustParse(t, c.text)
			if notices := strings.Join(got.Notices, "\n"); !strings.Contains(notices, c.notice) || c.notice == "" && notices != "" {
				t.Errorf("notices are %q, want %q", notices, c.notice)
			}
			got.Notices = nil
			if !reflect.DeepEqual(*got, plainRecording) {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestChecksumBaseHoldsForTheWholeColumn(t *testing.T) {
	for second, want := range map[string][2]uint64{
		"0x1f": {10, 31}, "31": {10, 31}, "1f": {16, 31}, "-1": {10, 1<<64 - 1},
	} {
		p := mustParse(t, "frame,p1,checksum\n0,0x00,10\n1,0x00,"+second+"\n").Passes
		if got := [2]uint64{p[0].Checksum, p[1].Checksum}; got != want {
			t.Errorf("10 then %s: got %v, want %v", second, got, want)
		}
	}
}

const notUTF8 = "the line has a character that is not UTF-8: save the file as UTF-8"

var badFiles = map[string]string{
	"":                                            "in.csv: is empty",
	"hello\n":                                     "in.csv: is not a recording",
	"\x89PNG\r\n\x1a\n\x00\x00":                   "in.csv: is binary data",
	"PK\x03\x04":                                  "save the sheet as CSV",
	"f\x00r\x00a\x00m\x00e\x00":                   "save text as UTF-8",
	"frame,p1\n0,0x00\xa0\n":                      "in.csv:2: " + notUTF8,
	"frame,p1\n1\xa0000,0x00\n":                   "in.csv:2: " + notUTF8,
	"frame,p1,p2\xe9\n0,0x00,0x00\n":              "in.csv:1: " + notUTF8,
	"frame;p1\n#\xdcBERLAUF!;0x00\n1;0x00\n":      "is a spreadsheet's error",
	"frame,p1\n":                                  "in.csv: has a header but no rows",
	"frames,p1\n0,0x00\n":                         `in.csv:1: no column is named "frame": rename "frames"`,
	"frame,pad\n0,0x00\n":                         "in.csv:1: no column holds inputs",
	"frame,p1,P1\n":                               `in.csv:1: two columns are named "P1"`,
	"t\n\nframe,p1,p2\n\n0,0x00,0x0g\n":           `in.csv:5: p2 is "0x0g": want hex bytes such as 0x01ff`,
	"frame,p1\n0,0x00\n1,0x0g":                    `in.csv:3: p1 is "0x0g"`,
	"frame,p1\n0,0x0\n":                           `in.csv:2: p1 is "0x0": want two hex digits`,
	"frame,p1\n0,0x00\n1,0x0100\n":                `in.csv:3: p1 is "0x0100": want 2 hex digits`,
	"frame,p1,p2\n0,0x00\n":                       "in.csv:2: p2 is missing",
	"frame,p1\n0,0x00,0x00\n":                     "in.csv:2: the row has 3 cells, not 2",
	"frame,p1\n#N/A,0x00\n1,0x00\n":               `in.csv:2: "#N/A" is a spreadsheet's error`,
	"frame;p1\n0;0x00\n#DIV/0!;0x00\n":            `in.csv:3: "#DIV/0!" is a spreadsheet's error`,
	"frame,p1\n1.23E+03,0x00\n":                   "in plain digits",
	"frame,p1\n0.5,0x00\n":                        `in.csv:2: frame is "0.5"`,
	"frame,p1\n0,0x00\n2000000000,0x00\n":         "in.csv:3: frame 2000000000 follows frame 0",
	"frame,p1\n5,0x00\n4,0x00\n":                  "in.csv:3: frame 4 is before the first frame, 5",
	"frame,p1\n9223372036854775807,0x00\n":        "in.csv:2: frame 9223372036854775807 is out of range",
	"frame,p1\n0,0x00\n1,\"0x00\n2,0x00":          "in.csv:3: a quote",
	"frame,p1,confirmed\n0,0x00,true\n":           `in.csv:2: confirmed is "true"`,
	"frame,p1,checksum\n0,0x00,1.2E+15\n":         `in.csv:2: checksum is "1.2E+15"`,
	plainCSV + plainCSV:                           "in.csv:6: a second recording starts here",
	"frame,p1\n0,0x" + strings.Repeat("00", 1025): "in.csv:2: p1 has 1025 bytes",
	"frame,p1\n" + strings.Repeat(",", 300_000):   "in.csv:2: the line is longer than 256 KiB",
}

func TestBadFiles(t *testing.T) {
	for text, want := range badFiles {
		if _, err := parse("in.csv", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q:\n got %v\nwant %s", text, err, want)
		}
	}
}

func TestOversizeFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.csv")
	if err := os.WriteFile(path, []byte(plainCSV), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, maxFileSize+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "limit of 512 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestCSVCutAtEveryOffset(t *testing.T) {
	const first = "frame,p1,p2,confirmed,checksum\n98,0x0000,0x0001,97,0x01020304\n"
	data := []byte(first + "99,0x0100,0x0002,98,0x11121314\n99,0x0100,0x0203,99,0x21222324\n100,0x0100,0x0204,100,0x31323334\n")
	// Within the first row nothing shows how long a cell should be.
	whole := mustParse(t, string(data))
	for n := len(first); n <= len(data); n++ {
		r := mustParse(t, string(data[:n]))
		rows := bytes.Count(data[:n], []byte("\n")) - 1
		if data[n-1] != '\n' && len(r.Notices) == 0 {
			rows++
		}
		if len(r.Passes) != rows {
			t.Fatalf("cut at %d: %d passes, notices %q", n, len(r.Passes), r.Notices)
		}
		checkPrefix(t, n, r, whole)
	}
	for n := range len(first) {
		checkSound(t, data[:n])
	}
}

func longCSV(t testing.TB, frames int) []byte {
	var file bytes.Buffer
	w := NewWriter(&file, WriterOptions{Players: 2, InputSize: 8})
	inputs := make([]byte, 16)
	for frame := range frames {
		inputs[8] = byte(frame / 10)
		if err := w.Write(Pass{Frame: frame, Inputs: inputs}); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestMillionFrames(t *testing.T) {
	if testing.Short() {
		t.Skip("reads 45 MB")
	}
	r, err := parse("long.csv", longCSV(t, 1_000_000))
	if err != nil {
		t.Fatal(err)
	}
	if s := r.Stats(); s.Frames != 1_000_000 || s.ButtonChanges[1] != 0 || s.ButtonChanges[2] != 99_999 {
		t.Errorf("stats: %+v", s)
	}
}

func BenchmarkReadMillionFrames(b *testing.B) {
	data := longCSV(b, 1_000_000)
	b.SetBytes(int64(len(data)))
	b.ReportAllocs()
	for b.Loop() {
		if _, err := parse("long.csv", data); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzCSV(f *testing.F) {
	f.Add([]byte(plainCSV))
	f.Add([]byte("frame;p1;confirmed;checksum\n0;0x00;-1;1f\n0;0x01;0;2"))
	for text := range badFiles {
		f.Add([]byte(text[:min(len(text), 200)]))
	}
	f.Fuzz(checkSound)
}
