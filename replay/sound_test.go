package replay

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// These files look like those of misread_test.go, and are sound.

// printed gives a line for each frame.
func printed(frames []int, line func(frame int) string) string {
	var text strings.Builder
	for _, frame := range frames {
		text.WriteString(line(frame) + "\n")
	}
	return text.String()
}

func wantPasses(t *testing.T, text, plain, notice string) {
	t.Helper()
	r := mustParse(t, text)
	wantNotice(t, r, notice)
	if !reflect.DeepEqual(r.Passes, mustParse(t, plain).Passes) {
		t.Errorf("%.60q is read as %+v", text, r.Passes)
	}
}

func TestANameAloneMakesNoRowForEachPlayer(t *testing.T) {
	frames := slices.Concat(span(0, 21), span(18, 49))
	body := rows(0, span(0, 21)) + rows(1, span(18, 49))
	for _, top := range []string{"tick,host,client", "tick,local,peer", "tick,player,opponent", "tick,update,b", "time,pad1,pad2"} {
		wantPasses(t, top+"\n"+body, twoPlayers+body, "is not a header that rbbench knows")
	}
	wantRefusal(t, "frame,host,client\n"+body, "rename each player's column to p1")
	wantRefusal(t, "tick,player,input\n"+printed(span(0, 19), func(row int) string { return fmt.Sprintf("%d,0x%02x,0x00", row/2, row%2) }), "in.csv:3:", rowAPass)

	plain := "frame,p1\n" + printed(frames, func(f int) string { return fmt.Sprintf("%d,0x%02x", f, f) })
	for name, value := range map[string]func(int) int{"side": func(f int) int { return f / 20 }, "slot": func(f int) int { return f % 8 }} {
		text := "frame,p1," + name + "\n" + printed(frames, func(f int) string { return fmt.Sprintf("%d,0x%02x,%d", f, f, value(f)) })
		wantPasses(t, text, plain, "is ignored")
		if notices := mustParse(t, text).Notices; len(notices) != 1 {
			t.Errorf("%s: notices are %q", name, notices)
		}
	}
	wantNotice(t, mustParse(t, "frame,p1,side\n0,0x00,L\n1,0x00,L\n1,0x01,R\n2,0x01,R\n"), "line 4 repeats a frame with another side")
}

func TestEarlyRollbacks(t *testing.T) {
	run := func(last int, p1, p2 func(int) int) string {
		return printed(span(0, last), func(f int) string { return fmt.Sprintf("%d,0x%02x,0x%02x", f, p1(f), p2(f)) })
	}
	idle, moving := func(int) int { return 0 }, func(f int) int { return f }
	threeKnown, decaying := func(f int) int { return min(f, 3) }, func(f int) int { return 40 - f }
	for _, text := range []string{
		run(19, idle, threeKnown) + run(99, idle, moving),
		run(19, threeKnown, threeKnown) + run(99, moving, moving), // a spectator
		run(19, idle, decaying) + run(99, idle, moving),
	} {
		wantNotice(t, mustParse(t, twoPlayers+text), "read as a rollback 20 frames deep")
	}
	wantNotice(t, mustParse(t, twoPlayers+rows(0, span(0, 4), span(0, 9), span(0, 14), span(0, 19), span(0, 24), span(0, 99))), "")

	// A column that never changes does not vouch for a counter that wraps.
	stuck := printed(span(0, 255), func(f int) string { return fmt.Sprintf("%d,0x00,-1", f) })
	wantNotice(t, mustParse(t, "frame,p1,confirmed\n"+stuck+stuck), wholeCounter)
}

func TestTitlesThatLookLikeHeadersOrRows(t *testing.T) {
	body := rows(0, span(0, 29))
	for _, title := range []string{"seed,42,ranked", "MyGame,seed,42", "MyGame,seed,random", "date,monday,ranked", "build,0x1234,0x5678", "2024,05,12", "2024 05\n2024 06", "2024,05\n2024,06"} {
		wantPasses(t, title+"\n"+body, twoPlayers+body, "for the frame and the inputs of 2 players")
	}
	wantPasses(t, "2024 05\n2024 06\n"+twoPlayers+body, twoPlayers+body, "")
	wantPasses(t, "2024,05\n2024,06\n"+twoPlayers+body, twoPlayers+body, "skipped as titles")
	wantRefusal(t, "tick,0,1,crc\n0,0x00,0x00,0x9e\n", `"crc" to checksum`)
}

func TestAFooterIsNoSecondRecording(t *testing.T) {
	wantRefusal(t, plainCSV+"winner,p1\n", `in.csv:5: frame is "winner"`, "start a line with #")
	wantRefusal(t, plainCSV+"p2,wins\n", `in.csv:5: frame is "p2"`)
}

func TestWhatFollowsAWholeGzipFile(t *testing.T) {
	for _, file := range []string{packed(t, plainCSV), packed(t, plainCSV[:20]) + packed(t, "") + packed(t, plainCSV[20:])} {
		for end, notice := range map[string]string{
			"\n": "", "\r\n": "", "\x00": "", strings.Repeat("\x00", 10240): "",
			"sent 661 bytes\n":             "other data follows",
			"\x00\x00" + packed(t, "more"): "other data follows",
			gzipMagic[:1]:                  "cut short",
		} {
			r, err := openText(t, file+end)
			if err != nil || !reflect.DeepEqual(r.Passes, plainRecording.Passes) {
				t.Fatalf("ending in %.20q: got %+v, %v", end, r, err)
			}
			wantNotice(t, r, notice)
		}
	}
}
