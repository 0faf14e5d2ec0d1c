package main

import (
	"encoding/binary"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

const (
	spiderWakesFrame = 97
	cocoons          = 36
	threadsPerFrame  = 48
	silkFrequency    = 0.1 // hertz
	silkShrinkage    = 0.97
)

// cobweb has a spider that ties its cocoons to each other, with more threads in each
// frame until the match ends. Every thread is a springy joint: a ramp, in the
// engine's step.
type cobweb struct {
	*warehouse
	threads []box2d.B2JointInterface
}

func cocoonHome(cocoon int) box2d.B2Vec2 {
	return vec(float64(8+cocoon%6*8), float64(9+cocoon/6*8))
}

func newCobweb() game.Game {
	g := &cobweb{warehouse: newWarehouse()}
	for cocoon := range cocoons {
		g.addMover(disc(0.5), cocoonHome(cocoon))
	}
	return g
}

func (g *cobweb) Step(f *game.Frame) {
	g.steerPlayers(f)
	if f.Number() >= spiderWakesFrame {
		zone := f.Zone("spinThreads")
		g.spinThreads(len(g.threads) + threadsPerFrame)
		zone.End()
	}
	g.moveBodies(f)
}

// spinThreads grows or cuts the web to a number of threads. The spider always
// spins them in the same order, so that number is all that need be saved.
func (g *cobweb) spinThreads(count int) {
	for last := len(g.threads) - 1; last >= count; last-- {
		g.world.DestroyJoint(g.threads[last])
		g.threads = g.threads[:last]
	}
	for thread := len(g.threads); thread < count; thread++ {
		from := thread % cocoons
		to := (from + 1 + thread/cocoons%(cocoons-1)) % cocoons
		silk := box2d.MakeB2DistanceJointDef()
		silk.BodyA, silk.BodyB, silk.CollideConnected = g.movers[players+from], g.movers[players+to], true
		silk.Length = silkShrinkage * box2d.B2Vec2Distance(cocoonHome(from), cocoonHome(to))
		silk.FrequencyHz = silkFrequency
		g.threads = append(g.threads, g.world.CreateJoint(&silk))
	}
}

func (g *cobweb) Save(dst []byte) []byte {
	return binary.LittleEndian.AppendUint32(g.warehouse.Save(dst), uint32(len(g.threads)))
}

func (g *cobweb) Load(src []byte) error {
	var count [4]byte
	if err := g.loadBodies(src, count[:]); err != nil {
		return err
	}
	g.spinThreads(int(binary.LittleEndian.Uint32(count[:])))
	return nil
}
