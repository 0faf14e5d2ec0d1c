package network

import "time"

// packet is what a peer sends in every period, paused or not.
type packet struct {
	from, to int // it holds the sender's inputs for these frames
	received int // the sender has the receiver's inputs before this frame
	syncReport
}

// exchange gets a peer's inputs across, and gathers the other's.
type exchange struct {
	redundancy int
	// patience is how long an input may go unacknowledged before it is sent
	// again, whatever the redundancy.
	patience time.Duration

	acked int // the other has our inputs before this frame
	// sent holds, for each frame from acked, when its input first went out, or
	// else when all last went out again.
	sent     []time.Duration
	received int
	early    map[int]bool // frames beyond a gap
}

// newExchange starts with the frames of the input delay on both sides: no
// player can affect those, so the peers agree on them as they connect.
func newExchange(spec *Spec, period time.Duration, delay int) exchange {
	return exchange{
		redundancy: spec.Redundancy, patience: spec.RTT + 2*spec.Jitter + 2*period,
		acked: delay, received: delay, early: map[int]bool{},
	}
}

// pack makes the packet of a peer that has its own inputs before frame to.
func (x *exchange) pack(now time.Duration, to int) packet {
	p := packet{from: x.acked, to: to, received: x.received}
	if len(x.sent) > 0 && now-x.sent[0] > x.patience {
		x.sent = x.sent[:0]
	} else if x.redundancy != All {
		p.from = max(x.acked, to-1-x.redundancy)
	}
	for x.acked+len(x.sent) < to {
		x.sent = append(x.sent, now)
	}
	return p
}

func (x *exchange) unpack(p packet) {
	if p.received > x.acked {
		x.acked, x.sent = p.received, x.sent[p.received-x.acked:]
	}
	for frame := max(p.from, x.received); frame < p.to; frame++ {
		x.early[frame] = true
	}
	for x.early[x.received] {
		delete(x.early, x.received)
		x.received++
	}
}
