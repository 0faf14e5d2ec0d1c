package main

import "github.com/rbbench/rbbench/result"

// scene is a game on a real engine, and its right answer. -parts answers checks
// want and inEngine with timers and perf.
type scene struct {
	engine *engine
	name   string // of its source file
	ticks  int
	want   answer
	// inEngine says that one of the engine's functions holds most of the excess.
	inEngine bool
}

func (sc scene) fullName() string { return sc.engine.name + "-" + sc.name }

// firstScenes were at hand while rbbench's rules were written. They include those
// that were the hardest for them.
var firstScenes = []scene{
	{jolt, "collapse", 220, inCode(125, "simulate"), true},
	{jolt, "crater", 220, inCode(130, "cook_terrain"), true},
	{jolt, "ragdolls", 220, inCode(115, "update_world"), true},
	{jolt, "derby", 200, inCode(117, "update_world"), true},
	// The wave's first save is of snapshot 121, the state before that frame.
	{rapier, "horde", 200, gradual(120, 121, "save"), true},
	{rapier, "hopper", 220, gradual(100, 106, "run_physics"), true},
	{rapier, "rats", 240, inCode(100, "scurry"), true},
	{box2d, "navgrid", 220, periodic(39, 40, "markBlockedCells"), true},
	{box2d, "fire", 180, gradual(90, 108, "radiateHeat"), true},
	{box2d, "coins", 160, afterRestore("indexCoins"), true},
	{chipmunk, "blast", 240, inCode(110, "run_substeps"), true},
	{chipmunk, "mortar", 220, inCode(150, "trace_arc"), true},
	{chipmunk, "quake", 200, inCode(112, "shake_world"), true},
}

// moreScenes were at hand too. They are scored only when asked, to save time.
var moreScenes = []scene{
	{jolt, "hail", 220, inCode(140, "drop_hailstones"), true},
	{jolt, "statue", 200, inCode(152, "shatter"), true},
	{jolt, "fans", 180, inCode(112, "move_fans"), false},
	{jolt, "banner", 200, inCode(132, "update_world"), true},
	{jolt, "turf", 220, periodic(66, 42, "water_turf"), true},
	{rapier, "bowler", 220, inCode(135, "rehearse_throws"), true},
	{rapier, "doodle", 180, inCode(112, "solidify_drawing"), true},
	{rapier, "dusk", 170, inCode(96, "shine_lamps"), true},
	{rapier, "gust", 190, inCode(128, "blow_wind"), true},
	{box2d, "sight", 200, afterRestore("traceSightLines"), true},
	{box2d, "sonar", 270, periodic(70, 55, "sweepSector"), true},
	{box2d, "tripwires", 190, gradual(80, 85, "checkWires"), true},
	{box2d, "foam", 210, inCode(104, "clingToBodies"), true},
	{box2d, "airdrop", 220, periodic(65, 48, "pickLandingSite"), true},
	{box2d, "magnet", 200, gradual(90, 104, "simulateScrap"), true},
	{chipmunk, "cave", 220, inCode(125, "add_ledges"), true},
	{chipmunk, "net", 220, inCode(105, "solve"), true},
	{chipmunk, "flood", 190, gradual(95, 96, "lift_bodies"), true},
	{chipmunk, "prism", 180, inCode(128, "shine_beams"), true},
	{chipmunk, "crane", 220, periodic(64, 47, "find_free_spot"), true},
	{rapier, "keep", 220, gradual(114, 115, "simulate_siege"), true},
	{rapier, "grapeshot", 250, periodic(72, 52, "advance_battle"), true},
	{box2d, "lightning", 220, inCode(137, "forkBolt"), true},
	{jolt, "lottery", 230, periodic(73, 58, "update_world"), true},
	{rapier, "slimes", 210, inCode(104, "tick_world"), true},
	{box2d, "maze", 240, periodic(83, 61, "growHedges"), true},
	{box2d, "cobweb", 220, gradual(97, 99, "moveBodies"), true},
	{chipmunk, "frost", 220, inCode(143, "measure_ice"), true},
	{chipmunk, "sardines", 220, gradual(105, 117, "follow_neighbours"), true},
}

// freshScenes were written after the last change to the rules, and are scored apart.
var freshScenes = []scene{
	{rapier, "mine", 180, afterRestore("assemble_rock"), true},
	{rapier, "pinata", 220, inCode(107, "advance_party"), true},
	{rapier, "customs", 260, periodic(77, 56, "expose_strip"), true},
	{box2d, "forklift", 220, inCode(146, "untangleKegs"), false},
	{box2d, "curling", 220, inCode(92, "previewThrow"), true},
	{box2d, "carousel", 200, inCode(118, "runFairground"), true},
	{jolt, "igloo", 160, afterRestore("stack_blocks"), true},
	{jolt, "pinata", 220, inCode(101, "update_world"), true},
	{chipmunk, "grocer", 220, inCode(134, "settle_heap"), true},
	{chipmunk, "ivy", 200, gradual(88, 92, "sway"), true},
	{chipmunk, "reactor", 250, periodic(71, 53, "irradiate"), true},
}

func gradual(earliest, latest int, function string) answer {
	return answer{Frame: earliest, Latest: latest, Cause: result.CauseCode, Function: function}
}

func periodic(first, period int, function string) answer {
	return answer{Frame: first, Period: period, Cause: result.CauseCode, Function: function}
}

func afterRestore(function string) answer {
	return answer{Frame: noFrame, AfterRestore: true, Cause: result.CauseCode, Function: function}
}
