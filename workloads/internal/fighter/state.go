package fighter

import "github.com/rbbench/rbbench/game"

// world is the whole game. Data flows one way: gameplay, then cosmetic, then
// presentation. Nothing reads from a later group.
//
// Saved types hold only 32-bit fields and arrays of them. So they have no
// pointers, which lets them copy in bulk, and no padding, whose stray bytes
// would be hashed.
type world struct {
	config

	// Gameplay: saved and hashed.
	duel   duel
	arrows []arrow
	stones []stone
	floor  []fix

	// Cosmetic: saved, not hashed.
	scene  scene
	petals []particle
	sparks sparkPool
	crowd  []spectator
	grass  []blade
	pond   []waterCell

	// Indexes: carried from frame to frame but not saved. fixUp rebuilds them.
	liveArrows []int32
	stoneGrid  stoneGrid

	// Scratch: every pass writes these before it reads them.
	bodies   [players]body
	hits     [players]hitList
	impacts  impactList
	targets  []vec
	contacts []stoneContact
	wind     windField

	// Presentation: never rolled back.
	capes   [players]cloth
	banners [bannerCount]cloth
	drawing drawing
}

// duel is the small, hot part of gameplay.
type duel struct {
	match     match
	inputs    [players]controller
	fighters  [players]fighter
	poses     [players]pose
	fireballs [maxFireballs]fireball
	wading    [players]int32 // stones at each fighter's feet
}

// scene is the small cosmetic state.
type scene struct {
	camera     camera
	excitement fix
}

func newWorld(c config) *world {
	w := &world{config: c}
	w.initMatch()
	w.initFloor()
	w.initArrows()
	w.initRubble()
	w.initPetals()
	w.initCrowd()
	w.initGrass()
	w.initPond()
	w.initCamera()
	w.initCloth()
	w.initDrawing()
	w.fixUp()
	return w
}

func (w *world) parts() []game.Part {
	return []game.Part{
		gameplayPart("duel", bytesOf(&w.duel)),
		gameplayPart("arrows", bytesOfSlice(w.arrows)),
		gameplayPart("rubble", bytesOfSlice(w.stones)),
		gameplayPart("floor", bytesOfSlice(w.floor)),
		cosmeticPart("petals", bytesOfSlice(w.petals)),
		cosmeticPart("pond", bytesOfSlice(w.pond)),
		cosmeticPart("grass", bytesOfSlice(w.grass)),
		cosmeticPart("crowd", bytesOfSlice(w.crowd)),
		cosmeticPart("sparks", bytesOf(&w.sparks)),
		cosmeticPart("scene", bytesOf(&w.scene)),
	}
}

// fixUp rebuilds the indexes after a restore, when they still describe the
// frame that was abandoned.
func (w *world) fixUp() {
	w.listLiveArrows()
	w.stoneGrid.build(w.stones)
}
