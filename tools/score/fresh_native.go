package main

func init() {
	freshScenes = append(freshScenes, []scene{
		{jolt, "rally", 220, inCode(100, "update_world"), true},
		{jolt, "grapeshot", 250, periodic(75, 52, "update_world"), false},
		{jolt, "bunker", 200, afterRestore("weld_walls"), true},
		{chipmunk, "cargo", 220, gradual(90, 120, "move_cargo"), true},
		{chipmunk, "pinata", 220, inCode(135, "advance_space"), true},
		{chipmunk, "rematch", 220, inCode(145, "settle_crates"), true},
	}...)
}
