package triage

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/store/tempdir"
	"github.com/rbbench/rbbench/result"
)

// pairPeers compares each clip of a desync that does not happen here with another
// player's of the same match, if the folder has one.
func (t *triage) pairPeers(ctx context.Context, clips []*played) {
	reported := slices.DeleteFunc(slices.Clone(clips), func(c *played) bool { return c.res.Clip.Reason != desyncClip })
	for _, c := range reported {
		if c.parting != nil || keyOf(c).kind != result.GroupDesyncClip || ctx.Err() != nil {
			continue
		}
		peer := peerOf(c, reported)
		if peer == nil || peer.Peer == c.Path { // they were found to agree
			continue
		}
		t.Notes.Stage(fmt.Sprintf("comparing %s with %s", c.Path, peer.Path), 0)
		if err := t.pair(ctx, c, peer); err != nil && ctx.Err() == nil {
			t.Notes.Noticef("%s could not be compared with %s: %v", c.Path, peer.Path, err)
		}
	}
}

// peerOf returns the likeliest, or nil.
func peerOf(c *played, clips []*played) (peer *played) {
	most := 0
	for _, other := range clips {
		if likelihood := c.outline.Likelihood(other.outline); other != c && likelihood > most {
			peer, most = other, likelihood
		}
	}
	return peer
}

func (t *triage) pair(ctx context.Context, c, peer *played) error {
	scratch, err := tempdir.Make()
	if err != nil {
		return err
	}
	defer scratch.Remove()
	res, err := t.verifyPeers(ctx, c.Path, peer.Path, scratch.Path)
	if err != nil || res.Interrupted {
		return err
	} else if res.Crash != nil {
		return fmt.Errorf("%s", res.Reason)
	}
	for _, two := range [][2]*played{{c, peer}, {peer, c}} {
		own, other := two[0], two[1]
		if own.parting != nil || keyOf(own).kind != result.GroupDesyncClip {
			continue
		}
		own.Peer, own.reproduce = other.Path, command.VerifyPeers(own.portable, other.portable.InputsPath)
		if res.Desynced() {
			own.parting = res.Desync
		}
	}
	return nil
}

func (t *triage) verifyPeers(ctx context.Context, clip, peer, dir string) (*result.Result, error) {
	s := t.Run
	s.Inputs, s.GameOutput = filepath.Join(t.Inputs, clip), settings.OutputFile
	s, err := job.ForClip(s)
	if err != nil {
		return nil, err
	}
	return run.VerifyPeers(ctx, t.env, s, filepath.Join(t.Inputs, peer), dir)
}

// differing names the fields in which two peers differ or, in a game with no dump, the parts.
func differing(d *result.Desync) (names []string) {
	for _, f := range d.Fields {
		names = append(names, f.Name)
	}
	for i := 0; len(d.Fields) == 0 && i < len(d.Parts); i++ {
		names = append(names, d.Parts[i].Name)
	}
	return names
}
