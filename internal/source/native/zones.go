package native

import (
	"unsafe"

	"github.com/rbbench/rbbench/internal/engine/zonesink"
	"github.com/rbbench/rbbench/internal/source/dl"
)

const (
	// sameStack is how far apart, in bytes, a zone's start and end may be and count as
	// on one stack. It is more than a wrapper that formats a name in a 4 KiB buffer
	// needs, and less than the smallest usual fiber's 8 KiB.
	sameStack = 6 << 10
	// ownStack is how far below rbbench's call an address is sure to be on the stack of
	// the thread that made it. The smallest, on macOS, is twice that.
	ownStack = 256 << 10
	// maxCutShort is how many zones that outlasted their call are remembered.
	maxCutShort = 64
	recentNames = 32
)

// zoneReader pairs the starts and ends of one call's zones. Threads and fibers
// interleave them in the log, and a fiber may change threads inside a zone, so it
// goes by the stack that each was on.
type zoneReader struct {
	sink  zonesink.Sink
	clock clock
	ended uint64 // the counter when the call had returned

	// newest is the address of the open zone that began last, and its previous field
	// leads on to the others.
	newest uintptr
	// cutShort has the stacks of the latest zones that were still open when their call
	// returned. A fiber may yet end one in a later call, which must end no other zone.
	cutShort [maxCutShort]uintptr
	cuts     int
	// callTop is where the call's own stack begins, or 0 until that is needed.
	callTop uintptr
	// recent spares a zone in a loop two lookups of its name, a third of its cost.
	recent [recentNames]recentName
}

type recentName struct {
	name string
	id   int32
}

func (z *zoneReader) sendTo(sink zonesink.Sink) { z.sink, z.recent = sink, [recentNames]recentName{} }

func (z *zoneReader) start() {
	z.ended, z.callTop = readCounter(), 0
	z.clock.refresh(z.ended)
}

func (z *zoneReader) begin(r *cRecord) {
	r.zone = z.idOf(r.name())
	r.previous, z.newest = z.newest, uintptr(unsafe.Pointer(r))
}

func (z *zoneReader) idOf(name string) int32 {
	n := len(name)
	if n == 0 {
		return z.sink.ZoneID(names.of(name))
	}
	seen := &z.recent[(n+3*int(name[0])+5*int(name[n/2])+7*int(name[n-1]))%recentNames]
	if seen.name != name {
		seen.name = names.of(name)
		seen.id = z.sink.ZoneID(seen.name)
	}
	return seen.id
}

// end ends the innermost zone of r's stack or, if that has none, of its thread.
func (z *zoneReader) end(r *cRecord) {
	var ofThread *uintptr
	for link := &z.newest; *link != 0; {
		open := (*cRecord)(dl.Pointer(*link))
		if near(open.stack, r.stack) || open.thread == r.thread && z.onOwnStack(open) && z.onOwnStack(r) {
			z.close(link, r.value)
			return
		}
		if ofThread == nil && open.thread == r.thread {
			ofThread = link
		}
		link = &open.previous
	}
	for i, stack := range &z.cutShort {
		if near(stack, r.stack) {
			z.cutShort[i] = 0
			return
		}
	}
	if ofThread != nil {
		z.close(ofThread, r.value)
	}
}

// onOwnStack reports whether a record was made on the stack that got the frame, where
// zones nest however deep each was begun.
func (z *zoneReader) onOwnStack(r *cRecord) bool {
	if z.callTop == 0 {
		z.callTop = dl.Call(stackPointerForC)
	}
	return z.callTop-r.stack < ownStack
}

// finish ends the zones that are still open.
func (z *zoneReader) finish() {
	for z.newest != 0 {
		z.cutShort[z.cuts%maxCutShort] = (*cRecord)(dl.Pointer(z.newest)).stack
		z.cuts++
		z.close(&z.newest, z.ended)
	}
}

// close ends the zone that link leads to, at a reading of the counter.
func (z *zoneReader) close(link *uintptr, count uint64) {
	open := (*cRecord)(dl.Pointer(*link))
	*link = open.previous
	start := z.clock.time(open.value)
	// Two cores' counters may disagree a little.
	z.sink.AddZone(zonesink.Zone{ID: open.zone, Thread: int(open.thread), Start: start, End: max(start, z.clock.time(count))})
}

func near(a, b uintptr) bool { return max(a, b)-min(a, b) <= sameStack }
