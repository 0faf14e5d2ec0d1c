package blame

import (
	"cmp"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// programSide has a sample for each stack, of calls that are name|file|library, outermost first.
func programSide(stacks map[string]int64) Side {
	p, functions := new(profile.Profile), map[string]*profile.Location{}
	for stack, count := range stacks {
		s := &profile.Sample{Value: []int64{count, count * 1000}, Label: map[string][]string{StateLabel: {Running}, ProgramLabel: {"game"}}}
		for call := range strings.SplitSeq(stack, " > ") {
			if functions[call] == nil {
				parts := strings.Split(call+"||", "|")
				functions[call] = &profile.Location{
					Mapping: &profile.Mapping{File: cmp.Or(parts[2], symbols.Compiled)},
					Line:    []profile.Line{{Function: &profile.Function{Name: parts[0], Filename: parts[1]}}},
				}
			}
			s.Location = append([]*profile.Location{functions[call]}, s.Location...)
		}
		p.Sample = append(p.Sample, s)
	}
	return Side{Profile: p, Iterations: 1}
}

func TestAProgramsCulpritIsItsOwn(t *testing.T) {
	const (
		js   = "main|/g/main.js > serve|/g/node_modules/rbbench/lib/serve.js > step|/g/game.js > "
		c    = "_start||/g/game > main|/g/main.c|/g/game > rbbench_serve|/g/rbbench.h|/g/game > step|/g/game.c|/g/game > "
		rust = "duel::main|/g/src/main.rs|/g/game > rbbench::program::serve|/r/sdk/rust/src/program.rs|/g/game > "
	)
	for stack, want := range map[string]string{
		js + "storm|/g/game.js > rayCast|/g/node_modules/planck/dist/planck.js":                                 "storm",
		js + "storm|/g/game.js > step|/g/node_modules/@dim/rapier/rapier.mjs > wasm-function[3]||[WebAssembly]": "storm",
		js + "duel::solve||[WebAssembly]":                                                                            "duel::solve",
		js + "storm|/g/game.js > v8::internal::Heap::CollectGarbage||/usr/bin/node":                                  "storm",
		js + "storm|/g/game.js > Frame.observe|/r/sdk/js/lib/frame.js":                                               "storm",
		"main|/g/main.js > serve|/g/node_modules/rbbench/lib/serve.js > copy|/g/node_modules/rbbench/lib/slots.js":   "",
		"Tug.Main > Rbbench.Session.Serve > Tug.Game.Storm > System.Array.Sort||[runtime]":                           "Tug.Game.Storm",
		"Tug.Main > Rbbench.Session.Serve > Tug.Game.Storm > libcoreclr.so+0x10||/usr/lib/libcoreclr.so":             "Tug.Game.Storm",
		c + "storm|/g/game.c|/g/game > b2Step|/g/third_party/box2d/world.c|/g/game":                                  "storm",
		rust + "duel::storm|/g/src/main.rs|/g/game > rapier::step|/c/registry/src/index/rapier-1/src/lib.rs|/g/game": "duel::storm",
	} {
		f := Compare(programSide(map[string]int64{stack: 100}), programSide(nil))
		if f.Function != want || len(f.Stack) > 0 && strings.Contains(strings.ToLower(f.Stack[0]), "main") {
			t.Errorf("%s: got %q below %v, want %q", stack, f.Function, f.Stack, want)
		}
	}
}

func TestScriptsMatchAcrossFoldersAndNamesakesStayApart(t *testing.T) {
	build := func(folder string, wind int64) Side {
		step := "step|" + folder + "/game.js > "
		return programSide(map[string]int64{step + "update|" + folder + "/wind.js": wind, step + "update|" + folder + "/rope.js": 5000})
	}
	if f := Changed(build("/head", 6000), build("/base", 5000)); f.Function != "wind.js:update" || f.Excess != 1000*1000 {
		t.Errorf("got %+v", f)
	}
}

func TestAScriptMatchesItsCopyUnderAnotherName(t *testing.T) {
	build := func(file string, solve int64) Side {
		return programSide(map[string]int64{"step|" + file + " > blow|" + file: 9000, "step|" + file + " > solve|" + file: solve})
	}
	if f := Changed(build("/g/index-b2.js", 2000), build("/g/index-a1.js", 1000)); f.Function != "solve" || f.Excess != 1000*1000 {
		t.Errorf("got %+v", f)
	}
}
