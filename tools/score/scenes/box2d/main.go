// Command box2d is rbbench with the scenes on the Go port of Box2D.
package main

import (
	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/tools/score/straight"
)

func main() {
	scenes := []game.Workload{
		scene("box2d-navgrid", newNavGrid),
		scene("box2d-sight", newSight),
		scene("box2d-fire", newFire),
		scene("box2d-sonar", newSonar),
		scene("box2d-tripwires", newTripwires),
		scene("box2d-foam", newFoam),
		scene("box2d-airdrop", newAirdrop),
		scene("box2d-coins", newCoins),
		scene("box2d-magnet", newMagnet),
		scene("box2d-lightning", newLightning),
		scene("box2d-maze", newMaze),
		scene("box2d-cobweb", newCobweb),
		scene("box2d-forklift", newForklift),
		scene("box2d-curling", newCurling),
		scene("box2d-carousel", newCarousel),
	}
	straight.TimeIfAsked(scenes...)
	rbbench.Main(scenes...)
}

func scene(name string, start func() game.Game) game.Workload {
	return game.Workload{
		Name: name, Players: players, InputSize: game.PadSize,
		New: func(game.Setup) (game.Game, error) { return start(), nil },
	}
}
