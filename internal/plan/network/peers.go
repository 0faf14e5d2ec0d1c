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
	*Match
	side   int
	other  *peer
	inbox  *link[packet]
	period time.Duration // by the model's clock

	exchange  exchange
	sync      timeSync
	quality   quality
	predictor predictor
	timeline  *plan.Timeline

	// frame is its next frame. It goes on counting after the last one, so that the
	// other peer meets a match that is still under way.
	frame       int
	began, next time.Duration // when its last frame began, and when it next wakes
	paused      int           // periods since its last frame

	pauses, advantages, stretches []int64 // by tick
}

func newPeer(m *Match, side int) *peer {
	p := &peer{
		Match: m, side: side, period: m.period(), inbox: newLink[packet](m.Spec, m.period(), m.Seed, uint64(side)),
		exchange: newExchange(m.Spec, m.period(), m.delay()), sync: timeSync{period: m.period()},
		predictor: newPredictor(m.Inputs, m.Ticks, side), timeline: plan.NewTimeline(m.Inputs.Players, m.Inputs.Size, m.Window, m.Saving),
	}
	if side == 1 {
		p.period = time.Duration(float64(p.period) * (1 + m.Spec.Drift))
	}
	p.quality = quality{stretch: m.Spec.Disconnect, period: p.period}
	return p
}

func (p *peer) playing() bool { return p.frame < p.Ticks }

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

	// room is how many more frames it could predict after this one.
	room := p.Window - (p.frame + 1 - p.exchange.received)
	if room < 0 {
		p.paused, p.next = p.paused+1, now+p.period
		return !p.quality.tooLowAfterPause(now)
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
			Advantage: result.Summarize(p.advantages), Disconnected: p.playing(),
		},
		Columns: []result.Column{
			{Name: result.ColumnPauses, Values: p.pauses},
			{Name: result.ColumnAdvantage, Values: p.advantages},
			{Name: result.ColumnStretch, Values: p.stretches},
		},
	}
	n := &o.Network
	if n.Disconnected {
		o.Pauses, n.LongestPause = p.paused, p.paused
	}
	for tick, paused := range p.pauses {
		o.Pauses, n.LongestPause = o.Pauses+int(paused), max(n.LongestPause, int(paused))
		if p.stretches[tick] > 0 {
			n.Stretched, n.Stretch = n.Stretched+1, n.Stretch+p.stretches[tick]
		}
	}
	return o
}
