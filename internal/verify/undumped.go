package verify

import (
	"context"
	"maps"

	"github.com/rbbench/rbbench/internal/engine/ignore"
	"github.com/rbbench/rbbench/internal/job"
)

// setAsideDumpOnly keeps a rule for a field from changing the diagnosis. With one, the
// checksum is of the dump, which may show more than gameplay: a count of drawn frames, say.
// So the checks that also fail by the game's usual checksum come first, if there are any.
func (v *verifier) setAsideDumpOnly(ctx context.Context, found outcomes) error {
	if !v.rules.Fields() {
		return nil
	}
	s := v.subject
	s.game.Game.Ignore, s.observer, s.output = ignore.BytesOnly(s.game.Game.Ignore), job.Quiet, nil
	undumped, err := newVerifier(s)
	if err == nil {
		err = undumped.runStraight(ctx, undumped.straight)
	}
	if err != nil {
		return unlessCrash(err)
	}
	v.undumped = undumped
	both, err := v.makeChecks(ctx)
	if err != nil || both.decisive() == nil {
		v.undumped = nil
		return err
	}
	maps.Copy(found, both)
	return nil
}
