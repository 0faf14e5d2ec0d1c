package verify

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/verify/peers"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// checkPeers names the comparison of two peers' clips among the checks.
const checkPeers = "peers"

// Parting is what two peers' clips show of their desync. Its frames are the game's own numbers.
type Parting struct {
	Report // with one check, and no Desync if they agree
	// earliest is the first frame on which they may have parted, and Desync.Frame the last.
	// before says that they may have done so even before their clips begin.
	earliest int
	before   bool
	when     string
}

// Peers compares two clips. j plays the first of them.
func Peers(ctx context.Context, j job.Job, pair *peers.Pair) (Parting, error) {
	v, err := newVerifier(subjectOf(j))
	if err != nil {
		return Parting{}, err
	}
	v.observer.Stage("comparing the peers", 0)
	c := peerComparison{peerStates: newPeerStates(v, pair)}
	c.latest, c.earliest, c.found = pair.OtherChecksums()
	c.summed = c.found
	bySums := c
	err = c.findStates(ctx, true)
	padded := c.padding != nil
	if err == nil && padded && c.states[0].Inspection == nil && (c.summed || c.earliestGuessed) {
		c, padded = bySums, false // those bytes are all there is to show
		err = c.findStates(ctx, false)
	}
	if err != nil {
		return Parting{}, err
	}
	if padded && c.found {
		v.Warnings = append(v.Warnings, "some saved bytes differed before the peers parted, and were taken for padding: --ignore leaves such bytes out")
	}
	check := c.agreement()
	if c.found {
		v.Desync = c.desync()
		check.Verdict, check.Reason = result.Fail, fmt.Sprintf("%s and %s have parted by frame %d", pair.Peers[0].Name, pair.Peers[1].Name, v.Desync.Frame)
	}
	if frame, differ := pair.OtherInputs(); differ && (!c.found || frame > c.latest) {
		v.Warnings = append(v.Warnings, c.inputsEvidence(frame))
	}
	v.Checks = []result.VerifyCheck{check}
	return Parting{v.Report, c.earliest, c.differedAtFirst(), c.when()}, nil
}

// peerComparison narrows down the frame on which two peers parted.
type peerComparison struct {
	peerStates
	// If they are found to have parted, it was on a frame from earliest to latest. summed
	// says that the game's own checksums show it.
	found, summed    bool
	earliest, latest int
	// agreed says that their states were the same at some time.
	agreed bool
	// states are the first that differ, of before the frame shown; they may be missing.
	states [2]peerState
	shown  int
	// foreign says that this build does not give a state on which both agree.
	foreign bool
	// earliestGuessed says that only the dumps agreed at first, and no checksum.
	earliestGuessed bool
}

// findStates goes through the snapshots, up to the first at which the two differ. With
// pastPadding, it looks past bytes that differ while the peers still agree.
func (c *peerComparison) findStates(ctx context.Context, pastPadding bool) error {
	c.agreed = c.earliest > c.pair.From
	for i, frame := range c.pair.SnapshotFrames() {
		states, err := c.before(ctx, frame)
		if err != nil {
			return err
		}
		a, b := states[0], states[1]
		known := frame <= c.earliest && c.agreed
		alike := known && len(a.Dump) == 0 || (known || i == 0) && c.sameFields(a.Inspection, b.Inspection)
		if pastPadding && alike && a.Checksum != b.Checksum {
			c.notePadding(a.Parts, b.Parts)
			c.earliestGuessed = c.earliestGuessed || !known
		}
		// The checksum here may cover less than the one that the game compares, or more.
		differ := c.differ(a.Inspection, b.Inspection)
		switch {
		case known, !differ && (!c.summed || frame <= c.latest):
			c.foreign = c.foreign || a.strayed && b.strayed
			if a.saved && b.saved {
				c.earliest, c.agreed = max(c.earliest, frame), true
			} else if !c.summed {
				c.agreed = true
			}
		case differ || c.padding == nil && !slices.EqualFunc(a.Parts, b.Parts, bytes.Equal):
			if !c.found || frame <= c.latest {
				c.latest = frame - 1
			}
			c.found, c.states, c.shown = true, states, frame
			c.narrow()
			return nil
		}
	}
	return nil
}

// narrow takes in the frame that the game reported, unless the states are known to agree after it.
func (c *peerComparison) narrow() {
	if frame, reported := c.pair.Reported(); reported && frame < c.latest && (frame >= c.earliest || !c.agreed) {
		c.latest = frame
	}
}

func (c *peerComparison) differedAtFirst() bool { return c.found && !c.agreed }

// agreement is the check's outcome if no difference was found.
func (c *peerComparison) agreement() result.VerifyCheck {
	a, b := c.pair.Peers[0], c.pair.Peers[1]
	check := result.VerifyCheck{Name: checkPeers, Verdict: result.Pass, Reason: fmt.Sprintf("%s and %s agree from frame %d up to %d", a.Name, b.Name, c.pair.From, c.earliest)}
	if frame, reported := c.pair.Reported(); reported {
		check.Verdict = result.Inconclusive
		check.Reason += fmt.Sprintf(", though the game reported a desync at frame %d: check that they are the two peers that disagreed, and that the game compares only confirmed frames, by state that it saves", frame)
	}
	return check
}

