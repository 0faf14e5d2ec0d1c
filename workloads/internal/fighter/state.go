package fighter

import "github.com/rbbench/rbbench/game"

// world is the whole game. Data flows one way: gameplay, then cosmetic, then
// drawing. Nothing reads from a later group.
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

	// Gameplay's workings: saved if their technique is on, and not hashed.
	fibers       [players]fiber
	dentedRows   marks
	arrowsLoosed marks

	// Cosmetic: saved if it is resimulated, and not hashed.
	scene   scene
	crowd   []spectator
	grass   []blade
	pond    []waterCell
	chimes  []chain
	cloths  [players + bannerCount]cloth // the capes, then the banners
	systems particleSystems

	// Indexes: carried from frame to frame but not saved. fixUp rebuilds them.
	liveArrows []int32
	stoneGrid  stoneGrid

	// Scratch: a pass writes these before it reads them.
	bodies   [players]body
	shown    [players]joints
	hits     [players]hitList
	impacts  impactList
	targets  targetSet
	unaimed  int // arrows
	contacts []stoneContact
	wind     windField
	drawing  drawing

	lastVolley volley
}

// duel is the small, hot part of gameplay.
type duel struct {
	match     match
	inputs    [players]controller
	fighters  [players]fighter
	poses     [players]pose
	fireballs [maxFireballs]fireball
	wading    [players]int32 // stones at each fighter's feet
	promoted  promotion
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
	w.initChimes()
	w.initParticles()
	w.initCrowd()
	w.initGrass()
	w.initPond()
	w.initCamera()
	w.initCloth()
	w.initDrawing()
	w.fixUp()
	return w
}

// pieces lists what is saved. What runs only on the render frame never goes
// back in time, so it need not be.
func (w *world) pieces() (pieces []piece) {
	const gameplay, cosmetic = false, true
	add := func(saved bool, name string, cosmetic bool, carry func(*archive)) {
		if saved {
			pieces = append(pieces, piece{name, cosmetic, carry})
		}
	}
	add(true, "duel", gameplay, func(a *archive) { carry(a, just(&w.duel)) })
	add(w.scripts, "scripts", gameplay, func(a *archive) { carry(a, w.fibers[:]) })
	add(true, "arrows", gameplay, func(a *archive) { carryMarked(w, a, w.arrows, w.arrowsLoosed) })
	add(true, "rubble", gameplay, func(a *archive) { carry(a, w.stones) })
	add(true, "floor", gameplay, func(a *archive) { carryMarked(w, a, w.floor, w.dentedRows) })

	environment := w.environment == game.EveryPass
	add(w.particles != untracked, "particles", cosmetic, w.carryParticles)
	add(environment, "pond", cosmetic, func(a *archive) { carry(a, w.pond) })
	add(environment, "grass", cosmetic, func(a *archive) { carry(a, w.grass) })
	add(environment, "crowd", cosmetic, func(a *archive) { carry(a, w.crowd) })
	add(environment, "scene", cosmetic, func(a *archive) { carry(a, just(&w.scene)) })
	add(w.cloth == game.EveryPass, "cloth", cosmetic, func(a *archive) { carry(a, w.cloths[:]) })
	add(w.scenery == game.EveryPass, "chimes", cosmetic, func(a *archive) { carry(a, w.chimes) })
	return pieces
}

// fixUp rebuilds the indexes after a restore, when they still describe the
// frame that was abandoned.
func (w *world) fixUp() {
	w.listLiveArrows()
	w.stoneGrid.build(w.stones)
}
