package playback

import "github.com/rbbench/rbbench/result"

// reconcile makes one key's voices agree with its requests, and carries those
// that may still matter into the next tick.
func (rc *Reconciler) reconcile(requests []Request, voices []voice) {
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
		further = rc.pair(requests, voices, reach)
	}
	for i := range voices {
		rc.update(&voices[i], requests)
	}
	for i := range requests {
		r := &requests[i]
		r.fresh = false
		if r.unmet && !rc.waits(r.ConfirmedOnly, r.Frame) {
			v := rc.start(r)
			rc.update(&v, requests)
		}
	}
}

// pair gives starts the voices that are within reach of them, and reports
// whether a longer reach could pair more.
func (rc *Reconciler) pair(requests []Request, voices []voice, reach int) (further bool) {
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
					rc.tally.names[v.counter].DoublesAvoided++
				}
			}
		}
	}
	return further
}

// holdsBack reports whether an effect waits until its frame is confirmed.
func (rc *Reconciler) holdsBack(confirmedOnly bool) bool {
	return confirmedOnly || rc.policy == result.EffectsConfirmed
}

func (rc *Reconciler) waits(confirmedOnly bool, frame int) bool {
	return rc.holdsBack(confirmedOnly) && frame >= rc.confirmed
}

func (rc *Reconciler) start(r *Request) voice {
	rc.started++
	v := voice{id: rc.started, effect: r.Effect, counter: rc.tally.find(r.Name), began: rc.now, frame: r.Frame, at: r.At, wanted: true, playing: true}
	if rc.now > r.Frame && !rc.holdsBack(r.ConfirmedOnly) {
		rc.tally.names[v.counter].StartedLate++
	}
	rc.out.Start(v.id, r.Effect, rc.now-r.Frame)
	return v
}

// update tells the output what has changed for a voice, and keeps the voice
// for as long as it could change again.
func (rc *Reconciler) update(v *voice, requests []Request) {
	counter := &rc.tally.names[v.counter]
	if !v.wanted {
		if v.playing {
			v.playing, v.cancelled = false, true
			rc.out.Cancel(v.id)
		}
		// Another rollback, or a frame yet to come, may ask for it after all.
		if v.frame+slack >= rc.confirmed {
			rc.voices = append(rc.voices, *v)
		} else {
			counter.countUnwanted(v)
		}
		return
	}
	due := v.due(rc.stopOf(v, requests))
	if due && bitsOf(v.at) != bitsOf(v.effect.At) {
		v.effect.At = v.at
		counter.Moved++
		rc.out.Move(v.id, v.at)
	}
	if due && !v.playing {
		v.cancelled = false
		counter.Resumed++
		rc.out.Resume(v.id, v.played)
	} else if !due && v.playing {
		rc.out.Stop(v.id)
	}
	v.playing = due
	if !v.confirmed && v.frame < rc.confirmed {
		v.confirmed = true
		counter.countHeard(v)
		rc.out.Confirm(v.id, v.frame)
	}
	if finished := v.confirmed && (v.over() || v.end > 0 && !v.playing); !finished {
		rc.voices = append(rc.voices, *v)
	}
}

// stopOf returns the frame that stops a voice or starts its key anew, or 0 if
// there is none to act on yet.
func (rc *Reconciler) stopOf(v *voice, requests []Request) int {
	if v.end > 0 {
		return v.end
	}
	for i := range requests {
		r := &requests[i]
		if r.Frame <= v.frame || rc.waits(v.effect.ConfirmedOnly || r.ConfirmedOnly, r.Frame) {
			continue
		}
		if r.Frame < rc.confirmed {
			v.end = r.Frame
		}
		return r.Frame
	}
	return 0
}
