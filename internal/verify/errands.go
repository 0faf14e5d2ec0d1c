package verify

import (
	"context"
	"slices"

	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/process/protocol"
)

// Errands are what a straight run does on its way, so that no other process need play the
// match for them.
//
// They save the state, which the straight run otherwise need not. A save that changes the
// state still shows: a frame's checksum is taken before any errand, and most frames have none.
type Errands struct {
	Checkpoints []int // the frames before which to keep the state, in order
	Survey      *protocol.Survey
}

// Fetched is what came of the errands.
type Fetched struct {
	Checkpoints []job.Checkpoint
	Surveyed    *protocol.Surveyed
	SurveyError error
}

// nextBatch returns the straight run's next request, which stops at the next checkpoint.
func (v *verifier) nextBatch(t trial) protocol.Trace {
	const longBatch = 256
	at := len(v.Sums)
	request := t.trace(min(at+longBatch, v.frames), nil)
	stops := v.errands.Checkpoints
	if i, _ := slices.BinarySearch(stops, at+1); i < len(stops) && stops[i] <= request.To {
		request.To, request.Probe = stops[i], &engine.Probe{State: true, NoDump: true}
	}
	if at == 0 {
		request.Survey = v.errands.Survey
	}
	return request
}

// finishSurvey times other ways to keep the snapshots, so nothing else may be running.
func (v *verifier) finishSurvey(ctx context.Context, p *process.Session) {
	reply, err := p.Do(ctx, protocol.Request{Survey: v.errands.Survey})
	if v.Fetched.SurveyError = err; err == nil {
		v.Fetched.Surveyed = reply.Surveyed
	}
}
