package network

import (
	"math"
	"testing"
	"time"
)

func TestALinkKeepsToItsSpec(t *testing.T) {
	const packets, period = 200_000, 16 * time.Millisecond
	spec, err := Parse("rtt=200ms,jitter=20ms,loss=10%,burst=4,reorder=5%")
	if err != nil {
		t.Fatal(err)
	}
	l, arrived := newLink[int](spec, period, 1, 0), make([]bool, packets+20)
	overtaken, newest := 0, 0
	for n := range arrived {
		now := time.Duration(n) * period
		l.send(now, n)
		for f, found := l.receive(now); found; f, found = l.receive(now) {
			if took := f.arrival - time.Duration(f.packet)*period; took < 80*time.Millisecond || took > 120*time.Millisecond+3*period || f.arrival > now {
				t.Fatalf("packet %d took %v", f.packet, took)
			}
			arrived[f.packet] = true
			if f.packet < newest {
				overtaken++
			}
			newest = max(newest, f.packet)
		}
	}
	var lost, bursts float64
	for n := range packets {
		if !arrived[n] {
			lost++
			if arrived[n+1] {
				bursts++
			}
		}
	}
	if math.Abs(lost/packets-0.10) > 0.005 || math.Abs(lost/bursts-4) > 0.2 {
		t.Errorf("lost %.3f of the packets, in bursts of %.2f", lost/packets, lost/bursts)
	}
	if held := l.counts.Reordered; overtaken > held || overtaken < held/2 || math.Abs(float64(held)/(packets-lost)-0.05) > 0.005 {
		t.Errorf("%d packets were held back, and %d overtaken", held, overtaken)
	}
}
