package fighter

import (
	"slices"

	"github.com/rbbench/rbbench/game"
)

// Gameplay is a long chain of short tasks that most others wait for, so it
// goes first. Tasks that wait for nothing go last, to fill the gaps.
const (
	urgent  = 2
	soon    = 1
	fillGap = -1
)

// Resources that tasks take in turn.
var (
	useSky       = []string{"sky"} // there is room for one storm
	useFireballs = []string{"fireball pool"}
	useSparks    = []string{"spark pool"}
)

func (w *world) tasks() []game.Task {
	return slices.Concat(
		w.playerTasks(0, ".p1"), w.playerTasks(1, ".p2"),
		w.gameplayTasks(), w.cosmeticTasks(), w.presentationTasks())
}

func (w *world) playerTasks(p int, id string) []game.Task {
	of := func(run func(*game.Frame, int)) func(*game.Frame) {
		return func(f *game.Frame) { run(f, p) }
	}
	return []game.Task{
		{Name: "input" + id, Priority: urgent, Run: of(w.readInput)},
		{Name: "control" + id, After: after("input" + id), Exclusive: useSky, Priority: urgent, Run: of(w.control)},
		{Name: "animate" + id, After: after("control" + id), Priority: urgent, Run: of(w.animate)},
		{Name: "skeleton" + id, After: after("animate"+id, "movement"), Priority: urgent, Run: of(w.placeSkeleton)},
		{Name: "boxes" + id, After: after("skeleton" + id), Priority: urgent, Run: of(w.placeBoxes)},
		{Name: "cast" + id, After: after("boxes" + id), Exclusive: useFireballs, Priority: urgent, Run: of(w.castFireball)},
		{Name: "sparks.dust" + id, After: after("boxes" + id), Exclusive: useSparks, Priority: soon, Run: of(w.emitDust)},
		{Name: "cape" + id, After: after("boxes"+id, "wind"), When: game.RenderOnly, Priority: soon, Run: of(w.swingCape)},
	}
}

var bothBodies = after("boxes.p1", "boxes.p2")

func (w *world) gameplayTasks() []game.Task {
	return []game.Task{
		{Name: "movement", After: after("control.p1", "control.p2"), Priority: urgent, Run: w.moveFighters},
		{Name: "super", After: after("movement"), Priority: urgent, Run: w.spawnStorm},
		{Name: "strikes", After: bothBodies, Priority: urgent, Run: w.findStrikes},
		{Name: "fireballs", After: after("cast.p1", "cast.p2", "strikes"), Priority: urgent, Run: w.moveFireballs},
		{Name: "arrows.fly", After: after("super", "boxes.p1", "boxes.p2"), Priority: urgent, Split: over(&w.liveArrows, 4, w.flyArrows)},
		{Name: "arrows.land", After: after("arrows.fly", "fireballs"), Priority: urgent, Run: w.landArrows},
		{Name: "damage", After: after("arrows.land"), Priority: urgent, Run: w.applyHits},
		{Name: "round", After: after("damage"), Priority: urgent, Run: w.judgeRound},
		{Name: "rubble.collide", After: bothBodies, Priority: soon, Split: over(&w.stones, 8, w.collideStones)},
		{Name: "rubble.move", After: after("rubble.collide", "damage"), Priority: soon, Split: over(&w.stones, 2, w.moveStones)},
		{Name: "rubble.grid", After: after("rubble.move", "round"), Priority: soon, Run: w.indexStones},
		// The floor changes last, when everything that stands on it is done.
		{Name: "floor", After: after("rubble.move", "round"), Priority: soon, Run: w.dentFloor},
	}
}

func (w *world) cosmeticTasks() []game.Task {
	pondRows := func() int { return len(w.pond) / pondWidth }
	return []game.Task{
		{Name: "wind", Priority: soon, Split: &game.Split{Len: func() int { return len(w.wind) }, Run: w.blowWind}},
		{Name: "petals", After: after("wind", "boxes.p1", "boxes.p2"), Split: over(&w.petals, 16, w.driftPetals)},
		{Name: "grass", After: after("wind", "boxes.p1", "boxes.p2"), Priority: fillGap, Split: over(&w.grass, 16, w.bendGrass)},
		{Name: "sparks.impacts", After: after("damage"), Exclusive: useSparks, Priority: soon, Run: w.emitImpactSparks},
		{Name: "sparks.trails", After: after("round"), Exclusive: useSparks, Priority: soon, Run: w.emitTrails},
		{
			Name: "sparks", After: after("wind", "sparks.impacts", "sparks.trails", "sparks.dust.p1", "sparks.dust.p2"),
			Split: &game.Split{Len: func() int { return maxSparks }, Run: w.moveSparks, Chunks: 4},
		},
		{Name: "crowd.mood", After: after("round"), Priority: soon, Run: w.stirCrowd},
		{Name: "crowd", After: after("crowd.mood"), Split: over(&w.crowd, 24, w.animateCrowd)},
		{Name: "pond.pull", Split: &game.Split{Len: pondRows, Run: w.pullWater, Chunks: 4}},
		{Name: "pond.rise", After: after("pond.pull"), Split: &game.Split{Len: pondRows, Run: w.raiseWater, Chunks: 4}},
		{Name: "pond.splash", After: after("pond.rise", "damage"), Run: w.splashPond},
		{Name: "camera", After: after("round"), Priority: soon, Run: w.followFight},
		{Name: "sound", After: after("round"), Run: w.makeSounds},
	}
}

func (w *world) presentationTasks() []game.Task {
	const render = game.RenderOnly
	return []game.Task{
		{
			Name: "banners", After: after("wind"), When: render, Priority: soon,
			Split: &game.Split{Len: func() int { return bannerCount }, Run: w.swingBanners, Chunks: bannerCount},
		},
		{Name: "draw.petals", After: after("camera", "petals"), When: render, Split: over(&w.petals, 4, w.drawPetals)},
		{Name: "draw.crowd", After: after("camera", "crowd"), When: render, Split: over(&w.crowd, 2, w.drawCrowd)},
		{Name: "draw.scenery", After: after("camera", "grass", "pond.splash"), When: render, Run: w.drawScenery},
		{Name: "draw.cloth", After: after("camera", "banners", "cape.p1", "cape.p2"), When: render, Run: w.drawCloth},
		{Name: "draw.fight", After: after("camera", "sparks", "rubble.grid"), When: render, Run: w.drawFight},
	}
}

func after(tasks ...string) []string { return tasks }

// over splits run over the elements that *items holds when the task starts.
func over[T any](items *[]T, chunks int, run func(f *game.Frame, lo, hi int)) *game.Split {
	return &game.Split{Len: func() int { return len(*items) }, Run: run, Chunks: chunks}
}
