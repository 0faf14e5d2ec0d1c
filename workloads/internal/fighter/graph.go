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
	useSystems   = []string{"particle systems"}
)

func (w *world) tasks() []game.Task {
	return slices.Concat(
		w.playerTasks(0, ".p1"), w.playerTasks(1, ".p2"), w.gameplayTasks(),
		w.particleTasks(), w.environmentTasks(), w.bodyTasks(0, ".p1"), w.bodyTasks(1, ".p2"), w.drawingTasks())
}

func (w *world) playerTasks(p int, id string) []game.Task {
	return []game.Task{
		{Name: "input" + id, Priority: urgent, Run: of(p, w.readInput)},
		{Name: "control" + id, After: after("input" + id), Exclusive: useSky, Priority: urgent, Run: of(p, w.control)},
		{Name: "animate" + id, After: after("control" + id), Priority: urgent, Run: of(p, w.animate)},
		{Name: "skeleton" + id, After: after("animate"+id, "movement"), Priority: urgent, Run: of(p, w.placeSkeleton)},
		{Name: "boxes" + id, After: after("skeleton" + id), Priority: urgent, Run: of(p, w.placeBoxes)},
		{Name: "cast" + id, After: after("boxes" + id), Exclusive: useFireballs, Priority: urgent, Run: of(p, w.castFireball)},
	}
}

var bothBodies = after("boxes.p1", "boxes.p2")

func (w *world) gameplayTasks() []game.Task {
	return []game.Task{
		{Name: "movement", After: after("control.p1", "control.p2"), Priority: urgent, Run: w.moveFighters},
		{Name: "super", After: after("movement"), Priority: urgent, Run: w.spawnStorm},
		w.aimingTask(),
		{Name: "strikes", After: bothBodies, Priority: urgent, Run: w.findStrikes},
		{Name: "fireballs", After: after("cast.p1", "cast.p2", "strikes"), Priority: urgent, Run: w.moveFireballs},
		{Name: "arrows.fly", After: after("super.aim", "boxes.p1", "boxes.p2"), Priority: urgent, Split: over(&w.liveArrows, 4, w.flyArrows)},
		{Name: "arrows.land", After: after("arrows.fly", "fireballs"), Priority: urgent, Run: w.landArrows},
		{Name: "chime.drop", After: after("arrows.land"), Priority: urgent, Run: w.dropChime},
		{Name: "damage", After: after("chime.drop"), Priority: urgent, Run: w.applyHits},
		{Name: "chime.promote", After: after("damage"), Priority: urgent, Run: w.promoteChime},
		{Name: "round", After: after("damage"), Priority: urgent, Run: w.judgeRound},
		{Name: "rubble.collide", After: bothBodies, Priority: soon, Split: over(&w.stones, 8, w.collideStones)},
		{Name: "rubble.move", After: after("rubble.collide", "damage"), Priority: soon, Split: over(&w.stones, 2, w.moveStones)},
		{Name: "rubble.grid", After: after("rubble.move", "round"), Priority: soon, Run: w.indexStones},
		// The floor changes last, when everything that stands on it is done.
		{Name: "floor", After: after("rubble.move", "round"), Priority: soon, Run: w.dentFloor},
		{Name: "sound", After: after("round"), Run: w.makeSounds},
	}
}

func of(p int, run func(*game.Frame, int)) func(*game.Frame) {
	return func(f *game.Frame) { run(f, p) }
}

func after(tasks ...string) []string { return tasks }

// over splits run over the elements that *items holds when the task starts.
func over[T any](items *[]T, chunks int, run func(f *game.Frame, lo, hi int)) *game.Split {
	return &game.Split{Len: func() int { return len(*items) }, Run: run, Chunks: chunks}
}

func upTo(n, chunks int, run func(f *game.Frame, lo, hi int)) *game.Split {
	return &game.Split{Len: func() int { return n }, Run: run, Chunks: chunks}
}
