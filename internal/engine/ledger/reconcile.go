package ledger

import "github.com/rbbench/rbbench/result"

// reconcile makes one key's voices agree with its requests, and carries those
// that may still matter into the next tick.
func (l *Ledger) reconcile(requests []Request, voices []voice) {
	for i := range voices {
		voices[i].wanted = voices[i].confirmed
	}
	for i := range requests {
		r := &requests[i]
		r.unmet = !r.Stop && (i == 0 || requests[i-1].Frame != r.Frame)
	}
	// The closest pairs go first, so that a new start never takes the voice of
	// one that has not changed.
	for reach, further := 0, true; further; reach++ {
		further = l.pair(requests, voices, reach)
	}
	for i := range voices {
		l.update(&voices[i], requests)
	}
	for i := range requests {
		r := &requests[i]
		if r.fresh = false; r.unmet && !l.waits(r.ConfirmedOnly, r.Frame) {
			v := l.start(r)
			l.update(&v, requests)
		}
	}
}

// pair gives starts the voices that are within reach of them, and reports
// whether a longer reach could pair more.
func (l *Ledger) pair(requests []Request, voices []voice, reach int) (further bool) {
	for i := range requests {
		r := &requests[i]
		for j := 0; j < len(voices) && r.unmet; j++ {
			v := &voices[j]
			switch frames, fits := v.shift(r); {
			case !fits:
			case frames > reach:
				further = true
			default:
				r.unmet, v.wanted, v.frame, v.at = false, true, r.Frame, r.At
				if r.fresh {
					l.tally.names[v.account].DoublesAvoided++
				}
			}
		}
	}
	return further
}

// holdsBack reports whether an effect is acted on only when that is final.
func (l *Ledger) holdsBack(confirmedOnly bool) bool {
	return confirmedOnly || l.policy == result.EffectsConfirmed
}

func (l *Ledger) waits(confirmedOnly bool, frame int) bool {
	return l.holdsBack(confirmedOnly) && frame >= l.confirmed
}

func (l *Ledger) start(r *Request) voice {
	l.started++
	v := voice{id: l.started, effect: r.Effect, account: l.tally.find(r.Name), began: l.now, frame: r.Frame, at: r.At, wanted: true, playing: true}
	if l.now > r.Frame && !l.holdsBack(r.ConfirmedOnly) {
		l.tally.names[v.account].StartedLate++
	}
	l.out.Start(v.id, r.Effect, l.now-r.Frame)
	return v
}

// update tells the output what has changed for a voice, and keeps the voice
// unless nothing more can.
func (l *Ledger) update(v *voice, requests []Request) {
	account := &l.tally.names[v.account]
	if !v.wanted {
		if v.playing {
			v.playing, v.cancelled = false, true
			l.out.Cancel(v.id)
		}
		// Another rollback, or a frame yet to come, may ask for it after all.
		if v.frame+slack >= l.confirmed {
			l.voices = append(l.voices, *v)
		} else {
			account.writeOff(v)
		}
		return
	}
	due := v.due(l.stopOf(v, requests))
	if due && bitsOf(v.at) != bitsOf(v.effect.At) {
		v.effect.At = v.at
		account.Moved++
		l.out.Move(v.id, v.at)
	}
	if due && !v.playing {
		v.cancelled = false
		account.Resumed++
		l.out.Resume(v.id, v.played)
	} else if !due && v.playing {
		l.out.Stop(v.id)
	}
	if v.playing = due; !v.confirmed && v.frame < l.confirmed {
		v.confirmed = true
		account.hear(v)
		l.out.Confirm(v.id, v.frame)
	}
	if finished := v.confirmed && (v.over() || v.end > 0 && !v.playing); !finished {
		l.voices = append(l.voices, *v)
	}
}

// stopOf returns the frame that stops a voice or starts its key anew, or 0 if
// there is none to act on yet.
func (l *Ledger) stopOf(v *voice, requests []Request) int {
	if v.end > 0 {
		return v.end
	}
	for i := range requests {
		r := &requests[i]
		if r.Frame <= v.frame || l.waits(v.effect.ConfirmedOnly || r.ConfirmedOnly, r.Frame) {
			continue
		}
		if r.Frame < l.confirmed {
			v.end = r.Frame
		}
		return r.Frame
	}
	return 0
}
