package network

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/rbbench/rbbench/result"
)

// link carries packets one way.
type link[P any] struct {
	spec   *Spec
	period time.Duration
	random *rand.Rand
	losing bool          // in a burst
	last   time.Duration // when the last packet that kept its place arrives
	flying []flight[P]   // by arrival
	counts result.Packets
}

type flight[P any] struct {
	arrival time.Duration
	packet  P
}

// newLink returns a link whose random numbers depend on the seed and its number alone.
func newLink[P any](spec *Spec, period time.Duration, seed, number uint64) *link[P] {
	const apart = 0x6c696e6b << 32 // from the streams that make up inputs
	return &link[P]{spec: spec, period: period, random: rand.New(rand.NewPCG(seed, apart|number))}
}

// send draws the same numbers whatever becomes of the packet, so that the
// variants of a sweep meet the same losses and delays.
func (l *link[P]) send(now time.Duration, packet P) {
	loss, jitter, reorder, hold := l.random.Float64(), l.random.Float64(), l.random.Float64(), l.random.Float64()
	l.counts.Sent++
	l.losing = loss < l.lossChance()
	if l.losing {
		l.counts.Lost++
		return
	}
	// Jitter alone keeps the order, as a queue on the way does.
	arrival := max(l.last, now, now+l.spec.RTT/2+time.Duration((2*jitter-1)*float64(l.spec.Jitter)))
	if reorder < l.spec.Reorder {
		l.counts.Reordered++
		arrival += time.Duration((1 + 2*hold) * float64(l.period))
	} else {
		l.last = arrival
	}
	at := len(l.flying)
	for at > 0 && l.flying[at-1].arrival > arrival {
		at--
	}
	l.flying = slices.Insert(l.flying, at, flight[P]{arrival, packet})
}

// lossChance is Gilbert's model of two states. A burst ends with a chance of
// one in its mean length, and starts as often as gives the wanted share.
func (l *link[P]) lossChance() float64 {
	switch loss, burst := l.spec.Loss, l.spec.Burst; {
	case burst == 0 || loss == 1:
		return loss
	case l.losing:
		return 1 - 1/burst
	default:
		return loss / (1 - loss) / burst
	}
}

// receive takes the next packet that has arrived by now.
func (l *link[P]) receive(now time.Duration) (f flight[P], found bool) {
	if len(l.flying) == 0 || l.flying[0].arrival > now {
		return f, false
	}
	f, l.flying = l.flying[0], l.flying[1:]
	return f, true
}
