package fighter

import "github.com/rbbench/rbbench/game"

// pose is each bone's turn against its parent.
type pose struct {
	turns [boneCount]quat
	drop  fix // of the pelvis
}

// blend moves p the fraction t of the way to other.
func (p *pose) blend(other *pose, t fix) {
	for b := range p.turns {
		p.turns[b] = p.turns[b].blend(other.turns[b], t)
	}
	p.drop = p.drop.lerp(other.drop, t)
}

type keyframe struct {
	frame int32
	pose  pose
}

// clip is keyframes in order, the first at frame 0.
type clip []keyframe

// sample sets out to the pose at a frame. It holds the last key.
func (c clip) sample(frame int32, out *pose) {
	i := 0
	for i+1 < len(c) && c[i+1].frame <= frame {
		i++
	}
	*out = c[i].pose
	if i+1 < len(c) {
		t := fix(frame-c[i].frame) * one / fix(c[i+1].frame-c[i].frame)
		out.blend(&c[i+1].pose, t.ease())
	}
}

// loop is sample for a clip that repeats.
func (c clip) loop(frame int32, out *pose) { c.sample(frame%c[len(c)-1].frame, out) }

// animate eases the fighter's pose towards its action's clip. The pose depends
// on the last one and places the boxes, so it is gameplay state.
func (w *world) animate(_ *game.Frame, p int) {
	me := &w.duel.fighters[p]
	var target pose
	rate := 35 * one / 100
	switch me.action {
	case attacking:
		moveClips[me.move].sample(me.clock, &target)
		rate = 80 * one / 100 // the limb must be out by the first active frame
	case standing, walking:
		actionClips[me.action].loop(me.clock, &target)
	default:
		actionClips[me.action].sample(me.clock, &target)
	}
	w.duel.poses[p].blend(&target, rate)
}