func (c *peerComparison) desync() *result.Desync {
	d := &result.Desync{Frame: c.latest, Check: checkPeers, Diagnosis: result.Undiagnosed}
	// The peer that this build agrees with is the expected one.
	sides := [2]int{0, 1}
	if c.states[0].strayed && !c.states[1].strayed {
		sides = [2]int{1, 0}
	}
	right, wrong := c.pair.Peers[sides[0]], c.pair.Peers[sides[1]]
	d.Peers = []string{right.Name, wrong.Name}
	if c.states[0].Inspection != nil {
		expected, actual := c.states[sides[0]].Inspection, c.states[sides[1]].Inspection
		c.Exhibit.Expected, c.Exhibit.Actual = expected, actual
		d.Parts = c.diffParts(expected.Parts, actual.Parts)
		d.Fields, d.MoreFields = c.diffFields(expected.Dump, actual.Dump)
	}

	frame, otherInputs := c.pair.OtherInputs()
	switch {
	case otherInputs && frame <= c.latest && !c.differedAtFirst():
		d.Diagnosis, d.Evidence = result.InputsDiffer, c.inputsEvidence(frame)
		if !c.summed {
			d.Frame = max(frame, c.earliest)
			c.earliest, c.latest = d.Frame, d.Frame
		}
	case otherInputs && c.differedAtFirst():
		d.Evidence = c.inputsEvidence(frame) + "; check too that the clips are of one match"
	case right.Build != wrong.Build:
		d.Diagnosis, d.Evidence = result.DifferentBuild, fmt.Sprintf("%s is from the build %q, and %s from %q", right.Name, right.Build, wrong.Name, wrong.Build)
	case c.states[0].strayed != c.states[1].strayed:
		d.Evidence = fmt.Sprintf("with the same inputs, this build plays as %s did and not as %s did: look for code that changes the state outside a step, for floating point that differs between machines, and for a rare race", right.Name, wrong.Name)
	default:
		d.Evidence = "the two had the same inputs: look for code that changes the state outside a step, and for floating point that differs between machines"
	}
	if c.foreign {
		c.Warnings = append(c.Warnings, "this build does not give the states on which both peers agree, so some differences may be its own: use the players' build, with their parameters and content")
	}
	return d
}

func (c *peerComparison) inputsEvidence(frame int) string {
	a, b, size := c.pair.Inputs(0, frame), c.pair.Inputs(1, frame), c.Inputs.Size
	player := nextDifference(a, b, 0) / size
	shown := func(inputs []byte) string { return cut(fmt.Sprintf("0x%x", inputs[player*size:][:size])) }
	return fmt.Sprintf("in frame %d, %s confirmed %s for p%d, and %s confirmed %s: look for a prediction that was never corrected, and at how inputs are sent",
		frame, c.pair.Peers[0].Name, shown(a), player+1, c.pair.Peers[1].Name, shown(b))
}

// Combine returns the desync to report, given the one that this build has by itself on
// one of the clips, which may be nil. It leaves the peers' states in dir if they are used.
func (p Parting) Combine(own *result.Desync, clip, dir string) (*result.Desync, error) {
	d := p.Desync
	if d == nil {
		return own, nil
	}
	if own != nil && (own.Diagnosis == result.InertBytes || d.Diagnosis == result.InputsDiffer) {
		own = nil
	}
	// Then it is known to the task and the variable, and at the frame itself.
	if own != nil && !p.before && p.earliest <= own.Frame && own.Frame <= d.Frame {
		own.Evidence = fmt.Sprintf("the peers' clips part here, and this build does so by itself on %s: %s", clip, own.Evidence)
		return own, nil
	}
	if own != nil {
		d.Diagnosis, d.AlsoPossible, d.Globals, d.MoreGlobals, d.Imports = own.Diagnosis, own.AlsoPossible, own.Globals, own.MoreGlobals, own.Imports
		d.Recording, d.Reproduce = own.Recording, own.Reproduce
		d.Evidence = fmt.Sprintf("this build desyncs by itself on %s, at frame %d: %s", clip, own.Frame, own.Evidence)
	}
	d.Evidence += "; " + p.when
	return d, p.writeStates(dir)
}

// when says how well the frame is known, and what moment the differences are of.
func (c *peerComparison) when() string {
	var frame string
	switch {
	case c.differedAtFirst():
		frame = fmt.Sprintf("they already differ where both clips begin, at frame %d, so they may have parted earlier: have the recorders keep more seconds; ", c.pair.From)
	case c.earliest < c.latest:
		frame = fmt.Sprintf("they parted on one of frames %d to %d: give the recorders a checksum on every pass to learn which; ", c.earliest, c.latest)
	}
	states := "their checksums differ, but no snapshot that shows it is in the clips: the checksum may cover state that is not saved"
	if c.states[0].Inspection != nil && c.shown == c.latest+1 {
		states = "the differences are of that frame"
	} else if c.states[0].Inspection != nil {
		states = fmt.Sprintf("the differences are of %s later, where a clip has a snapshot", wording.Count(c.shown-c.latest-1, "frame"))
	}
	return frame + states
}
