package fighter

import "github.com/rbbench/rbbench/game"

// Technique: run it on the render frame only. Gameplay reads nothing that these
// tasks write, so the When of each is free to choose, and one that is left out
// of resimulation is left out of the snapshot too.

func (w *world) particleTasks() []game.Task {
	p, spawning, moving := &w.systems, w.particles.spawning(), w.particles.moving()
	emitter := func(name string, run func(*game.Frame), after ...string) game.Task {
		return game.Task{Name: name, After: after, Exclusive: useSystems, When: spawning, Priority: soon, Run: run}
	}
	return []game.Task{
		emitter("particles.age", w.ageSystems),
		emitter("sparks.dust.p1", of(0, w.emitDust), "boxes.p1"),
		emitter("sparks.dust.p2", of(1, w.emitDust), "boxes.p2"),
		emitter("sparks.impacts", w.emitImpactSparks, "damage"),
		emitter("sparks.trails", w.emitTrails, "round"),
		{Name: "petals", After: after("wind", "particles.age", "boxes.p1", "boxes.p2"), When: moving, Split: w.overSystems(p.slots[:p.gusts], 24)},
		{Name: "sparks", After: after("wind", "particles.age", "sparks.dust.p1", "sparks.dust.p2", "sparks.impacts", "sparks.trails"), When: moving, Split: w.overSystems(p.slots[p.gusts:], 8)},
		{Name: "particles.release", When: game.OnConfirm, Run: w.releaseSystems},
	}
}

func (w *world) environmentTasks() []game.Task {
	when, pondRows := w.environment, w.config.pond
	return []game.Task{
		{Name: "wind", Priority: soon, Split: upTo(len(w.wind), 8, w.blowWind)},
		{Name: "grass", After: after("wind", "boxes.p1", "boxes.p2"), When: when, Priority: fillGap, Split: over(&w.grass, 16, w.bendGrass)},
		{Name: "crowd.mood", After: after("round"), When: when, Priority: soon, Run: w.stirCrowd},
		{Name: "crowd", After: after("crowd.mood"), When: when, Split: over(&w.crowd, 24, w.animateCrowd)},
		{Name: "pond.pull", When: when, Split: upTo(pondRows, 4, w.pullWater)},
		{Name: "pond.rise", After: after("pond.pull"), When: when, Split: upTo(pondRows, 4, w.raiseWater)},
		{Name: "pond.splash", After: after("pond.rise", "damage"), When: when, Run: w.splashPond},
		{Name: "camera", After: after("round"), When: when, Priority: soon, Run: w.followFight},

		// A crowd that stands still has nothing to adjust.
		{Name: "ik.crowd", After: after("crowd"), When: max(when, w.ik), Split: over(&w.crowd, 8, w.steadyCrowd)},
		{Name: "chimes", After: after("wind"), When: w.scenery, Split: over(&w.chimes, 16, w.swingChimes)},
		{Name: "banners", After: after("wind"), When: w.cloth, Priority: soon, Split: upTo(bannerCount, bannerCount, w.swingBanners)},
	}
}

func (w *world) bodyTasks(p int, id string) []game.Task {
	return []game.Task{
		{Name: "ik" + id, After: after("floor"), When: w.ik, Run: of(p, w.plantFeet)},
		{Name: "cape" + id, After: after("boxes"+id, "wind"), When: w.cloth, Priority: soon, Run: of(p, w.swingCape)},
	}
}

func (w *world) drawingTasks() []game.Task {
	const render = game.RenderOnly
	return []game.Task{
		{Name: "draw.petals", After: after("camera", "petals"), When: render, Split: upTo(w.systems.gusts, 4, w.drawPetals)},
		{Name: "draw.crowd", After: after("camera", "ik.crowd"), When: render, Split: over(&w.crowd, 2, w.drawCrowd)},
		{Name: "draw.scenery", After: after("camera", "grass", "pond.splash", "chimes", "chime.promote"), When: render, Run: w.drawScenery},
		{Name: "draw.cloth", After: after("camera", "banners", "cape.p1", "cape.p2"), When: render, Run: w.drawCloth},
		{Name: "draw.fight", After: after("camera", "sparks", "rubble.grid", "ik.p1", "ik.p2"), When: render, Run: w.drawFight},
	}
}
