package jit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestNamesAreAsProgrammersWriteThem(t *testing.T) {
	for _, c := range []struct {
		listed, want string
		origin       Origin
		tier         Tier
	}{
		{"JS:~spawnStorm /no such/tug.js:12:20", "spawnStorm", Source, Cold},
		{"JS:^spawnStorm /no such/tug.js:12:20", "spawnStorm", Source, Cold},
		{"JS:*spawnStorm file:///no%20such/tug.js:12:20", "spawnStorm", Source, Optimized},
		{"JS:*get speed /no such/tug.js:12:20", "speed", Source, Optimized},
		{"JS:*get /no such/tug.js:12:20", "get", Source, Optimized},
		{"JS:*set file:///no%20such/tug.js:12:20", "set", Source, Optimized},
		{"JS:~spawn wave /no such/tug.js:12:20", "spawn wave", Source, Cold},
		{"JS:~inEval :12:20", "inEval", Source, Cold},
		{"JS:~ /no such/tug.js:12:1", "tug.js:(anonymous)", Source, Cold},
		{"JS:~readSync node:fs:12:18", "readSync", Runtime, Cold},
		{"JS:wasm-function[32]-32-liftoff", "wasm-function[32]", WebAssembly, Cold},
		{"JS:duel::solve::h0123456789abcdef-7-turbofan", "duel::solve", WebAssembly, Optimized},
		{"Builtin:ArrayPrototypeSort", "Builtin:ArrayPrototypeSort", Runtime, Untiered},

		{"void [Tug] Game::SpawnStorm(int32)[QuickJitted]", "Game.SpawnStorm", Source, Cold},
		{"instance float64 [Tug] Tug.Game::SpawnStorm(class [Tug]Tug.Body[])[OptimizedTier1OSR]", "Tug.Game.SpawnStorm", Source, Optimized},
		{"instance void [Tug] Tug.Pool`1[System.__Canon]::Grow(!0)[OptimizedTier1]", "Tug.Pool.Grow", Source, Optimized},
		{"instance valuetype [System.Runtime]System.Span`1<int32> [Tug] Tug.Game+Grid::Cells()[MinOptJitted]", "Tug.Game.Grid.Cells", Source, Untiered},
		{"instance void [Tug] Tug.Game+<>c::<Step>b__3_0(int32)[QuickJitted]", "Tug.Game.Step.(anonymous)", Source, Cold},
		{"void [Tug] Program::<<Main>$>g__SpawnStorm|0_1()[QuickJitted]", "Program.SpawnStorm", Source, Cold},
		{"instance bool [Tug] Tug.Game+<Waves>d__4::MoveNext()[Optimized]", "Tug.Game.Waves", Source, Optimized},
		{"void [System.Private.CoreLib] System.Array::Sort(!!0[])[OptimizedTier1]", "System.Array.Sort", Runtime, Optimized},
		{"GenerateResolveStub<Tug.IBody::Move>", "GenerateResolveStub<Tug.IBody::Move>", Runtime, Untiered},
		{"void [Tug] Tug.Game::jump_on_trampoline()[Optimized]", "Tug.Game.jump_on_trampoline", Source, Optimized},

		{"Tug.Game:SpawnStorm (int,Tug.Body[])", "Tug.Game.SpawnStorm", Source, Untiered},
		{"Tug.Pool`1<System.Collections.Generic.KeyValuePair`2<int, int>>:Grow<int> (int)", "Tug.Pool.Grow", Source, Untiered},
		{"Tug.Game/<Step>c__AnonStorey0:<>m__0 (int)", "Tug.Game.Step.(anonymous)", Source, Untiered},
		{"Tug.Game:<Step>m__0 (int)", "Tug.Game.Step.(anonymous)", Source, Untiered},
		{"Systems.Wind:Blow ()", "Systems.Wind.Blow", Source, Untiered},
		{"System.Collections.Generic.Dictionary`2<int, System.Threading.Tasks.Task>:.ctor ()", "System.Collections.Generic.Dictionary.ctor", Runtime, Untiered},
		{"(wrapper alloc) object:AllocSmall (intptr,intptr)", "(wrapper alloc) object:AllocSmall (intptr,intptr)", Runtime, Untiered},
		{"generic_trampoline_jit", "generic_trampoline_jit", Runtime, Untiered},

		{"py::step:/game/tug.py", "py::step:/game/tug.py", Source, Untiered},
	} {
		f := parseName(c.listed)
		f.code = new(Code)
		got := f.named()
		if got.Function != c.want || f.Origin != c.origin || f.Tier != c.tier {
			t.Errorf("%s is %s, of origin %d in tier %d", c.listed, got.Function, f.Origin, f.Tier)
		}
		if got.File != "" && c.origin == Source && (got.File != "/no such/tug.js" || got.Start != 12) {
			t.Errorf("%s is at %s:%d", c.listed, got.File, got.Start)
		}
	}
}

func TestAScriptGivesClassesAndTheOwnersOfClosures(t *testing.T) {
	for _, lineEnd := range []string{"\n", "\r\n"} {
		wantOwners(t, lineEnd)
	}
}

func wantOwners(t *testing.T, lineEnd string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "tug.js")
	const text = `export class World extends Base {
  step(frame) {
    for (const body of this.bodies) {
      body.parts.forEach((part) => {
      });
    }
  }
}
const spawn = (n) => {
  return list.map(function (x) {});
};
serve({
  step(frame) {},
});
class Wind {
// class Gust {
/*
 * Commented out.
 */
  blow(
    frame,
  ) {
    gusts.forEach((gust) => {});
  }
  rest() { gusts.forEach((gust) => {}); }
}
const calm = (list) => list.map((gust) => 0);`
	if err := os.WriteFile(file, []byte(strings.ReplaceAll(text, "\n", lineEnd)), 0o600); err != nil {
		t.Fatal(err)
	}
	for listed, want := range map[string]string{
		"step " + file + ":2:7": "World.step", " " + file + ":4:26": "World.step.(anonymous)", "World " + file + ":1:1": "World",
		" " + file + ":10:28": "spawn.(anonymous)", "step " + file + ":13:7": "step", "gone " + file + ":99:1": "gone",
		"blow " + file + ":20:7": "Wind.blow", " " + file + ":23:19": "Wind.blow.(anonymous)",
		" " + file + ":25:26": "Wind.rest.(anonymous)", " " + file + ":27:33": "calm.(anonymous)", " " + file + ":27:1": "tug.js:(anonymous)",
	} {
		f := parseName("JS:*" + listed)
		if f.code = new(Code); f.named().Function != want {
			t.Errorf("%s is %s, want %s", listed, f.named().Function, want)
		}
	}
}

func TestARuntimesWorkIsKnownByName(t *testing.T) {
	for function, want := range map[string][2]bool{
		"v8::internal::Heap::CollectGarbage":                          {true, false},
		"v8::internal::ScavengerCollector::JobTask::Run":              {true, false},
		"v8::internal::Heap::AllocateExternalBackingStore":            {false, false},
		"v8::internal::Runtime_CompileLazy":                           {false, true},
		"generic_trampoline_jit":                                      {false, true},
		"(wrapper managed-to-native) System.GC:InternalCollect (int)": {true, false},
		"Builtins_ArrayPrototypeSort":                                 {false, false},
	} {
		if got := [2]bool{Collects(function), Compiles(function, "/usr/bin/node")}; got != want {
			t.Errorf("%s collects and compiles: %v", function, got)
		}
	}
}
