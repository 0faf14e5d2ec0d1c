// Package crosscheck compares two stored results of one match, from different
// builds or machines, frame by frame.
package crosscheck

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// Outcome is what a comparison found.
type Outcome struct {
	Format   int            `json:"format"`
	Workload string         `json:"workload"`
	Verdict  result.Verdict `json:"verdict"`
	Reason   string         `json:"reason"`
	Frames   int            `json:"frames"` // that both results have
	Desync   *Desync        `json:"desync,omitempty"`
	// Differences are the build, machine and run settings that the two do not share.
	Differences []Difference `json:"differences"`
	Notices     []string     `json:"notices,omitempty"`
}

// Desync is the first frame after which the two states differ.
type Desync struct {
	Frame     int              `json:"frame"`
	Diagnosis result.Diagnosis `json:"diagnosis"`
	Evidence  string           `json:"evidence"`
	Checksums [2]string        `json:"checksums"`
}

// Compare reads the results in two folders. It is an error if they are not of
// the same match, since their states must then differ.
func Compare(dirA, dirB string) (*Outcome, error) {
	a, errA := load(dirA)
	b, errB := load(dirB)
	if err := cmp.Or(errA, errB); err != nil {
		return nil, err
	}
	if found := mismatches(a, b); len(found) > 0 {
		return nil, fmt.Errorf("%s and %s are not of the same match: %s; make both with the same flags", dirA, dirB, strings.Join(found, "; "))
	}
	o := &Outcome{Format: result.Format, Workload: a.Workload, Frames: min(len(a.checksums), len(b.checksums)), Differences: differences(a.Result, b.Result)}
	if len(a.checksums) != len(b.checksums) {
		o.Notices = append(o.Notices, fmt.Sprintf("%s has %s and %s has %d, so only the first %d are compared",
			dirA, wording.Count(len(a.checksums), "frame"), dirB, len(b.checksums), o.Frames))
	}
	for _, m := range []*match{a, b} {
		if m.Desync != nil {
			o.Notices = append(o.Notices, fmt.Sprintf("%s has a desync of its own, at frame %d (%s)", m.dir, m.Desync.Frame, m.Desync.Diagnosis))
		}
	}
	if sameProgram(a.Result, b.Result) {
		o.Notices = append(o.Notices, "both come from the same build on the same kind of machine")
	}
	for tick := range o.Frames {
		if x, y := a.checksums[tick], b.checksums[tick]; x != y {
			frame := a.Settings.FrameOf(tick)
			o.Desync = &Desync{Frame: frame, Checksums: [2]string{fmt.Sprintf("%016x", x), fmt.Sprintf("%016x", y)}}
			o.Desync.Diagnosis, o.Desync.Evidence = diagnose(a, b, tick)
			o.Verdict, o.Reason = result.Fail, fmt.Sprintf("desync: the states first differ after frame %d", frame)
			return o, nil
		}
	}
	o.Verdict, o.Reason = result.Pass, fmt.Sprintf("the states are the same after each of %s", wording.Count(o.Frames, "frame"))
	if o.Frames > 1 && !slices.ContainsFunc(a.checksums[:o.Frames], func(sum uint64) bool { return sum != a.checksums[0] }) {
		o.Notices = append(o.Notices, "the state never changes, so this proves nothing")
	}
	return o, nil
}

// mismatches lists what makes two results different matches.
func mismatches(a, b *match) (found []string) {
	differ := func(what, x, y string) {
		if x != y {
			found = append(found, fmt.Sprintf("%s is %.80q and %.80q", what, x, y))
		}
	}
	differ("the workload", a.Workload, b.Workload)
	if len(found) > 0 {
		return found
	}
	s, t := a.Settings, b.Settings
	differ("the seed", strconv.FormatUint(s.Seed, 10), strconv.FormatUint(t.Seed, 10))
	differ("the number of players", strconv.Itoa(s.Players), strconv.Itoa(t.Players))
	differ("the size of an input", strconv.Itoa(s.InputSize), strconv.Itoa(t.InputSize))
	differ("--lead-in", strconv.Itoa(s.LeadIn), strconv.Itoa(t.LeadIn))
	if s.StateHash != t.StateHash {
		differ("the state that it starts from", stateOf(s), stateOf(t))
	}
	differ("the first frame", strconv.Itoa(s.StartFrame), strconv.Itoa(t.StartFrame))
	sameStart := s.LeadIn == t.LeadIn && s.StartFrame == t.StartFrame
	ignored := func(list []string) string { return strings.Join(slices.Sorted(slices.Values(list)), ",") }
	differ("--ignore", ignored(s.Ignore), ignored(t.Ignore))
	// A parameter that only one build has is a difference between the builds.
	for _, p := range s.Params {
		if i := slices.IndexFunc(t.Params, func(q result.Setting) bool { return q.Name == p.Name }); i >= 0 {
			differ(fmt.Sprintf("parameter %.80q", p.Name), p.Value, t.Params[i].Value)
		}
	}
	for frame := range min(len(a.inputs), len(b.inputs)) {
		if sameStart && !bytes.Equal(a.inputs[frame], b.inputs[frame]) {
			differ("the description of the input", strings.Join(s.Controls, " "), strings.Join(t.Controls, " "))
			differ("--rate, which made-up inputs follow,", fmt.Sprint(s.Rate), fmt.Sprint(t.Rate))
			return append(found, fmt.Sprintf("the inputs differ from frame %d", s.StartFrame+frame))
		}
	}
	return found
}

func stateOf(s result.Settings) string {
	if s.State == "" {
		return "none"
	}
	return s.StateHash + " in " + s.State
}

func sameProgram(a, b *result.Result) bool {
	if x, y := a.Build, b.Build; x.CommandHash != "" || y.CommandHash != "" {
		// The hash leaves out the files that a script loads, which only git knows of.
		return x.CommandHash == y.CommandHash && x.Commit != "" && x.Commit == y.Commit && !x.Modified && !y.Modified && a.Machine == b.Machine
	}
	return a.Build.Hash != "" && a.Build.Hash == b.Build.Hash && a.Build.LibraryHash == b.Build.LibraryHash &&
		slices.Equal(a.Build.Settings, b.Build.Settings) && a.Machine == b.Machine
}

func diagnose(a, b *match, tick int) (result.Diagnosis, string) {
	for _, m := range []*match{a, b} {
		if d := m.Desync; d != nil && (d.Diagnosis == result.Nondeterminism || d.Diagnosis == result.MissingDependency) {
			return d.Diagnosis, m.dir + " does not even agree with itself: mend that first"
		} else if d != nil && d.Diagnosis == result.InertBytes && m.Verification != nil {
			return d.Diagnosis, m.dir + " has bytes that differ from run to run: make both results with the --ignore that it suggests"
		}
	}
	switch {
	case a.Settings.NoVerify || b.Settings.NoVerify:
		return result.Undiagnosed, "a run made with --no-verify may have desynced by itself: make both results with verify"
	case sameProgram(a.Result, b.Result):
		return result.Undiagnosed, "the build and the machine are alike: look at the settings that differ, and at files, dates or variables that the game reads"
	case tick == 0 && a.Settings.LeadIn > 0:
		return result.DifferentBuild, "they differ by the end of the lead-in: to find the frame, make both results without --lead-in"
	case tick == 0:
		return result.DifferentBuild, "they differ from the start: look at floating point (fused multiply-add, fast-math), at set-up, and at how the state is laid out (padding, pointers, byte order)"
	}
	return result.DifferentBuild, "look for changed rules, and for floating point: fused multiply-add, fast-math and system maths libraries differ between targets"
}
