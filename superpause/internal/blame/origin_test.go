package blame

import (
	"os"
	"path"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/rbbench/rbbench/internal/machine"
)

func TestGoDependenciesAreKnown(t *testing.T) {
	info := &debug.BuildInfo{Main: debug.Module{Path: "example.com/duel/bench"}, Deps: []*debug.Module{
		{Path: "example.com/duel", Version: "v1.0.0"},
		{Path: "example.com/rules.v2", Version: "v0.0.0", Replace: &debug.Module{Path: "../rules", Version: "(devel)"}},
		{Path: "example.com/box", Version: "v1.0.0"},
		{Path: "example.com/fork", Version: "v1.0.0", Replace: &debug.Module{Path: "example.com/other", Version: "v1.0.1"}},
		{Path: "example.com/copy", Version: "v1.0.0", Replace: &debug.Module{Path: "./third_party/copy", Version: "(devel)"}},
	}}
	o := &origins{entry: "/deps/duel/bench/main.go", build: info}
	for _, c := range []struct {
		function, file string
		want           bool
	}{
		{"example.com/box.Step", "/go/pkg/mod/example.com/box@v1.0.0/world.go", true},
		{"example.com/box.Step", "example.com/box@v1.0.0/world.go", true},
		{"example.com/box.Step", "/deps/duel/bench/vendor/example.com/box/world.go", true},
		{"example.com/fork.Step", "example.com/fork@v1.0.0/world.go", true},
		{"example.com/copy.Step", "example.com/copy@v1.0.0/world.go", true},
		{"example.com/copy.Step", "/deps/duel/bench/third_party/copy/world.go", true},
		{"example.com/rules%2ev2.Step", "/deps/rules/step.go", false},
		{"example.com/rules%2ev2.Step", "example.com/rules.v2@v0.0.0/step.go", false},
		{"example.com/rules.v2/ai.Plan", "/deps/duel/bench/vendor/example.com/rules.v2/ai/plan.go", false},
		{"example.com/duel/ai.Plan", "/go/pkg/mod/example.com/duel@v1.0.0/ai/plan.go", false},
		{machine.Module + "/workloads/internal/fighter.step", "/go/pkg/mod/" + machine.Module + "@v1.0.0/workloads/internal/fighter/a.go", false},
	} {
		if got := o.dependency(&code{name: c.function, file: c.file}); (got != "") != c.want {
			t.Errorf("%s in %s is of dependency %q", c.function, c.file, got)
		}
	}
}

func TestNativeDependenciesAreKnown(t *testing.T) {
	top := filepath.ToSlash(t.TempDir())
	for _, mark := range []string{"repo/.git", "repo/box2d/LICENSE", "repo/env/conda-meta", "repo/rules/include/rules", "flat/box2d-3.1/include/box2d"} {
		if err := os.MkdirAll(path.Join(top, mark), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	const game, other = "/lib/libgame.so", "/lib/libJolt.so"
	for _, c := range []struct {
		entry, library, file string
		want                 bool
	}{
		{"repo/bench/entry.c", game, "repo/rules/fight.c", false},
		{"repo/bench/entry.c", other, "repo/rules/fight.c", false},
		{"repo/bench/entry.c", other, "", true},
		{"repo/bench/entry.c", game, "", true},
		{"repo/bench/entry.c", "[generated code]", "", false},
		{"repo/bench/entry.c", game, "repo/third_party/box/world.c", true},
		{"repo/bench/entry.c", game, "repo/build/_deps/box-src/world.c", true},
		{"repo/bench/entry.c", game, "repo/box2d/src/world.c", true},
		{"repo/bench/entry.c", game, "repo/env/include/Jolt/Vec3.h", true},
		{"repo/bench/entry.c", game, "usr/local/include/glm/vec3.hpp", true},
		{"repo/bench/entry.c", game, "repo/bench/rbbench.h", true},
		{"loose/game/entry.c", game, "loose/box2d/src/world.c", true},
		{"flat/entry.c", game, "flat/box2d-3.1/src/world.c", true},
		{"loose/game/entry.c", game, "loose/game/ai/plan.c", false},
		{"loose/bench/entry.c", game, "loose/src/fight.c", false},
		{"external/game/src/entry.c", game, "external/game/include/fight.h", false},
		{"loose/bench/src/lib.rs", game, "cargo/registry/src/index-1/rapier2d-0.1.0/src/lib.rs", true},
		{"loose/bench/src/lib.rs", game, "cargo/git/checkouts/rapier-1/abc/src/lib.rs", true},
		{"loose/bench/src/lib.rs", game, "elsewhere/rules/src/lib.rs", false},
		{"", game, "core/deps/cpu.c", false}, // a libretro core
		{"", other, "zlib/inflate.c", true},
	} {
		inTop := func(file string) string {
			if file == "" {
				return ""
			}
			return path.Join(top, file)
		}
		o := newOrigins(game, inTop(c.entry))
		if got := o.dependency(&code{native: true, object: c.library, file: inTop(c.file)}); (got != "") != c.want {
			t.Errorf("%+v is of dependency %q", c, got)
		}
	}
}

func TestCratesAreKnownWithoutDebugInformation(t *testing.T) {
	o := &origins{library: "/libgame.so", crates: []string{"rapier2d", "bincode"}}
	for function, want := range map[string]bool{
		"rapier2d::pipeline::step": true, "<&mut bincode::Serializer as serde::Serializer>::put": true,
		"<duel::Hooks as rapier2d::PhysicsHooks>::filter": false, "duel::step": false,
		"rbbench::frame::Frame::zone": true, "<rbbench::Writer as std::io::Write>::write": true, "<duel::World as rbbench::Game>::step": false,
	} {
		if got := o.dependency(&code{native: true, object: o.library, name: function}); (got != "") != want {
			t.Errorf("%s is of dependency %q", function, got)
		}
	}
}

func TestAVersionedModuleThatIsSteppedIsTheGame(t *testing.T) {
	p := stacks("cpu", counts{"example.com/duel.Step example.com/duel.rebuild example.com/box.Insert": 100})
	for _, f := range p.Function {
		f.Filename = f.Name[:len(f.Name)-len(shortName(f.Name))-1] + "@v1.0.0/a.go"
	}
	if f := Compare(Side{Profile: p, Iterations: 1}, Side{}); f.Function != "example.com/duel.rebuild" {
		t.Errorf("got %s", f.Function)
	}
}
