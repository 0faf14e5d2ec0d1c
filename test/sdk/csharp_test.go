//go:build sdks

package sdk

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// csharpRuntime builds a folder of C# as the guide does, into the folder's out/.
type csharpRuntime struct {
	build   string
	command []string
}

var csharpRuntimes = map[string]csharpRuntime{
	"dotnet": {`dotnet build -c Release --source "$PACKAGES" -o out`, []string{"dotnet", "out/Ropes.dll"}},
	"mono":   {`mkdir out; mcs -optimize -out:out/Ropes.exe *.cs "$RBBENCH"/sdk/csharp/*.cs`, []string{"mono", "out/Ropes.exe"}},
}

// packCSharp packs the SDK into $PACKAGES, and has NuGet install packages in a new folder.
func packCSharp(t *testing.T) {
	t.Helper()
	for name, value := range map[string]string{
		"PACKAGES": t.TempDir(), "NUGET_PACKAGES": t.TempDir(),
		// No telemetry, no look for updates, and no server that outlives a build.
		"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1", "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
		"DOTNET_CLI_USE_MSBUILD_SERVER": "0", "MSBUILDDISABLENODEREUSE": "1", "UseSharedCompilation": "false",
	} {
		t.Setenv(name, value)
	}
	sh(t, t.TempDir(), `dotnet pack "$RBBENCH/sdk/csharp" -o "$PACKAGES"`)
}

// example builds a copy of the example, after a change to it.
func (r csharpRuntime) example(t *testing.T, change func(dir string)) program {
	t.Helper()
	dir := t.TempDir()
	sh(t, dir, `cp "$RBBENCH"/examples/csharp/*.cs "$RBBENCH"/examples/csharp/*.csproj .`)
	change(dir)
	sh(t, dir, r.build)
	return program{dir, []string{r.command[0], filepath.Join(dir, r.command[1])}}
}

func (r csharpRuntime) edited(t *testing.T, old, changed string) program {
	t.Helper()
	return r.example(t, func(dir string) { edit(t, filepath.Join(dir, "World.cs"), old, changed) })
}

func TestCSharp(t *testing.T) {
	packCSharp(t)
	for name, runtime := range csharpRuntimes {
		t.Run(name+" conformance", runtime.testConformance)
		t.Run(name+" desync", runtime.testDesync)
		t.Run(name+" shipped", runtime.testShipped)
	}
}

func TestCSharpGuide(t *testing.T) {
	packCSharp(t)
	for name, runtime := range csharpRuntimes {
		t.Run(name, runtime.testGuide)
	}
}

func (r csharpRuntime) testDesync(t *testing.T) {
	t.Parallel()
	r.edited(t, "wind = reader.ReadDouble();", "reader.ReadDouble();").wantDesync(t, 94, "wind", "--ticks", "110")
}

func (r csharpRuntime) testGuide(t *testing.T) {
	game := r.example(t, func(string) {})
	if out := sh(t, game.dir, strings.Join(r.command, " ")); !strings.Contains(out, "A real game would open its window") {
		t.Errorf("without rbbench, it printed %q", out)
	}
	t.Run("spike", func(t *testing.T) { game.wantSpike(t, 100, "World.Forecast", "--ticks", "120") })
	t.Run("no desync", func(t *testing.T) { game.wantNoDesync(t, "--ticks", "110") })
	t.Run("regression", func(t *testing.T) {
		r.edited(t, "SolverPasses = 10", "SolverPasses = 11").wantRegression(t, game.args, "World.Solve", "--ticks", "90")
	})
}

func (r csharpRuntime) testShipped(t *testing.T) {
	game := r.example(t, func(dir string) {
		sh(t, dir, `rm *.cs; cp "$RBBENCH"/examples/csharp-shipped/*.cs .`)
		edit(t, filepath.Join(dir, "World.cs"), "frame.Input(player);", `frame.Input(player); frame.Observe("x", BitConverter.ToSingle(input.Array, input.Offset));`)
		main := filepath.Join(dir, "Program.cs")
		edit(t, main, "Controls =", `HasBot = Environment.GetEnvironmentVariable("HERD_BOT") != null, Controls =`)
		edit(t, main, "Load = world.Load", `Load = world.Load,
			Bot = workload.HasBot ? turn => BitConverter.GetBytes((float)turn.Frame).CopyTo(turn.Input, 0) : (Action<BotTurn>)null`)
	})
	game.testHerd(t, "World.ChooseFold", "Load read past the end of a state of 13 bytes")
}

func (r csharpRuntime) testConformance(t *testing.T) {
	t.Parallel()
	games := r.example(t, func(dir string) { sh(t, dir, `rm *.cs; cp "$RBBENCH"/sdk/csharp/Tests~/Games/*.cs .`) })
	with := func(args ...string) program { return program{games.dir, slices.Concat(games.args, args)} }
	for _, game := range []string{"serve bytes", "serve slots", "serve consumed", "serve exported", "loop bytes", "loop slots", "loop exported"} {
		t.Run(game, func(t *testing.T) { with(strings.Fields(game)...).wantConformance(t) })
	}
	t.Run("jobs", func(t *testing.T) {
		with("jobs", "serve").run(t, exitPass, "conform")
		res := with("jobs", "loop").result(t, exitPass, "run", "--ticks", "30", "--budget", "10s")
		names := make([]string, len(res.Tasks))
		for i, task := range res.Tasks {
			names[i] = task.Name
		}
		slices.Sort(names)
		if !slices.Equal(names, []string{"commit", "draw", "input", "left", "right"}) || res.Verdict != result.Pass || res.Effects == nil {
			t.Errorf("got the tasks %v, the verdict %v and the effects %v", names, res.Verdict, res.Effects)
		}
	})
}

// Unity compiles all the C# in a package, but for folders whose names end in a tilde.
func TestCSharpUnityPackageHasOnlyTheSDK(t *testing.T) {
	found := sh(t, filepath.Join(repository, "sdk/csharp"), `find . -name '*~' -prune -o \( -name '*.cs' -o -name '*.dll' \) -print | sort`)
	if found != "./ClipRecorder.cs\n./Rbbench.cs\n" {
		t.Errorf("Unity would take %q", found)
	}
}
