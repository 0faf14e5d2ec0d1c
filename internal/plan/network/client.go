package network

import (
	"cmp"
	"math"
	"math/rand/v2"
	"time"
)

// client is the measured machine's side of the conversation with a server. Its
// frames and the server's have the same numbers, so it must stay ahead by the
// round trip and the lead for its inputs to be in time.
type client struct {
	pacing // whose period is before steering and wobble
	server *server
	random *rand.Rand
	rate   sendRate

	known int // the server has run the frames before it
	// catchUpTo is the frame up to which it runs without waiting. Reports of the buffer are out
	// of date until the server has come near it.
	catchUpTo int

	knownByTick           []int
	periods               []int64 // by tick
	resyncs, catchUpTicks int
	ended                 time.Duration // when its last tick ended
}

func newClient(m *Match, s *server) *client {
	const apart = 0x776f62 << 40 // from the streams of links and inputs
	return &client{
		pacing: pacing{Match: m, period: cmp.Or(m.Spec.Tick, m.period())}, server: s,
		random: rand.New(rand.NewPCG(m.Seed, apart)), rate: newSendRate(m.frames(m.Spec.RTT) + 2),
	}
}

// frames is how many of the server's frames it takes to cover a time.
func (m *Match) frames(d time.Duration) int {
	return int(math.Ceil(float64(d) / float64(m.serverPeriod())))
}

// ClientWindow is the window with which a client can keep its lead and not
// pause, unless packets are lost or held back.
func (m *Match) ClientWindow() int { return m.Spec.Lead + m.frames(m.Spec.RTT+2*m.Spec.Jitter) + 2 }

// wake does one period's work, and reports whether the client stays connected.
func (c *client) wake() bool {
	now := c.next
	c.listen(now)
	out := inputPacket{from: min(c.known, c.frame), to: c.frame + 1}
	if c.Spec.Redundancy != All {
		out.from = max(out.from, c.frame-c.Spec.Redundancy)
	}
	c.server.inbox.send(now, out)

	room := c.room(c.known)
	if room < 0 {
		return c.pause(now)
	}
	c.resyncIfOvertaken()
	var period time.Duration
	if c.frame >= c.catchUpTo {
		period = c.nextPeriod(room == 0)
	}
	if c.playing() {
		c.knownByTick, c.pauses, c.periods = append(c.knownByTick, c.known), append(c.pauses, int64(c.paused)), append(c.periods, int64(period))
		c.ended = now + period
		if period == 0 {
			c.catchUpTicks++
		}
	}
	c.frame, c.paused, c.next = c.frame+1, 0, now+period
	return true
}

func (c *client) listen(now time.Duration) {
	for f, found := c.server.outbox.receive(now); found; f, found = c.server.outbox.receive(now) {
		if f.packet.known <= c.known {
			continue // a newer state overtook it
		}
		c.known = f.packet.known
		if c.known > c.catchUpTo-c.Spec.Lead {
			c.rate.hear(f.packet.ahead - c.Spec.Lead)
		}
	}
}

// resyncIfOvertaken has a client that is sent the state of a frame it has not
// run catch up at once, to where its inputs are a lead early again.
func (c *client) resyncIfOvertaken() {
	to := c.known - 1 + min(c.Window, c.frames(c.Spec.RTT)+c.Spec.Lead)
	if c.known <= c.frame || c.frame < c.catchUpTo || to <= c.frame {
		return
	}
	c.catchUpTo, c.rate.surplus = to, 0
	if c.playing() {
		c.resyncs++
	}
}

func (c *client) nextPeriod(atLimit bool) time.Duration {
	period := c.period + time.Duration((2*c.random.Float64()-1)*float64(c.Spec.Wobble))
	if c.Spec.Adaptive {
		period += time.Duration(c.rate.steer(atLimit) * float64(c.server.period))
	}
	return max(period, c.period/10)
}
