// Package ledger decides which of the effects that a game asks for are played,
// and puts them right when a rollback changes the past.
//
// It keeps two things: the requests of the frames that are not yet confirmed,
// as the newest timeline has them, and the voices that it has started. At the
// end of each tick it makes the second agree with the first, key by key.
package ledger

import (
	"cmp"
	"slices"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

const (
	// Room is the number of requests and voices for which memory is set aside,
	// so that a tick adds no allocation to the game's count.
	Room = 512
	// maxVoices bounds the memory of a game that never stops its effects.
	maxVoices = 4096
)

// Ledger follows the effects of one run. It is not safe for concurrent use.
type Ledger struct {
	policy result.EffectPolicy
	out    Output
	tally  tally

	requests []Request
	// voices is sorted by key. Each tick builds the next list in spare.
	voices, spare []voice
	started       Voice // how many have been

	now       int
	confirmed int // the frames before it are final
}

// New starts a ledger. The policy is to reconcile unless it says otherwise, and
// out may be nil.
func New(policy result.EffectPolicy, out Output) *Ledger {
	if out == nil {
		out = silence{}
	}
	return &Ledger{
		policy: cmp.Or(policy, result.EffectsReconcile), out: out, tally: newTally(),
		requests: make([]Request, 0, Room), voices: make([]voice, 0, Room), spare: make([]voice, 0, Room),
	}
}

// Restore forgets what the frames from snapshot on asked for. Nothing is
// cancelled until the tick ends, as they may ask again.
func (l *Ledger) Restore(snapshot int) {
	l.requests = slices.DeleteFunc(l.requests, func(r Request) bool { return r.Frame >= snapshot && !r.Once })
}

// Ask adds requests, whose order does not matter. Those of frames that an
// earlier tick confirmed have been dealt with, and are left out.
func (l *Ledger) Ask(requests ...Request) {
	for _, r := range requests {
		if r.Frame >= l.confirmed {
			r.fresh, r.Frames = true, max(r.Frames, 0)
			l.requests = append(l.requests, r)
		}
	}
}

// EndTick drives the output. now is the frame being shown, and the frames
// before confirmTo are final, whether or not this tick passed them.
func (l *Ledger) EndTick(now, confirmTo int) {
	for i := range l.voices {
		l.voices[i].advance(now - l.now)
	}
	l.now, l.confirmed = now, max(l.confirmed, confirmTo)

	slices.SortFunc(l.requests, compareRequests)
	requests, voices := l.requests, l.voices
	l.voices, l.spare = l.spare[:0], l.voices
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
		l.reconcile(requests[:r], voices[:v])
		requests, voices = requests[r:], voices[v:]
	}
	l.requests = slices.DeleteFunc(l.requests, func(r Request) bool { return r.Frame < l.confirmed })
	if len(l.voices) > maxVoices {
		l.shed()
	}
}

// shed stops the oldest confirmed voices, as a mixer would. It makes room for
// many, so that it is seldom needed.
func (l *Ledger) shed() {
	slices.SortStableFunc(l.voices, func(a, b voice) int { return cmp.Compare(a.frame, b.frame) })
	excess := len(l.voices) - maxVoices*3/4
	l.voices = slices.DeleteFunc(l.voices, func(v voice) bool {
		if !v.confirmed || excess == 0 {
			return false
		}
		if excess--; v.playing {
			l.out.Stop(v.id)
		}
		return true
	})
	slices.SortStableFunc(l.voices, func(a, b voice) int { return a.key().compare(b.key()) })
}

// Counts says what has become of the effects so far. It is nil if none has
// been played.
func (l *Ledger) Counts() *result.Effects {
	if l.started == 0 {
		return nil
	}
	names := slices.Clone(l.tally.names)
	for i := range l.voices {
		if v := &l.voices[i]; !v.wanted {
			names[v.account].writeOff(v)
		}
	}
	return summarize(l.policy, names)
}

// key identifies an effect from one timeline to the next.
type key struct {
	name string
	id   uint64
}

func keyOf(e *game.Effect) key { return key{e.Name, e.ID} }

func (k key) compare(other key) int {
	if k.name != other.name {
		return cmp.Compare(k.name, other.name)
	}
	return cmp.Compare(k.id, other.id)
}
