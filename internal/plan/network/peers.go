package network

import (
	"math"
	"time"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// Peers plays a match between two peers, and returns it as each played it. The
// first is the measured one and owns player 1; the second owns all the others.
func Peers(m Match) [2]Outcome {
	if m.Spec.Mode == result.NetLockstep {
		m.Window = 0
	}
	peers := [2]*peer{newPeer(&m, 0), newPeer(&m, 1)}
	peers[0].other, peers[1].other = peers[1], peers[0]
	for connected := true; connected && (peers[0].playing() || peers[1].playing()); {
		p := peers[0]
		if p.other.next < p.next {
			p = p.other
		}
		connected = p.wake()
	}
	return [2]Outcome{peers[0].outcome(), peers[1].outcome()}
}

// delay is the input delay in frames. Lockstep's covers the latency.
func (m *Match) delay() int {
	switch s := m.Spec; {
	case s.Delay != Auto:
		return s.Delay
	case s.Mode == result.NetLockstep:
		return 1 + int(math.Ceil(float64(s.RTT/2+s.Jitter)/float64(m.period())))
	}
	return defaultDelay
}

// peer is one machine. It wakes once a period to read its packets, send one,
// and simulate a frame if its window has room.
type peer struct {
	pacing // whose period is by the model's clock
	side   int
	other  *peer
	inbox  *link[packet]

	exchange  exchange
	sync      timeSync
	predictor predictor
	timeline  *plan.Timeline

	began                 time.Duration // when its last frame did
	advantages, stretches []int64       // by tick
}

func newPeer(m *Match, side int) *peer {
	p := &peer{
		pacing: pacing{Match: m, period: m.period()}, side: side, inbox: newLink[packet](m.Spec, m.period(), m.Seed, uint64(side)),
		exchange: newExchange(m.Spec, m.period(), m.delay()), sync: timeSync{period: m.period()},
		predictor: newPredictor(m.Inputs, m.Ticks, side), timeline: plan.NewTimeline(m.Inputs.Players, m.Inputs.Size, m.Window, m.Saving),
	}
	if side == 1 {
		p.period = time.Duration(float64(p.period) * (1 + m.Spec.Drift))
	}
	return p
}

// wake does one period's work, and reports whether the peer stays connected.
func (p *peer) wake() bool {
	now := p.next
	for f, found := p.inbox.receive(now); found; f, found = p.inbox.receive(now) {
		p.exchange.unpack(f.packet)
		p.sync.hear(f.arrival, f.packet.syncReport)
	}
	out := p.exchange.pack(now, p.frame+p.delay()+1)
	out.syncReport = p.sync.report(now, p.frame)
	p.other.inbox.send(now, out)

	room := p.room(p.exchange.received)
	if room < 0 {
		return p.pause(now)
	}
	var stretch, cost time.Duration
	if p.Spec.Sync {
		stretch = p.sync.stretch(now, p.frame, room == 0 && p.Window > 0)
	}
	if p.playing() {
		tick := p.timeline.Tick(p.predictor.news(p.frame, p.exchange.received, p.Spec.AnyInput))
		if p.Cost != nil {
			cost = p.Cost(p.side, tick)
		}
		if p.side == 1 {
			cost = time.Duration(float64(cost) * p.Spec.Slow)
		}
		p.pauses, p.stretches = append(p.pauses, int64(p.paused)), append(p.stretches, int64(stretch))
		p.advantages = append(p.advantages, int64((float64(p.frame)-p.other.progress(now))*float64(p.Match.period())))
	}
	// A game that overruns its period does not make the time up.
	p.frame, p.paused, p.began, p.next = p.frame+1, 0, now, now+max(p.period+stretch, cost)
	return true
}

// progress is how far the peer has got, in frames and a fraction.
func (p *peer) progress(now time.Duration) float64 {
	if p.frame == 0 || p.paused > 0 {
		return float64(p.frame)
	}
	return float64(p.frame-1) + float64(now-p.began)/float64(p.next-p.began)
}

func (p *peer) outcome() Outcome {
	o := Outcome{
		Plans: p.timeline.Finish(p.Inputs, p.predictor.firstWrong(len(p.pauses))),
		Network: result.Network{
			Mode: p.Spec.Mode, Causes: p.timeline.Causes, Delay: p.delay(), Duration: int64(p.next), Packets: p.inbox.counts,
			Advantage: result.Summarize(p.advantages),
		},
		Columns: []result.Column{
			{Name: result.ColumnPauses, Values: p.pauses},
			{Name: result.ColumnAdvantage, Values: p.advantages},
			{Name: result.ColumnStretch, Values: p.stretches},
		},
	}
	p.countPauses(&o)
	for _, stretch := range p.stretches {
		if stretch > 0 {
			o.Network.Stretched++
			o.Network.Stretch += stretch
		}
	}
	return o
}
