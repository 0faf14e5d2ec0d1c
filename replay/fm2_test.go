package replay

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
)

const (
	fm2Top  = "version 3\nemuVersion 22020\n"
	onePad  = fm2Top + "port0 1\nport1 0\n"
	twoPads = fm2Top + "port0 1\nport1 1\n"
)

func TestFM2(t *testing.T) {
	type frames = [][]game.Buttons
	justA := frames{{game.A}}
	utf16 := "\xff\xfe" + strings.Join(strings.Split(onePad+"|0|.......A|||\n", ""), "\x00") + "\x00"
	for _, c := range []struct {
		name, file string
		want       frames
		notice     string
	}{
		{"every button", twoPads + "|0|R.......|.L......||\n|0|..D.....|...U....||\n|0|....T...|.....S..||\n|0|......B.|       x||\n",
			frames{{game.Right, game.Left}, {game.Down, game.Up}, {game.Start, game.Z}, {game.B, game.A}}, ""},
		{"binary", twoPads + "binary 1\n|\x00\x81\x0a\x00\x0d\x7c",
			frames{{game.Right | game.A, game.Start | game.B}, {game.Start | game.Z | game.A, game.Left | game.Down | game.Up | game.Start | game.Z}}, ""},
		{"four score", fm2Top + "fourscore 1\n|0|.......A|........|........|R.......||\n", frames{{game.A, 0, 0, game.Right}}, ""},
		{"binary four score", fm2Top + "fourscore 1\nbinary 1\n|\x00\x01\x00\x00\x80", frames{{game.A, 0, 0, game.Right}}, ""},
		{"second port alone", fm2Top + "port0 0\nport1 1\n|0||.......A||\n", frames{{0, game.A}}, ""},
		{"zapper", fm2Top + "port0 1\nport1 2\n|0|.......A|120 080 1 0 0||\n", justA, "port1 has a Zapper"},
		{"binary zapper", fm2Top + "port0 2\nport1 1\nbinary 1\n|\x00zzzzzzzzzzzz\x01", frames{{0, game.A}}, "port0 has a Zapper"},
		{"edited", "\ufeff" + strings.ReplaceAll(onePad+"comment a|b\n\n |0|.......A||| \n\ncomment end\n", "\n", "\r\n"), justA, ""},
		{"stray bytes", onePad + "romFilename Pok\xe9\ncomment\xa0x\n|0|\u00a0......A|||\n# caf\xe9\n", justA, ""},
		{"UTF-16", utf16, justA, ""},
		{"editor's data", onePad + "length 1\n|0|.......A|||\n\x03\x00\x00\x00", justA, ""},
		{"binary editor's data", onePad + "binary 1\nlength 1\n|\x00\x01\x03\x00\x00", justA, ""},
		{"longer than its length", onePad + "length 1\n|0|.......A|||\n|0|........|||\n", justA, "from line 7 on"},
		{"shorter than its length", onePad + "length 9\n|0|.......A|||\n", justA, "promises 9"},
		{"cut", onePad + "|0|.......A|||\n|0|...", justA, "line 6 is cut short"},
		{"binary cut", onePad + "binary 1\n|\x00\x01\x00", justA, "cut short"},
		{"reset", onePad + "|2|........|||\n|1|........|||\n", frames{{0}, {0}}, "has 1, the first on frame 1"},
		{"savestate", onePad + "savestate base64:AAAA\n|0|.......A|||\n", justA, "savestate, which is not loaded"},
		{"PAL", onePad + "palFlag 1\n|0|.......A|||\n", justA, "--rate 50"},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, err := parse("m.fm2", []byte(c.file))
			if err != nil {
				t.Fatal(err)
			}
			got := make(frames, r.Frames())
			for frame, inputs := range r.Inputs() {
				for player := range r.Players {
					got[frame] = append(got[frame], game.Buttons(binary.LittleEndian.Uint16(inputs[player*game.PadSize:])))
				}
			}
			if !reflect.DeepEqual(got, c.want) {
				t.Errorf("got %x, want %x", got, c.want)
			}
			if notices := strings.Join(r.Notices, "\n"); !strings.Contains(notices, c.notice) || c.notice == "" && notices != "" {
				t.Errorf("notices %q, want %q", notices, c.notice)
			}
		})
	}
}

func TestBadFM2(t *testing.T) {
	for file, want := range map[string]string{
		"version 4\nport0 1\n":                          `m.fm2:1: the version is "4"`,
		fm2Top + "port0 pad\n":                          `m.fm2:3: port0 is "pad"`,
		fm2Top + "port0 2\n":                            "no gamepad",
		onePad:                                          "no frames",
		onePad + "|0|....A|||\n":                        `m.fm2:5: pad 1 is "....A"`,
		onePad + "|x|........|||\n":                     `m.fm2:5: the commands are "x"`,
		onePad + "|0|........|\n":                       "m.fm2:5: the frame has too few fields",
		onePad + "|0|........|R||\n":                    `add "port1 1"`,
		onePad + "|0|........|||\n0\n":                  `m.fm2:6: "0" is not a frame`,
		onePad + "|\x00\x01\x01\x01":                    `"binary 1"`,
		onePad + "|0|\xa0......A|||\n":                  "m.fm2:5: " + notUTF8,
		onePad + "\xa0|0|.......A|||\n|0|........|||\n": "m.fm2:5: " + notUTF8,
		onePad + "palFlag\xa01\n":                       "m.fm2:5: " + notUTF8,
		onePad + "palFlag 1\xa0\n":                      "m.fm2:5: " + notUTF8,
		"FCM\x1a\x02\x00":                               "convert it to .fm2",
	} {
		if _, err := parse("m.fm2", []byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestRealFM2(t *testing.T) {
	dir := os.Getenv("RBBENCH_RECORDINGS")
	if dir == "" {
		t.Skip("set RBBENCH_RECORDINGS to a folder that holds smb.fm2")
	}
	r, err := Open(filepath.Join(dir, "smb.fm2"))
	if err != nil {
		t.Fatal(err)
	}
	if s := r.Stats(); s.Frames != 18175 || s.Players != 1 || s.Rollbacks != 0 || s.ButtonChanges[1] != 444 || len(s.Notices) > 0 {
		t.Errorf("got %+v", s)
	}
}
