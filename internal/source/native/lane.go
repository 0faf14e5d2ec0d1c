package native

import (
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
)

const (
	laneBits     = 8
	maxZoneDepth = 64 // deeper zones count toward the one around them
)

// A lane is the memory of one call into the game: the C frame that it is given,
// and the Go frame and open zones to which its reports belong.
type lane struct {
	busy  atomic.Bool
	c     cFrame
	frame *game.Frame
	depth int
	zones [maxZoneDepth]game.Zone
}

// lanes are all made beforehand, so that a worker's first call allocates nothing.
type lanes [1 << laneBits]lane

var reportCallback = sync.OnceValue(func() uintptr { return dl.Callback(report) })

func newLanes(players int) *lanes {
	names.init()
	all := new(lanes)
	for i := range all {
		l := &all[i]
		l.c = cFrame{size: uint32(unsafe.Sizeof(l.c)), players: uint32(players), host: uintptr(unsafe.Pointer(l)), report: reportCallback()}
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

// run calls a step, a task or a range. The first two ignore lo and hi.
func (all *lanes) run(fn, context uintptr, f *game.Frame, hasInputs bool, lo, hi int) {
	var first []byte
	if hasInputs {
		_ = f.Input(int(all[0].c.players) - 1) // C reads all the players' bytes unchecked
		first = f.Input(0)
	}
	l := all.claim(f)
	l.frame = f
	l.c.inputs, l.c.inputSize = uintptr(unsafe.Pointer(unsafe.SliceData(first))), uint32(len(first))
	l.c.number, l.c.resimulating, l.c.confirmed, l.c.verifying = int64(f.Number()), f.Resimulating(), f.Confirmed(), f.Verifying()
	dl.Call(fn, context, uintptr(unsafe.Pointer(&l.c)), uintptr(lo), uintptr(hi))
	for l.depth > 0 {
		l.endZone()
	}
	l.frame = nil
	l.busy.Store(false)
}

// report is what the game calls. It ignores kinds from a newer header.
func report(address uintptr) {
	event := (*cEvent)(dl.Pointer(address))
	l := (*lane)(dl.Pointer(event.host))
	if l.frame == nil {
		panic("the game used a frame after its step or task had returned: do not keep the frame")
	}
	switch event.kind {
	case beginZone:
		if l.depth < maxZoneDepth {
			l.zones[l.depth] = l.frame.Zone(names.of(event.name))
		}
		l.depth++
	case endZone:
		if l.depth > 0 {
			l.endZone()
		}
	case fencepost:
		l.frame.Fencepost(names.of(event.name), event.value)
	case startEffect:
		e := (*cEffect)(dl.Pointer(event.effect))
		l.frame.StartEffect(game.Effect{Name: names.of(e.name), ID: e.id, Frames: int(e.frames), At: e.at, ConfirmedOnly: e.confirmedOnly != 0})
	case stopEffect:
		l.frame.StopEffect(names.of(event.name), event.value)
	case observe:
		l.frame.Observe(names.of(event.name), math.Float64frombits(event.value))
	}
}

func (l *lane) endZone() {
	l.depth--
	if l.depth < maxZoneDepth {
		l.zones[l.depth].End()
	}
}
