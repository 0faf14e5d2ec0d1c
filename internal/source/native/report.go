package native

import (
	"sync"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
)

// A library that was built before rbbench.h had a log calls into Go for each event.

const maxLiveDepth = 64 // deeper zones count toward the one around them

var reportCallback = sync.OnceValue(func() uintptr { return dl.Callback(report) })

// report is rbbench_frame's report.
func report(address uintptr) {
	event := (*cEvent)(dl.Pointer(address))
	l := (*lane)(dl.Pointer(event.host))
	if !l.busy.Load() {
		panic(keptFrame)
	}
	switch event.kind {
	case beginZone:
		l.live.begin(l.frame, dl.View(event.name))
	case endZone:
		l.live.end()
	case startEffect:
		effect := (*cEffect)(dl.Pointer(event.effect))
		l.deliver(startEffect, dl.View(effect.name), 0, effect)
	default:
		l.deliver(event.kind, dl.View(event.name), event.value, nil)
	}
}

// liveZones are the open zones of such a library.
type liveZones struct {
	depth int
	open  [maxLiveDepth]game.Zone
}

func (z *liveZones) begin(f *game.Frame, name string) {
	if z.depth < maxLiveDepth {
		z.open[z.depth] = f.Zone(names.of(name))
	}
	z.depth++
}

func (z *liveZones) end() {
	if z.depth == 0 {
		return
	}
	z.depth--
	if z.depth < maxLiveDepth {
		z.open[z.depth].End()
	}
}

func (z *liveZones) endAll() {
	for z.depth > 0 {
		z.end()
	}
}
