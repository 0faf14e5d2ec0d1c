// Package playback decides which of the effects that a game asks for are played,
// and puts them right when a rollback changes the past.
//
// It keeps two things: the requests of the frames that are not yet confirmed,
// as the newest timeline has them, and the voices that it has started. At the
// end of each tick it makes the second agree with the first, key by key.
package playback

import (
	"cmp"
	"slices"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

const (
	// Reserved is the number of requests and voices for which memory is set aside,
	// so that a tick adds no allocation to the game's count.
	Reserved = 512
	// maxVoices bounds the memory of a game that never stops its effects. Beyond
	// it they are cut to keptVoices, so that the sorting is seldom needed.
	maxVoices, keptVoices = 4096, 3072
)

// Reconciler follows the effects of one run. It is not safe for concurrent use.
type Reconciler struct {
	policy result.EffectPolicy
	out    Output
	tally  tally

	requests []Request
	// voices is sorted by key. Each tick builds the next list in spare.
	voices, spare []voice
	started       Voice // how many have been started

	now       int
	confirmed int // the frames before it are final
}

// New starts a reconciler. The policy is to reconcile unless it says otherwise, and
// out may be nil.
func New(policy result.EffectPolicy, out Output) *Reconciler {
	if out == nil {
		out = silence{}
	}
	return &Reconciler{
		policy: cmp.Or(policy, result.EffectsReconcile), out: out, tally: newTally(),
		requests: make([]Request, 0, Reserved), voices: make([]voice, 0, Reserved), spare: make([]voice, 0, Reserved),
	}
}

// Restore forgets what the frames from snapshot on asked for. Nothing is
// cancelled until the tick ends, as they may ask again.
func (rc *Reconciler) Restore(snapshot int) {
	rc.requests = slices.DeleteFunc(rc.requests, func(r Request) bool { return r.Frame >= snapshot && !r.Once })
}

// Ask adds requests, whose order does not matter. Those of frames that an
// earlier tick confirmed have been dealt with, and are left out.
func (rc *Reconciler) Ask(requests ...Request) {
	for _, r := range requests {
		if r.Frame >= rc.confirmed {
			r.fresh, r.Frames = true, max(r.Frames, 0)
			rc.requests = append(rc.requests, r)
		}
	}
}

// EndTick drives the output. now is the frame being shown, and the frames
// before confirmTo are final, whether or not this tick passed them.
func (rc *Reconciler) EndTick(now, confirmTo int) {
	for i := range rc.voices {
		rc.voices[i].advance(now - rc.now)
	}
	rc.now, rc.confirmed = now, max(rc.confirmed, confirmTo)

	slices.SortFunc(rc.requests, compareRequests)
	requests, voices := rc.requests, rc.voices
	rc.voices, rc.spare = rc.spare[:0], rc.voices
	for len(requests)+len(voices) > 0 {
		var k key
		if len(voices) == 0 || len(requests) > 0 && keyOf(&requests[0].Effect).compare(voices[0].key()) < 0 {
			k = keyOf(&requests[0].Effect)
		} else {
			k = voices[0].key()
		}
		r, v := 0, 0
		for r < len(requests) && keyOf(&requests[r].Effect) == k {
			r++
		}
		for v < len(voices) && voices[v].key() == k {
			v++
		}
		rc.reconcile(requests[:r], voices[:v])
		requests, voices = requests[r:], voices[v:]
	}
	rc.requests = slices.DeleteFunc(rc.requests, func(r Request) bool { return r.Frame < rc.confirmed })
	if len(rc.voices) > maxVoices {
		rc.stopOldest()
	}
}

// stopOldest stops the oldest confirmed voices, as a mixer would.
func (rc *Reconciler) stopOldest() {
	slices.SortStableFunc(rc.voices, func(a, b voice) int { return cmp.Compare(a.frame, b.frame) })
	excess := len(rc.voices) - keptVoices
	rc.voices = slices.DeleteFunc(rc.voices, func(v voice) bool {
		if !v.confirmed || excess == 0 {
			return false
		}
		excess--
		if v.playing {
			rc.out.Stop(v.id)
		}
		return true
	})
	slices.SortStableFunc(rc.voices, func(a, b voice) int { return a.key().compare(b.key()) })
}

// Counts says what has become of the effects so far. It is nil if none has
// been played.
func (rc *Reconciler) Counts() *result.Effects {
	if rc.started == 0 {
		return nil
	}
	names := slices.Clone(rc.tally.names)
	for i := range rc.voices {
		if v := &rc.voices[i]; !v.wanted {
			names[v.counter].countUnwanted(v)
		}
	}
	return summarize(rc.policy, names)
}

// key identifies an effect from one timeline to the next.
type key struct {
	name string
	id   uint64
}

func keyOf(e *game.Effect) key { return key{e.Name, e.ID} }

func (k key) compare(other key) int {
	return cmp.Or(cmp.Compare(k.name, other.name), cmp.Compare(k.id, other.id))
}
