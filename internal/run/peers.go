package run

import (
	"context"
	"errors"
	"slices"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/verify"
	"github.com/rbbench/rbbench/internal/verify/peers"
	"github.com/rbbench/rbbench/result"
)

// VerifyPeers finds where the clip in s.Inputs and another player's part. It verifies
// each alone too, since a desync that comes back here can be followed to its cause.
func VerifyPeers(ctx context.Context, env job.Env, s settings.Run, peer, dir string) (*result.Result, error) {
	switch {
	case s.Inputs == "":
		return nil, errors.New("--peer is the second player's clip: name the first with --inputs")
	case s.State != "" || s.LeadIn > 0:
		return nil, errors.New("two peers are compared from their clips' own snapshots: leave out --state and --lead-in")
	}
	pair, err := peers.Open([2]string{s.Inputs, peer})
	if err != nil {
		return nil, err
	}
	// The clips' checksums are compared with each other, whatever hash they are.
	s.Skip = append(slices.Clip(s.Skip), settings.CheckRecording)
	var jobs [2]job.Job
	for i, p := range pair.Peers {
		s.Inputs = p.Path
		if jobs[i], err = job.New(env, s, nil); err != nil {
			return nil, err
		}
	}
	jobs[1].Notes = jobs[0].Notes

	var res *result.Result
	var clip string
	var ignore []string
	for i := 0; i < len(jobs) && (res == nil || !res.Desynced()); i++ {
		clip = pair.Peers[i].Name
		if res, ignore, err = verifyJob(ctx, jobs[i], dir); err != nil || res.Crash != nil || res.Interrupted {
			return res, err
		}
	}
	if ignore != nil {
		jobs[0].Settings.Ignore = ignore
	}
	return res, conclude(ctx, res, budget.Judgement{}, addPeers(ctx, res, jobs[0], pair, clip, dir))
}

// addPeers adds the comparison to the verification of one of the clips.
func addPeers(ctx context.Context, res *result.Result, j job.Job, pair *peers.Pair, clip, dir string) error {
	parting, err := verify.Peers(ctx, j, pair)
	if err != nil {
		return err
	}
	for _, text := range parting.Warnings {
		j.Notes.Notice(text)
	}
	res.Verification.Checks = slices.DeleteFunc(res.Verification.Checks, func(c result.VerifyCheck) bool { return c.Name == settings.CheckRecording })
	res.Verification.Checks, res.Notices = append(res.Verification.Checks, parting.Checks...), j.Notes.Notices
	res.Desync, err = parting.Combine(res.Desync, clip, dir)
	if res.Desynced() && res.Desync.Inputs == nil {
		res.Desync.Inputs = j.Match.InputsAt(res.Desync.Frame)
	}
	return err
}
