package e2e

import (
	"encoding/binary"
	"hash/crc64"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/replay"
	"github.com/rbbench/rbbench/result"
)

// partingFrame is where the two players of a market part.
const partingFrame = 4033

// fewChecks leaves out those that only take time here.
const fewChecks = " --skip unobserved,mispredict,fresh"

// market keeps a purse for each player. If forgetful, it does not save its bonus.
type market struct {
	State struct {
		Gold  [2]int32
		Price int32
	}
	forgetful bool
	bonus     int32
	padding   byte // is saved and loaded, and means nothing
}

func (m *market) Step(f *game.Frame) {
	if m.forgetful && f.Number() == partingFrame {
		m.bonus++
		m.State.Price += m.bonus
	}
	for i := range m.State.Gold {
		m.State.Gold[i] += int32(f.Input(i)[0])
	}
}

func (m *market) Save(dst []byte) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, &m.State)
	return append(dst, m.padding)
}

func (m *market) Load(src []byte) error {
	n, err := binary.Decode(src, binary.LittleEndian, &m.State)
	if n < len(src) {
		m.padding = src[n]
	}
	return err
}

func (m *market) Dump(dst []byte) []byte { return game.AppendDump(dst, &m.State) }

func init() {
	register(game.Workload{
		Name: "market", Players: 2, InputSize: 1, Params: []game.Param{{Name: "forgetful", Default: "no", Choices: []string{"no", "yes"}}},
		New: func(s game.Setup) (game.Game, error) { return &market{forgetful: s.Get("forgetful") == "yes"}, nil },
	})
}

// trader is one player's machine, which rolls back depth frames in every tick.
type trader struct {
	build           string
	depth           int
	forgetful, sums bool
	// meddle may change the state after the parting frame, and that frame's inputs before it.
	meddle   func(*market)
	misheard bool
	padding  byte
	reported int // the frame that the game reports, or 0 for five after the parting
}

func (s *sandbox) trade(name string, tr trader) {
	s.t.Helper()
	dir := s.t.TempDir()
	rec, err := replay.NewRecorder(replay.RecorderOptions{Players: 2, InputSize: 1, Dir: dir, Build: tr.build, Threshold: time.Hour})
	if err != nil {
		s.t.Fatal(err)
	}
	if tr.reported == 0 {
		tr.reported = partingFrame + 5
	}
	m := &market{forgetful: tr.forgetful, padding: tr.padding}
	saved := [][]byte{m.Save(nil)}
	for tick := range tr.reported + 40 {
		rec.BeginTick()
		from := max(0, tick-tr.depth)
		_ = m.Load(saved[from])
		for frame := from; frame <= tick; frame++ {
			pass := game.Pass{Number: frame, Inputs: []byte{byte(frame / 7), byte(frame / 11)}, InputSize: 1}
			if frame > from+1 || tr.misheard && frame == partingFrame {
				pass.Inputs[1] = 0xee
			}
			if m.Step(pass.Frame()); frame == partingFrame && tr.meddle != nil {
				tr.meddle(m)
			}
			saved = append(saved[:frame+1], m.Save(nil))
			if rec.Pass(frame, pass.Inputs); tr.sums {
				rec.Checksum(crc64.Checksum(saved[frame+1][:binary.Size(m.State)], crc64.MakeTable(crc64.ISO)))
			}
		}
		if rec.Confirm(max(0, tick-tr.depth+1)) {
			rec.Snapshot(saved[max(0, tick-tr.depth+1)])
		}
		if tick == tr.reported+12 {
			rec.Desync(tr.reported)
		}
		rec.EndTick()
	}
	err = rec.Close()
	paths, _ := filepath.Glob(filepath.Join(dir, "*.rbclip"))
	if err != nil || len(paths) != 1 {
		s.t.Fatalf("got the clips %q, and %v", paths, err)
	}
	if err := os.Rename(paths[0], s.path(name)); err != nil {
		s.t.Fatal(err)
	}
}

