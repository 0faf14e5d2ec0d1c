package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func recordings(t *testing.T) string {
	t.Helper()
	dir := os.Getenv("RBBENCH_RECORDINGS")
	if dir == "" {
		t.Skip("set RBBENCH_RECORDINGS to a folder of .slp files and their expected.json")
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestInspectMatchesTheMakersParser(t *testing.T) {
	type figures struct {
		Frames, Players, Rollbacks int
		Resimulated                int `json:"resimulated_frames"`
		Depths                     map[int]int
	}
	dir, s := recordings(t), newSandbox(t)
	text, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	if err != nil {
		t.Fatal(err)
	}
	var expected map[string]figures
	if err := json.Unmarshal(text, &expected); err != nil || len(expected) == 0 {
		t.Fatalf("expected.json lists nothing: %v", err)
	}
	for name, want := range expected {
		if got := decode[figures](s.run("inspect --json", filepath.Join(dir, name)).wantExit(0)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestFighterPlaysARealMatch(t *testing.T) {
	match, s := filepath.Join(recordings(t), "rollbackFrameTest.slp"), newSandbox(t)
	const line = "run fighter --json --ticks 150 --rollback 1 --workers 1" + untimed
	recorded := decode[result.Result](s.run(line, "--inputs", match).wantExit(0))
	seeded := decode[result.Result](s.run(line).wantExit(0))
	if recorded.Ticks != 150 || recorded.Settings.FirstFrame != -123 || recorded.FinalChecksum == seeded.FinalChecksum {
		t.Errorf("%d ticks from frame %d end in %s, and seeded inputs in %s",
			recorded.Ticks, recorded.Settings.FirstFrame, recorded.FinalChecksum, seeded.FinalChecksum)
	}
}

func TestInputsAreFittedToTheGameWithANotice(t *testing.T) {
	s := newSandbox(t)
	play := func(rows string, notices ...string) string {
		s.write("inputs.csv", rows)
		p := s.run("run --json --inputs inputs.csv" + untimed).wantExit(0)
		wantText(t, p.stderr.String(), notices...)
		res := decode[result.Result](p)
		if len(res.Notices) != len(notices) || res.Ticks != 2 {
			t.Errorf("%d ticks with notices %q, want 2 with %q", res.Ticks, res.Notices, notices)
		}
		return res.FinalChecksum
	}
	exact := play("frame,p1,p2\n0,0x0100,0x0000\n1,0x0200,0x0000\n")
	filled := play("frame,p1\n0,0x01\n1,0x02\n", "1 player and counter takes 2: the rest are zero-filled", "1 byte and counter takes 2: the rest are zero-filled")
	cut := play("frame,p1,p2,p3\n0,0x0100ff,0x0000ff,0xffffff\n1,0x0200ff,0x0000ff,0xffffff\n",
		"3 players and counter takes 2: the rest are cut", "3 bytes and counter takes 2: the rest are cut")
	if filled != exact || cut != exact {
		t.Errorf("the checksums differ: exact %s, zero-filled %s, cut %s", exact, filled, cut)
	}
}
