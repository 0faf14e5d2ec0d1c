package native

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/zonesink"
	"github.com/rbbench/rbbench/internal/source/dl"
	"github.com/rbbench/rbbench/internal/source/memory"
)

const laneBits = 8

// A lane is the memory of one call into the game: the C frame that it is given,
// and the Go frame to which its reports belong.
type lane struct {
	busy  atomic.Bool
	c     cFrame
	frame *game.Frame // stays set, since the same worker usually comes again
	log   eventLog
	zones zoneReader
	live  liveZones
}

// lanes are all made beforehand, so that a worker's first call allocates nothing.
type lanes [1 << laneBits]lane

func newLanes(players int) *lanes {
	names.init()
	all, clock := new(lanes), calibratedClock()
	for i := range all {
		l := &all[i]
		l.c = cFrame{
			size: uint32(unsafe.Sizeof(l.c)), players: uint32(players), host: uintptr(unsafe.Pointer(l)), report: reportCallback(),
			logLimit: logLimit, allocate: dl.System().Calloc, readClock: counterForC,
		}
		l.zones.clock = clock
	}
	return all
}

// claim starts from the frame's address. Each worker has a frame of its own,
// so it keeps getting a lane that is in its cache.
func (all *lanes) claim(f *game.Frame) *lane {
	for i := uint64(uintptr(unsafe.Pointer(f))) * 0x9e3779b97f4a7c15 >> (64 - laneBits); ; i++ {
		if l := &all[i%uint64(len(all))]; !l.busy.Load() && l.busy.CompareAndSwap(false, true) {
			return l
		}
	}
}

// run calls a step, a task or a range. The first two ignore lo and hi. on may be nil.
func (all *lanes) run(on *memory.Stack, fn, context uintptr, f *game.Frame, hasInputs bool, lo, hi int) {
	var first []byte
	if hasInputs {
		_ = f.Input(int(all[0].c.players) - 1) // C reads all the players' bytes unchecked
		first = f.Input(0)
	}
	l := all.claim(f)
	if l.frame != f {
		l.serve(f)
	}
	l.c.log = l.log.open()
	l.c.inputs, l.c.inputSize = uintptr(unsafe.Pointer(unsafe.SliceData(first))), uint32(len(first))
	l.c.number, l.c.resimulating, l.c.confirmed, l.c.verifying = int64(f.Number()), f.Resimulating(), f.Confirmed(), f.Verifying()
	frame := uintptr(unsafe.Pointer(&l.c))
	if on != nil {
		if hasInputs {
			l.c.inputs = on.Lend(unsafe.Slice(unsafe.SliceData(first), len(first)*int(l.c.players)))
		}
		frame = on.Lend(bytesOf(&l.c, 1))
	}
	call(on, fn, context, frame, uintptr(lo), uintptr(hi))
	l.live.endAll()
	if !l.log.empty() {
		l.readLog()
	}
	l.busy.Store(false)
}

// serve readies the lane for the worker whose frame is f.
func (l *lane) serve(f *game.Frame) {
	sink := zonesink.Of(f)
	l.zones.sendTo(sink)
	l.frame, l.c.threadID = f, dl.System().QuickThreadID
	if sink.NeedsThreads() {
		l.c.threadID = dl.System().ThreadID
	}
}

// readLog passes on what the call has written.
func (l *lane) readLog() {
	l.zones.start()
	for r := range l.log.records {
		switch r.kind {
		case beginZone:
			l.zones.begin(r)
		case endZone:
			l.zones.end(r)
		default:
			l.deliver(r.kind, r.name(), r.value, r.effect())
		}
	}
	l.zones.finish()
	l.log.clear()
}

// deliver passes on anything but a zone. name may point into the game's memory.
// It ignores kinds from a newer header.
func (l *lane) deliver(kind uint32, name string, value uint64, e *cEffect) {
	switch kind {
	case fencepost:
		l.frame.Fencepost(names.of(name), value)
	case startEffect:
		l.frame.StartEffect(game.Effect{Name: names.of(name), ID: e.id, Frames: int(e.frames), At: e.at, ConfirmedOnly: e.confirmedOnly != 0})
	case stopEffect:
		l.frame.StopEffect(names.of(name), value)
	case observe:
		l.frame.Observe(names.of(name), math.Float64frombits(value))
	}
}
