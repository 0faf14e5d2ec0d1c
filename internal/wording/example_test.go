package wording

import "testing"

func TestExamplesOnWindows(t *testing.T) {
	for linux, windows := range map[string]string{
		`as in 'make libgame.so && cp libgame.so "$RBBENCH_BASE"'`: `as in "make game.dll && copy game.dll %RBBENCH_BASE%"`,
		`bisect ./libgame.so --base-build ./build.sh`:              `bisect game.dll --base-build build.cmd`,
		`verify --ignore 'stats.*' # not the game's`:               `verify --ignore "stats.*" # not the game's`,
		`put this line in $PROFILE`:                                `put this line in $PROFILE`,
	} {
		if got := exampleOn("windows", linux); got != windows {
			t.Errorf("got %s, want %s", got, windows)
		}
		if got := exampleOn("linux", linux); got != linux {
			t.Errorf("on Linux got %s, want %s", got, linux)
		}
	}
}
