package replay

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const twoPlayers = "frame,p1,p2\n"

// span lists the frames from first to last.
func span(first, last int) []int {
	frames := make([]int, 0, last-first+1)
	for frame := first; frame <= last; frame++ {
		frames = append(frames, frame)
	}
	return frames
}

// rows prints frames with inputs that depend on the frame and the match.
func rows(match int, frames ...[]int) string {
	var text strings.Builder
	for _, frame := range slices.Concat(frames...) {
		fmt.Fprintf(&text, "%d,0x%04x,0x%04x\n", frame, uint16(frame*7+match), uint16(frame*3+match))
	}
	return text.String()
}

func wantRefusal(t *testing.T, text string, wants ...string) {
	t.Helper()
	_, err := parse("in.csv", []byte(text))
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q:\n got %v\nwant %s", text, err, want)
		}
	}
}

// wantNotice wants a notice with the text, or none at all if it is empty.
func wantNotice(t *testing.T, r *Recording, want string) {
	t.Helper()
	if got := strings.Join(r.Notices, "\n"); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("notices are %q, want %q", got, want)
	}
}

func TestWrappingCountersAreRefused(t *testing.T) {
	seedRapid(t)
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.SampledFrom([]int{16, 60, 64, 100, 256, 1000, 1024}).Draw(t, "size")
		lowest := rapid.SampledFrom([]int{0, 1, -size / 2}).Draw(t, "lowest")
		start := rapid.IntRange(0, size-1).Draw(t, "start")
		period, depth := rapid.IntRange(1, 40).Draw(t, "period"), rapid.IntRange(0, 7).Draw(t, "depth")
		var text strings.Builder
		for tick := range size - start + rapid.IntRange(1, 2*size).Draw(t, "frames after the wrap") {
			first := tick
			if tick%period == 0 {
				first = max(tick-depth, 0)
			}
			for _, frame := range span(first, tick) {
				fmt.Fprintf(&text, "%d,0x00,0x00\n", lowest+(start+frame)%size)
			}
		}
		if _, err := parse("in.csv", []byte(twoPlayers+text.String())); err == nil || !strings.Contains(err.Error(), wholeCounter) {
			t.Fatalf("got %v", err)
		}
	})
}

func TestAWrapNamesItsLineAndCounter(t *testing.T) {
	wantRefusal(t, twoPlayers+rows(0, span(0, 255), span(0, 9)), "in.csv:258: frame 0 follows frame 255", "8 bits")
	wantRefusal(t, twoPlayers+rows(0, span(65530, 65535), span(0, 9)), "in.csv:8:", "16 bits")
	wantRefusal(t, twoPlayers+rows(0, span(32760, 32767), span(-32768, -32760)), "in.csv:10:", "16 bits")
	wantRefusal(t, twoPlayers+rows(0, span(1<<31-2, 1<<31-1), []int{-1 << 31}), "in.csv:4:", "32 bits")
	wantNotice(t, mustParse(t, twoPlayers+rows(0, span(0, 7), span(0, 7), span(0, 7))), "3 bits")
}

func TestTwoMatchesInOneCSV(t *testing.T) {
	first := twoPlayers + rows(0, span(0, 39))
	for name, text := range map[string]string{
		"the same again":      first + rows(0, span(0, 39)),
		"shorter":             first + rows(0, span(0, 19)),
		"longer":              first + rows(1, span(0, 99)),
		"numbered from 1":     first + rows(1, span(1, 99)),
		"numbered from -123":  first + rows(1, span(-123, 99)),
		"three":               first + rows(0, span(0, 19), span(0, 99)),
		"long and alike":      twoPlayers + rows(0, span(0, 999), span(0, 1999)),
		"header again":        first + twoPlayers + rows(0, span(0, 99)),
		"with its mark":       first + "\ufeff" + first,
		"header, later start": first + twoPlayers + rows(0, span(10, 99)),
		"header, gap":         first + twoPlayers + rows(0, span(500, 599)),
		"another header":      first + "frame,p1\n0,0x00\n",
		"header only there":   rows(0, span(0, 39)) + first,
		"bare, header there":  strings.ReplaceAll(rows(0, span(0, 39)), "0x", "") + first,
		"after a crash":       first + "\x00\x00\x00" + first,
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, text, oneMatchAFile) })
	}
	wantNotice(t, mustParse(t, first+rows(1, span(20, 99))), "line 42 goes back from frame 39 to 20")
	wantNotice(t, mustParse(t, twoPlayers+rows(0, span(0, 9), span(0, 9))), oneMatchAFile)
}