func TestTwoPeersClipsGiveTheFrameAndFields(t *testing.T) {
	t.Parallel()
	raise := func(m *market) { m.State.Price += 3 }
	for name, c := range map[string]struct {
		ann, bo   trader
		flags     string
		frame     int
		diagnosis result.Diagnosis
		field     string
		evidence  string
	}{
		"a change outside the step": {trader{sums: true, padding: 9}, trader{sums: true, meddle: raise}, "", partingFrame, result.Undiagnosed, "Price", "plays as ann.rbclip did and not as bo.rbclip"},
		"no checksums, and padding": {trader{padding: 9}, trader{meddle: raise}, "", partingFrame + 5, result.Undiagnosed, "Price", "one of frames 4020 to 4038"},
		"another build":             {trader{sums: true, build: "1.0"}, trader{sums: true, build: "1.1", meddle: raise}, "", partingFrame, result.DifferentBuild, "Price", `"1.1"`},
		"a lost input":              {trader{}, trader{misheard: true}, "", partingFrame, result.InputsDiffer, "Gold[1]", "bo.rbclip confirmed 0xee"},
		"unsaved state":             {trader{forgetful: true}, trader{forgetful: true}, "--set forgetful=yes", partingFrame, result.UnsavedState, "Price", "does so by itself"},
		"a late report":             {trader{reported: 5000}, trader{reported: 5000, meddle: raise}, "", 4919, result.Undiagnosed, "Price", "may have parted earlier"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			c.ann.depth, c.bo.depth = 2, 5
			s.trade("ann.rbclip", c.ann)
			s.trade("bo.rbclip", c.bo)
			printed := s.run("verify market --inputs bo.rbclip --peer ann.rbclip " + c.flags + fewChecks).wantExit(1).stdout.String()
			d := s.load(defaultOut).Desync
			if d == nil || d.Frame != c.frame || d.Diagnosis != c.diagnosis || len(d.Fields) != 1 || d.Fields[0].Name != c.field {
				t.Fatalf("got %+v", d)
			}
			wantText(t, d.Evidence, c.evidence)
			wantText(t, printed, c.field)
			if c.bo.meddle != nil && c.bo.reported == 0 && (!slices.Equal(d.Peers, []string{"ann.rbclip", "bo.rbclip"}) || d.Fields[0].Actual != "3") {
				t.Errorf("%q have %+v", d.Peers, d.Fields)
			}
		})
	}
}

func TestClipsThatShowNoDesyncAreNotBlamed(t *testing.T) {
	s := newSandbox(t)
	s.trade("ann.rbclip", trader{depth: 2, sums: true})
	s.trade("bo.rbclip", trader{depth: 5, sums: true})
	s.trade("late.rbclip", trader{depth: 5, reported: 9000})
	s.write("match.csv", "frame,p1,p2\n0,0x00,0x00\n")
	wantText(t, s.run("verify --workload market ann.rbclip bo.rbclip"+fewChecks).wantExit(3).stdout.String(), "agree from frame 3960", "reported a desync at frame 4038")
	for args, want := range map[string]string{
		"--inputs ann.rbclip --peer late.rbclip": "the same seconds of one match",
		"--inputs ann.rbclip --peer ann.rbclip":  "named twice",
		"--inputs ann.rbclip --peer match.csv":   "no states in it",
		"--peer ann.rbclip":                      "name the first with --inputs",
	} {
		wantText(t, s.run("verify market "+args).wantExit(2).stderr.String(), want)
	}
}

func TestAFolderPairsThePeersOfADesync(t *testing.T) {
	s := newSandbox(t)
	if err := os.Mkdir(s.path("clips"), 0o777); err != nil {
		t.Fatal(err)
	}
	s.trade("clips/ann.rbclip", trader{depth: 2, sums: true})
	s.trade("clips/bo.rbclip", trader{depth: 5, sums: true, meddle: func(m *market) { m.State.Price += 3 }})
	wantText(t, s.run("run market --budget 10s --workers 1 --inputs clips").wantExit(0).stdout.String(),
		"desync between peers (undiagnosed): Price", "ann.rbclip and bo.rbclip have parted by frame 4033", "--peer")
	groups := s.load(defaultOut).Triage.Groups
	if len(groups) != 1 || groups[0].Count != 2 || s.load(defaultOut, groups[0].Dir).Desync.Frame != partingFrame {
		t.Errorf("got %+v", groups)
	}
	lossy := s.run("run market --budget 10s --inputs clips --net client,rtt=200ms,jitter=80ms,loss=40%")
	wantText(t, lossy.wantExit(2).stderr.String(), "leave out --net")
}
