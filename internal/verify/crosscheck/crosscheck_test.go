package crosscheck

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// stored is a result of a one-player game, before it is written to its folder.
type stored struct {
	result.Result
	inputs    []byte // by frame
	checksums []uint64
	straight  string // the text of straight.csv, if there is one
}

// pair stores two results, of the builds "a" and "b", that agree on four frames
// until change alters them. It returns their folders, relative to the current one.
func pair(t *testing.T, change func(a, b *stored)) (string, string) {
	t.Helper()
	t.Chdir(t.TempDir())
	var both [2]*stored
	for i, name := range []string{"a", "b"} {
		both[i] = &stored{inputs: []byte{1, 2, 3, 4}, checksums: []uint64{10, 11, 12, 13}, Result: result.Result{
			Workload: "game", Verdict: result.Pass, Build: result.Build{Hash: name}, Settings: result.Settings{Seed: 1, Players: 1, InputSize: 1},
		}}
	}
	change(both[0], both[1])
	both[0].write(t, "a")
	both[1].write(t, "b")
	return "a", "b"
}

func (s *stored) write(t *testing.T, dir string) {
	t.Helper()
	s.Ticks = len(s.checksums)
	in := plan.NewInputs(s.Ticks, 1, 1)
	for frame, sum := range s.checksums {
		s.Series, in.Frame(frame)[0] = append(s.Series, result.Tick{Checksum: sum}), s.inputs[frame]
	}
	if err := s.Write(dir); err != nil {
		t.Fatal(err)
	}
	for name, data := range map[string][]byte{"plans.bin": plan.Forced(in, s.Ticks, 2).Bytes(), "straight.csv": []byte(s.straight)} {
		if len(data) == 0 {
			continue
		}
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func compare(t *testing.T, change func(a, b *stored)) *Outcome {
	t.Helper()
	o, err := Compare(pair(t, change))
	if err != nil {
		t.Fatal(err)
	}
	return o
}

func params(pairs ...string) (list []result.Setting) {
	for p := range slices.Chunk(pairs, 2) {
		list = append(list, result.Setting{Name: p[0], Value: p[1]})
	}
	return list
}

func TestResultsThatAgreePass(t *testing.T) {
	for name, c := range map[string]struct {
		change  func(a, b *stored)
		frames  int
		notices []string
	}{
		"two builds": {func(_, _ *stored) {}, 4, nil},
		"one build":  {func(_, b *stored) { b.Build.Hash = "a" }, 4, []string{"both come from the same build on the same kind of machine"}},
		"a shorter run": {func(a, b *stored) { a.checksums[3], b.checksums = 99, b.checksums[:3] }, 3,
			[]string{"a has 4 frames and b has 3, so only the first 3 are compared"}},
		"a state that stands still": {func(a, b *stored) { clear(a.checksums); clear(b.checksums) }, 4,
			[]string{"the state never changes, so this proves nothing"}},
		"ignored fields in another order": {func(a, b *stored) {
			a.Settings.Ignore, b.Settings.Ignore = []string{"x", "y"}, []string{"y", "x"}
		}, 4, nil},
		"the straight run, in place of ticks that desynced": {func(_, b *stored) {
			b.checksums[2], b.Desync = 99, &result.Desync{Frame: 2, Diagnosis: result.UnsavedState}
			b.straight = "frame,p1,checksum\n0,0x01,10\n1,0x02,11\n2,0x03,12\n3,0x04,13\n"
		}, 4, []string{"b has a desync of its own, at frame 2 (unsaved-state)"}},
	} {
		t.Run(name, func(t *testing.T) {
			o := compare(t, c.change)
			if o.Verdict != result.Pass || o.Desync != nil || o.Frames != c.frames || !slices.Equal(o.Notices, c.notices) {
				t.Errorf("got %+v", o)
			}
		})
	}
}

func TestTheFirstDifferenceIsDiagnosed(t *testing.T) {
	for name, c := range map[string]struct {
		frame     int
		change    func(b *stored)
		diagnosis result.Diagnosis
		evidence  string
	}{
		"in the match":    {2, func(*stored) {}, result.DifferentBuild, "look for changed rules"},
		"from the start":  {0, func(*stored) {}, result.DifferentBuild, "they differ from the start"},
		"one build":       {2, func(b *stored) { b.Build.Hash = "a" }, result.Undiagnosed, "the build and the machine are alike"},
		"another machine": {2, func(b *stored) { b.Build.Hash, b.Machine.Arch = "a", "arm64" }, result.DifferentBuild, "look for changed rules"},
		"another library": {2, func(b *stored) { b.Build.Hash, b.Build.LibraryHash = "a", "x" }, result.DifferentBuild, "look for changed rules"},
		"not verified":    {2, func(b *stored) { b.Settings.NoVerify = true }, result.Undiagnosed, "a run made with --no-verify"},
		"nondeterministic": {2, func(b *stored) {
			b.Desync = &result.Desync{Diagnosis: result.Nondeterminism}
			b.straight = "frame,p1,checksum\n0,0x01,10\n1,0x02,11\n2,0x03,255\n3,0x04,255\n"
		}, result.Nondeterminism, "b does not even agree with itself"},
	} {
		t.Run(name, func(t *testing.T) {
			o := compare(t, func(_, b *stored) {
				b.checksums[c.frame], b.checksums[3] = 0xff, 0xff
				c.change(b)
			})
			sums := [2]string{fmt.Sprintf("%016x", 10+c.frame), "00000000000000ff"}
			if d := o.Desync; o.Verdict != result.Fail || d == nil || d.Frame != c.frame || d.Checksums != sums ||
				d.Diagnosis != c.diagnosis || !strings.HasPrefix(d.Evidence, c.evidence) {
				t.Errorf("%s, with the desync %+v", o.Verdict, d)
			}
		})
	}
}

func TestDifferencesListWhatIsNotShared(t *testing.T) {
	o := compare(t, func(a, b *stored) {
		a.Build.Settings, b.Build.Settings = params("GOAMD64", "v1", "GOGC", "100"), params("GOAMD64", "v3", "GOGC", "100")
		a.Build.Commit, b.Build.Commit, b.Build.Modified = "c0ffee", "c0ffee", true
		a.Settings.Workers, b.Settings.Workers = 1, 4
		a.Settings.Params, b.Settings.Params = params("map", "dock"), params("map", "dock", "rain", "on")
	})
	want := []Difference{
		{"GOAMD64", [2]string{"v1", "v3"}}, {"commit", [2]string{"c0ffee", "c0ffee (modified)"}}, {"workers", [2]string{"1", "4"}},
		{"executable", [2]string{"a", "b"}}, {"set.rain", [2]string{"", "on"}},
	}
	if o.Verdict != result.Pass || !slices.Equal(o.Differences, want) {
		t.Errorf("%s, with the differences %v", o.Verdict, o.Differences)
	}
}

func TestResultsThatCannotBeCompared(t *testing.T) {
	for want, change := range map[string]func(a, b *stored){
		`match: the workload is "game" and "other"; make`: func(_, b *stored) { b.Workload, b.Settings.Seed = "other", 2 },
		`the seed is "1" and "2"; the number of players is "1" and "2"; the size of an input is "1" and "8"`: func(_, b *stored) {
			b.Settings = result.Settings{Seed: 2, Players: 2, InputSize: 8}
		},
		`--ignore is "" and "fps"`: func(_, b *stored) { b.Settings.Ignore = []string{"fps"} },
		`parameter "map" is "dock" and "roof"`: func(a, b *stored) {
			a.Settings.Params, b.Settings.Params = params("map", "dock"), params("map", "roof")
		},
		"the inputs differ from frame 2": func(_, b *stored) { b.inputs[2] = 9 },
		"b has no frames to compare":     func(_, b *stored) { b.checksums = nil },
		"b has no straight.csv":          func(_, b *stored) { b.Network = &result.Network{} },
		"a has no straight.csv":          func(a, _ *stored) { a.Desync = &result.Desync{} },
		"b keeps no checksums":           func(_, b *stored) { b.Verification, b.Settings.Players = &result.Verification{}, 0 },
		"lacks the checksum of frame 1":  func(_, b *stored) { b.straight = "frame,p1,checksum\n0,0x01,10\n1,0x02,\n" },
	} {
		t.Run(want, func(t *testing.T) {
			if _, err := Compare(pair(t, change)); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}

func TestResultJSONStandsForItsFolder(t *testing.T) {
	a, b := pair(t, func(_, _ *stored) {})
	if o, err := Compare(filepath.Join(a, "result.json"), b); err != nil || o.Verdict != result.Pass || o.Frames != 4 {
		t.Errorf("got %+v, %v", o, err)
	}
}
