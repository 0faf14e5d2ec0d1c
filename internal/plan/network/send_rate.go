package network

// mostSteering is the share of the server's period by which a client may
// shorten or lengthen its own.
const mostSteering = 0.1

// sendRate steers a client's period so that the server's buffer holds the lead.
// It is a proportional-integral controller: the integral learns the difference
// between the clocks, so the fill comes back to the lead and not just near it.
type sendRate struct {
	gain    float64 // the share of a period for each frame of surplus
	surplus float64 // inputs beyond the lead, smoothed
	learned float64
}

// smoothedReports is roughly how many reports the surplus is the mean of.
const smoothedReports = 4

// newSendRate takes the frames that pass before a change shows in a report. The
// longer that is, the gentler the steering must be, or it would swing.
func newSendRate(lag int) sendRate {
	return sendRate{gain: min(0.03, 0.4/float64(lag+smoothedReports))}
}

func (r *sendRate) hear(surplus int) { r.surplus += (float64(surplus) - r.surplus) / smoothedReports }

// steer returns the share of a period to add to the next. A client at the limit
// of its window does not hurry, which could only end in a pause.
func (r *sendRate) steer(atLimit bool) float64 {
	bound := func(share float64) float64 { return max(-mostSteering, min(share, mostSteering)) }
	if atLimit && r.surplus < 0 {
		return max(0, r.learned)
	}
	r.learned = bound(r.learned + r.surplus*r.gain*r.gain/4) // critically damped
	return bound(r.learned + r.surplus*r.gain)
}
