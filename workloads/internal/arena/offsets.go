package arena

// Each client's frame offset: the server's frame less the one that the client
// was drawing when it sent its input. That is a round trip, and the delay that
// gives the client two frames to interpolate between.

const interpolationDelay = 2 * oneFrame

// client stands in for the far end of a connection.
type client struct {
	roundTrip int32 // in the units of a moment, as is offset
	offset    int32
	held      uint32 // buttons
	target    int32  // whom it aims at
	// trail is where the others were told that this player's chest was. A client
	// aims by it, and not by the histories, so a wrong rewind makes it miss.
	trail [maxHistory]vec
}

func milliseconds(ms float32) int32 { return int32(ms * rate * float32(oneFrame) / 1000) }

func (w *world) connect(i int) client {
	trip := milliseconds(float32(w.latency) * lerp(0.25, 1, w.random(connecting, 0, i)))
	return client{roundTrip: trip, offset: trip + int32(interpolationDelay), target: int32((i + 1) % w.clients)}
}

// drift eases a client's offset towards this frame's round trip. A client does
// not let its clock jump with every late packet.
func (w *world) drift(frame, i int) {
	c := &w.players[i].client
	late := milliseconds(float32(w.jitter) * w.random(jittering, frame, i))
	c.offset += (c.roundTrip + late + int32(interpolationDelay) - c.offset) / 4
}

// view returns the moment that the client was drawing.
func (c *client) view(frame int) moment { return max(0, momentOf(frame)-moment(c.offset)) }

// wholeFrames is the offset at which a projectile flies. Only the instant of a
// shot is worth a fraction, and projectiles on whole frames share their rewinds.
func (c *client) wholeFrames() int32 { return int32((moment(c.offset) + oneFrame/2).frame()) }

// seenAt returns where others drew this player's chest.
func (c *client) seenAt(at moment) vec {
	from, to := at.frames()
	return c.trail[from%maxHistory].lerp(c.trail[to%maxHistory], at.fraction())
}

// withinHistory limits how far back a client can make the server look.
func (w *world) withinHistory(at moment, frame int) moment {
	return max(at, momentOf(max(0, frame-w.history+1)))
}