func TestDeepRollbacksAreKept(t *testing.T) {
	var forced []int
	for tick := range 100 {
		forced = append(forced, span(max(tick-70, 0), tick)...)
	}
	var predicted, confirmed strings.Builder
	for _, frame := range span(0, 59) {
		fmt.Fprintf(&predicted, "%d,0x%04x,0x0000\n", frame, frame*7)
		fmt.Fprintf(&confirmed, "%d,0x00,-1\n", frame)
	}
	for name, c := range map[string]struct {
		text, notice string
		depth        int
	}{
		"in the middle":    {twoPlayers + rows(0, span(0, 399), span(144, 499)), "", 256},
		"very deep":        {twoPlayers + rows(0, span(0, 999), span(300, 1099)), "700 frames deep", 700},
		"forced":           {twoPlayers + rows(0, forced), "", 70},
		"to the start":     {twoPlayers + predicted.String() + rows(0, span(0, 99)), "60 frames deep", 60},
		"ends inside":      {twoPlayers + rows(0, span(0, 99), span(93, 95)), "", 7},
		"none confirmed":   {"frame,p1,confirmed\n" + confirmed.String() + "0,0x01,0\n", "60 frames deep", 60},
		"after the header": {twoPlayers + rows(0, span(0, 99)) + twoPlayers + rows(0, span(95, 105)), "", 5},
	} {
		t.Run(name, func(t *testing.T) {
			r := mustParse(t, c.text)
			if depths := r.Stats().Depths; depths[c.depth] == 0 {
				t.Errorf("depths are %v, want one of %d", depths, c.depth)
			}
			wantNotice(t, r, c.notice)
		})
	}
}

func TestBareDigitsStayHexAndNameTheDoubt(t *testing.T) {
	for cell, c := range map[string]struct {
		want   []byte
		notice string
	}{
		"0b0110": {[]byte{0x0b, 0x01, 0x10}, "start with 0b and look binary"},
		"0110":   {[]byte{0x01, 0x10}, "if they are binary or decimal"},
		"0129":   {[]byte{0x01, 0x29}, "if they are decimal"},
	} {
		r := mustParse(t, "frame,p1\n0,"+cell+"\n")
		wantNotice(t, r, c.notice)
		if !bytes.Equal(r.Passes[0].Inputs, c.want) {
			t.Errorf("%s is read as %x", cell, r.Passes[0].Inputs)
		}
	}
	if r := mustParse(t, "frame,p1\n0,0b01\n1,012F\n"); !slices.Equal(r.Notices, []string{"some inputs lack 0x: reading them as hex"}) {
		t.Errorf("plain hex: %q", r.Notices)
	}
	wantRefusal(t, "frame,p1\n0,7\n", "not decimal or binary")
	wantRefusal(t, "frame,p1\n0,12\n1,1024\n", "in.csv:3:", "not decimal or binary")
}

func TestOtherColumnNames(t *testing.T) {
	const three = "0,0x00,0x00,0x9e\n1,0x01,0x00,0x3c\n"
	for text, want := range map[string]string{
		"tick,in_a,in_b,crc32\n" + three:                  `in.csv:1: no column is named "frame": rename "tick" to frame; "crc32" to checksum; each player's`,
		"# step,a,b,StateHash\n" + three:                  `"StateHash" to checksum`,
		"tick a b crc\n0 0x00 0x00 0x9e\n":                `"crc" to checksum`,
		"tick,p1,p2,checksum\n" + three:                   `rename "tick" to frame, as in`,
		"time,a,b\n0,0x00,0x00\n16,0x01,0x00\n":           `no column is named "frame"`,
		"time_ms,p1,p2\n0,0x00,0x00\n":                    "want the number of the frame simulated",
		"tick,time,local,remote\n0,0.016,0x00,0x00\n":     `rename "tick" to frame`,
		"0,0.016,0x00,0x00\n":                             "in.csv:1: the file has no header",
		"0,0x00,0x00,0x9e3779b1\n":                        "if the column holds something else, add a header",
		"0,0x0g,0x00,0x00\n" + three:                      `in.csv:1: p1 is "0x0g"`,
		"tick,a,b,crc\n" + three + "\x00\x00\x00\x00\x00": `"crc" to checksum`,
	} {
		wantRefusal(t, text, want)
	}
	r := mustParse(t, "tick,local,remote\n0,0x00,0x00\n")
	wantNotice(t, r, `line 1, "tick,local,remote", is not a header that rbbench knows: taking the columns for the frame and the inputs of 2 players`)
	wantNotice(t, mustParse(t, "frame,p1,p2,crc32\n"+three), `column "crc32" is ignored: did you mean "checksum"?`)
}

func TestARowForEachPlayer(t *testing.T) {
	var byFrame, byPlayer, unmarked strings.Builder
	for row := range 20 {
		fmt.Fprintf(&byFrame, "%d,%d,0x%02x\n", row/2, row%2, row)
		fmt.Fprintf(&byPlayer, "%d,P%d,0x%02x\n", row%10, row/10, row)
		fmt.Fprintf(&unmarked, "%d,0x%02x\n", row/2, row)
	}
	for _, top := range []string{"frame,player,p1\n", "frame,Port ID,p1\n", "frame,player,input\n", "tick,slot,buttons\n"} {
		wantRefusal(t, top+byFrame.String(), "a row for each player", rowAPass)
		wantRefusal(t, top+byPlayer.String(), "a row for each player", rowAPass)
	}
	wantRefusal(t, byFrame.String(), "all players of a pass in one row")
	wantNotice(t, mustParse(t, "frame,x,p1\n"+byFrame.String()), rowAPass)
	wantNotice(t, mustParse(t, "frame,p1\n"+unmarked.String()), rowAPass)
	if r := mustParse(t, "frame,player,p1\n0,2,0x00\n0,2,0x01\n1,2,0x01\n"); r.Stats().Rollbacks != 1 {
		t.Errorf("one player's own log: %+v", r)
	}
}

