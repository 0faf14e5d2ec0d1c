package network

import "time"

const (
	// A peer slows down once it leads by more than slowAbove frames, until
	// it leads by less than slowUntil.
	slowAbove = 1.5
	slowUntil = 0.5
	// mostStretch is all that a frame is ever lengthened.
	mostStretch = 2 * time.Millisecond
	// smoothing is the weight of a new reading in an average.
	smoothing = 0.15
)

// syncReport is the part of a packet that time sync reads.
type syncReport struct {
	frame int           // the sender's next
	sent  time.Duration // by the sender's clock
	// echo is the latest sent that the sender heard, plus the time that it
	// held on to it, or negative if it has heard none.
	echo time.Duration
}

// timeSync estimates a peer's lead from what packets tell it, and slows it down.
type timeSync struct {
	period  time.Duration
	heard   bool
	latest  syncReport
	arrival time.Duration // of latest
	trip    float64       // the round trip, or 0 while unknown
	lead    float64       // in frames
	slowing bool
}

func (s *timeSync) report(now time.Duration, frame int) syncReport {
	if !s.heard {
		return syncReport{frame, now, -1}
	}
	return syncReport{frame, now, s.latest.sent + now - s.arrival}
}

func (s *timeSync) hear(arrival time.Duration, p syncReport) {
	if s.heard && p.sent <= s.latest.sent {
		return
	}
	s.heard, s.latest, s.arrival = true, p, arrival
	if p.echo < 0 {
		return
	}
	if trip := float64(max(1, arrival-p.echo)); s.trip == 0 {
		s.trip = trip
	} else {
		s.trip += smoothing * (trip - s.trip)
	}
}

// stretch returns how much longer a frame that starts now is to last.
func (s *timeSync) stretch(now time.Duration, frame int, atLimit bool) time.Duration {
	if s.trip > 0 {
		other := float64(s.latest.frame) + (float64(now-s.arrival)+s.trip/2)/float64(s.period)
		s.lead += smoothing * (float64(frame) - other - s.lead)
		s.slowing = s.lead > slowAbove || s.slowing && s.lead > slowUntil
	}
	if s.slowing || atLimit {
		return mostStretch
	}
	return 0
}
