package timing

import (
	"encoding/binary"
	"slices"

	"github.com/rbbench/rbbench/internal/plan/wire"
	"github.com/rbbench/rbbench/scheduler"
)

// Append encodes t onto dst.
func (t *Tick) Append(dst []byte) []byte {
	at := len(dst)
	dst = binary.LittleEndian.AppendUint32(dst, 0)
	var gc int64
	if t.GC {
		gc = 1
	}
	dst = wire.Append(dst, int64(t.Checksum), t.Late, t.RunQueue, gc, t.Allocs, t.AllocBytes)
	dst = wire.Append(dst, len(t.Steps))
	var last Step
	for _, s := range t.Steps {
		dst = wire.Append(dst, int64(s.Phase), int64(s.Frame-last.Frame), s.End-last.End, int64(s.SpanEnd-last.SpanEnd))
		last = s
	}
	dst = appendSpans(appendSpans(dst, t.Spans, t.Start), t.ZoneSpans, t.Start)
	dst = wire.Append(wire.Append(dst, len(t.ZoneTimes)), t.ZoneTimes...)
	dst = wire.Append(wire.Append(dst, len(t.PartBytes)), t.PartBytes...)
	dst = wire.Append(dst, len(t.NewZones))
	for _, name := range t.NewZones {
		dst = append(wire.Append(dst, len(name)), name...)
	}
	// The rest is optional, and a reader that knows nothing of it skips it.
	if len(t.Waits) > 0 || t.Throttled > 0 {
		dst = wire.Append(dst, len(t.Waits))
		for _, w := range t.Waits {
			dst = wire.Append(dst, int64(w.Worker), w.At, w.ForCore, w.Blocked)
		}
	}
	if t.Throttled > 0 {
		dst = wire.Append(dst, t.Throttled)
	}
	binary.LittleEndian.PutUint32(dst[at:], uint32(len(dst)-at-lengthBytes))
	return dst
}

func appendSpans(dst []byte, spans []scheduler.Span, last int64) []byte {
	dst = wire.Append(dst, len(spans))
	for _, s := range spans {
		dst = wire.Append(dst, int64(s.Task), int64(s.Chunk), int64(s.Worker), s.Start-last, s.End-s.Start)
		last = s.Start
	}
	return dst
}

// decode fills t from a record, reusing its memory.
func (t *Tick) decode(record []byte, l *Layout) bool {
	in := &wire.Reader{Data: record}
	t.Checksum, t.Late, t.RunQueue, t.GC = uint64(in.Int()), in.Int(), in.Int(), in.Int() != 0
	t.Allocs, t.AllocBytes = in.Int(), in.Int()
	t.Steps = t.Steps[:0]
	var s Step
	for range in.Count() {
		s = Step{Phase(in.Int()), s.Frame + int(in.Int()), s.End + in.Int(), s.SpanEnd + in.Count()}
		t.Steps = append(t.Steps, s)
	}
	t.Spans, t.ZoneSpans = readSpans(in, t.Spans[:0]), readSpans(in, t.ZoneSpans[:0])
	t.ZoneTimes, t.PartBytes, t.NewZones = t.ZoneTimes[:0], t.PartBytes[:0], t.NewZones[:0]
	for range in.Count() {
		t.ZoneTimes = append(t.ZoneTimes, in.Int())
	}
	for range in.Count() {
		t.PartBytes = append(t.PartBytes, int(in.Int()))
	}
	for range in.Count() {
		t.NewZones = append(t.NewZones, string(in.Bytes(in.Count())))
	}
	t.Waits, t.Throttled = t.Waits[:0], 0
	if len(in.Data) > 0 {
		for range in.Count() {
			t.Waits = append(t.Waits, Wait{int(in.Int()), in.Int(), in.Int(), in.Int()})
		}
	}
	if len(in.Data) > 0 {
		t.Throttled = in.Int()
	}
	return !in.Bad && s.SpanEnd == len(t.Spans) && t.fits(l)
}

// readSpans is where most of a log's bytes go, so it takes the usual span, whose
// three indexes have a byte each, in one go.
func readSpans(in *wire.Reader, dst []scheduler.Span) []scheduler.Span {
	const (
		leastBytes = 5
		// The bytes that may be read at once: the indexes, and a word with both times.
		reach = 3 + 8
	)
	count := in.Count()
	if count > len(in.Data)/leastBytes {
		in.Bad = true
		return dst
	}
	dst = slices.Grow(dst, count)[:count]
	data, start := in.Data, int64(0)
	for i := range dst {
		if len(data) >= reach && (data[0]|data[1]|data[2])&0x81 == 0 {
			if gap, length, size, ok := wire.Pair(binary.LittleEndian.Uint64(data[3:])); ok {
				start += gap
				s := &dst[i]
				s.Task, s.Chunk, s.Worker, s.Start, s.End = int32(data[0]>>1), int16(data[1]>>1), int16(data[2]>>1), start, start+length
				data = data[3+size:]
				continue
			}
		}
		in.Data = data
		s := scheduler.Span{Task: int32(in.Int()), Chunk: int16(in.Int()), Worker: int16(in.Int())}
		start += in.Int()
		s.Start, s.End = start, start+in.Int()
		dst[i], data = s, in.Data
	}
	in.Data = data
	return dst
}

// fits reports whether every index in t means something in l.
func (t *Tick) fits(l *Layout) bool {
	first := 0
	for i, step := range t.Steps {
		if start, end := t.Bounds(i); step.Phase == Outside || step.Phase >= Phases || end < start {
			return false
		}
		width := l.Width(step.Phase)
		if step.Phase == Save {
			width = len(l.Parts) // only a restore has a fix-up
		}
		for at := first; at < step.SpanEnd; at++ {
			if s := &t.Spans[at]; s.Task < 0 || int(s.Task) >= width || s.Worker < 0 {
				return false
			}
		}
		first = step.SpanEnd
	}
	for _, s := range t.ZoneSpans {
		if s.Task < 0 || int(s.Task) >= len(t.ZoneTimes) || s.Worker < 0 {
			return false
		}
	}
	return len(t.PartBytes) <= len(l.Parts)
}