func TestNoHeaderAndNoPrefix(t *testing.T) {
	bare := strings.ReplaceAll(strings.TrimPrefix(plainCSV, twoPlayers), "0x", "")
	for _, text := range []string{bare, "Match 3\n" + bare, strings.ReplaceAll(bare, ",", "\t"), strings.Replace(bare, "1000,0100,0200", "1000,0x0100,0x0200", 1)} {
		r := mustParse(t, text)
		wantNotice(t, r, "no header")
		wantNotice(t, r, "reading them as hex")
		if !reflect.DeepEqual(r.Passes, plainRecording.Passes) {
			t.Errorf("%q: got %+v", text, r.Passes)
		}
	}
	for _, first := range []string{"NaN,0x0000,0x0000", "#N/A,0x0000,0x0000", ",0x0000,0x0000", "998,0x0000", "998,0x0000,0x0000\nstray"} {
		for _, prefix := range []string{"0x", ""} {
			text := strings.ReplaceAll(first+"\n"+strings.TrimPrefix(plainCSV, twoPlayers), "0x", prefix)
			if r, err := parse("in.csv", []byte(text)); err == nil {
				t.Errorf("%q: a faulty row was taken for a title: %+v", text, r)
			}
		}
	}
	wantNotice(t, mustParse(t, "2024 01 15\n2,60\n"+plainCSV), "")
}

func TestZerosAfterACrash(t *testing.T) {
	zeros := strings.Repeat("\x00", 4096)
	utf16 := func(text string) string { return "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00" }
	for _, text := range []string{plainCSV, plainCSV + "10", plainCSV + "1001,0x0100,0x", strings.TrimSpace(plainCSV), utf16(plainCSV), utf16(plainCSV) + "\x00"} {
		r := mustParse(t, text+zeros)
		wantNotice(t, r, endsInZeros)
		if !reflect.DeepEqual(r.Passes, plainRecording.Passes) {
			t.Errorf("%q: got %+v", text, r.Passes)
		}
	}
	if r := mustParse(t, "p1,frame\n0x00,99\n0x00,100\n0x00,10"+zeros); len(r.Passes) != 2 {
		t.Errorf("cut inside the frame number: %+v", r)
	}
	wantRefusal(t, zeros, "nothing but zeros")
	wantRefusal(t, twoPlayers+zeros, "no rows", endsInZeros)
	wantRefusal(t, plainCSV+"\x00"+"1001,0x0000,0x0000\n", "in.csv:5: the line has a zero byte")

	movie := mustParse(t, onePad+"|0|.......A|||\n|0|..."+zeros)
	wantNotice(t, movie, endsInZeros)
	if len(movie.Passes) != 1 {
		t.Errorf("the movie has %d frames, want 1", len(movie.Passes))
	}

	match := slp(true, slpFrames...)
	whole := mustParse(t, string(match))
	clear(match[11:15])
	for n := bytes.Index(match, []byte{0x3a, 0xff, 0xff, 0xff, 0x86}); n < bytes.Index(match, []byte("U\x08metadata")); n++ {
		r := mustParse(t, string(match[:n])+zeros)
		wantNotice(t, r, endsInZeros)
		checkPrefix(t, n, r, whole)
	}
}

func TestTwoMatchesInOneSlippiFile(t *testing.T) {
	one := string(slp(true, slpFrames...))
	end := strings.Index(one, "U\x08metadata")
	unfinished := one[:11] + "\x00\x00\x00\x00" + one[15:end]
	wantRefusal(t, one+one, fmt.Sprintf("byte %d: a second match starts here", len(one)), fmt.Sprintf("head -c %d", len(one)))
	for _, text := range []string{unfinished + one, one[:end-30] + one, unfinished + one[15:], unfinished + one[35:]} {
		wantRefusal(t, text, "a second match starts here", oneMatchAFile)
	}
}

func TestTwoMoviesInOneFile(t *testing.T) {
	const frame = "|0|.......A|||\n"
	wantRefusal(t, strings.Repeat(onePad+frame, 2), "in.csv:6: a second movie starts here")
	for _, one := range []string{onePad + "length 1\n" + frame, onePad + strings.TrimSpace(frame), onePad + "binary 1\n|\x00\x01", onePad + "binary 1\nlength 1\n|\x00\x01"} {
		wantRefusal(t, one+one, "a second movie starts here", oneMatchAFile)
	}
	wantNotice(t, mustParse(t, onePad+frame+"comment version 3\n"+frame), "")
}
