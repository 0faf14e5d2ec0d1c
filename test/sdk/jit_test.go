//go:build sdks

package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// plantedScript starts Node through a launcher, which notes the process's id in its folder.
// On a busy machine, a collector with threads of its own would mostly wait for cores.
func plantedScript(t *testing.T, cost string) program {
	t.Helper()
	game := filepath.Join(repository, "test/sdk/testdata/jit/game.js")
	return program{t.TempDir(), []string{"sh", "-c", `"$@" & echo $! >>pids; wait`, "sh", "node", "--single-threaded-gc", game, cost}}
}

// runPlanted has a budget that only the planted costs are over. A busy machine may leave
// the verdict open, so any will do. wrapper may be a command to run rbbench under.
func (p program) runPlanted(t *testing.T, wrapper []string, flags ...string) *result.Result {
	t.Helper()
	args := slices.Concat(wrapper, []string{rbbench, "run", "--budget", "8ms", "--ticks", "70", "--incidents", "2", "--no-verify", "--json", "-o", t.TempDir()}, flags, []string{"--"}, p.args)
	var notes bytes.Buffer
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Stderr = p.dir, &notes
	out, err := cmd.Output()
	res := new(result.Result)
	if invalid := json.Unmarshal(out, res); invalid != nil {
		t.Fatalf("%v\n%s", errors.Join(err, invalid), &notes)
	}
	return res
}

func wantIncident(t *testing.T, res *result.Result, cause result.Cause, function string) result.Incident {
	t.Helper()
	i := slices.IndexFunc(res.Incidents, func(in result.Incident) bool { return in.Cause == cause && (function == "" || in.Function == function) })
	if i < 0 {
		found, _ := json.MarshalIndent(res.Incidents, "", " ")
		t.Fatalf("no incident of cause %s in %q: %s\n%q", cause, function, found, res.Notices)
	}
	return res.Incidents[i]
}

// wantNoLitter is for a program that notes its ids as plantedScript's does.
func (p program) wantNoLitter(t *testing.T) {
	t.Helper()
	for pid := range strings.FieldsSeq(sh(t, p.dir, "cat pids")) {
		if _, err := os.Lstat("/tmp/perf-" + pid + ".map"); err == nil {
			t.Errorf("process %s left its perf map", pid)
		}
	}
	if logs, _ := filepath.Glob(filepath.Join(p.dir, "*.log")); logs != nil {
		t.Errorf("it left %v", logs)
	}
}

func TestJITColdStartHidesNoSpike(t *testing.T) {
	t.Setenv("NODE_OPTIONS", "--require ./users-own.cjs")
	game := plantedScript(t, "cold")
	sh(t, game.dir, `echo 'require("fs").writeFileSync("preloaded", "")' >users-own.cjs`)
	res := game.runPlanted(t, nil)
	if cold := wantIncident(t, res, result.CauseFirstTime, ""); cold.Ticks[0] != 0 || !strings.Contains(cold.Evidence, "JIT") {
		t.Errorf("the cold start is %+v", cold)
	}
	if in := wantIncident(t, res, result.CauseCode, "spawnStorm"); *in.Frame != 60 || filepath.Base(in.File) != "game.js" || in.Line < 16 || in.Line > 20 {
		t.Errorf("the spike is at frame %d, in %s:%d", *in.Frame, in.File, in.Line)
	}
	game.wantNoLitter(t)
	sh(t, game.dir, "test -e preloaded")
}

func TestJITCollectionsInNode(t *testing.T) {
	wantIncident(t, plantedScript(t, "gc").runPlanted(t, nil, "--ticks", "120"), result.CauseGC, "makeGarbage")
}

func TestJITHangHasItsStack(t *testing.T) {
	game := plantedScript(t, "hang")
	crash := game.runPlanted(t, nil, "--timeout", "1s").Crash
	if crash == nil || crash.Kind != "hang" || !strings.Contains(crash.Stack, "game.js:") {
		t.Errorf("got %+v", crash)
	}
	game.wantNoLitter(t)
}

func TestJITKeepsAMapThatTheCommandAsksFor(t *testing.T) {
	game := program{t.TempDir(), []string{"sh", "-c", `echo $$ >>pids; exec node --perf-basic-prof "$0"`, filepath.Join(repository, "test/sdk/testdata/jit/game.js")}}
	game.runPlanted(t, nil, "--ticks", "5", "--budget", "off", "--pause=off")
	sh(t, game.dir, `for pid in $(cat pids); do rm /tmp/perf-$pid.map; done`)
}

func TestJITOfMonoWithoutPerfEvents(t *testing.T) {
	game := program{t.TempDir(), []string{"sh", "-c", `echo $$ >>pids; exec mono Game.exe spike`}}
	sh(t, game.dir, `mcs -optimize -out:Game.exe "$RBBENCH/test/sdk/testdata/jit/Game.cs" "$RBBENCH/sdk/csharp/Rbbench.cs"
		cc -o refusing "$RBBENCH/test/e2e/testdata/refusing.c"`)
	in := wantIncident(t, game.runPlanted(t, []string{filepath.Join(game.dir, "refusing")}), result.CauseCode, "Game.SpawnStorm")
	if *in.Frame != 60 || in.Loop.Sampler != "ptrace" {
		t.Errorf("the spike is at frame %d, by %s", *in.Frame, in.Loop.Sampler)
	}
	game.wantNoLitter(t)
}

func TestJITOfDotNet(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, `cp "$RBBENCH/test/sdk/testdata/jit/Game.cs" "$RBBENCH/sdk/csharp/Rbbench.cs" .
		echo '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>Exe</OutputType><TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>' >Game.csproj
		DOTNET_CLI_TELEMETRY_OPTOUT=1 dotnet build -c Release -o out --source . -p:NuGetAudit=false --disable-build-servers`)
	t.Run("an inlined spike", func(t *testing.T) {
		temporary := t.TempDir() // where .NET puts its sockets and pipes
		game := program{dir, []string{"env", "TMPDIR=" + temporary, "dotnet", "out/Game.dll", "spike"}}
		wantIncident(t, game.runPlanted(t, nil), result.CauseCode, "Game.SpawnStorm")
		if left, _ := os.ReadDir(temporary); len(left) > 0 {
			t.Errorf("it left %v", left)
		}
	})
	t.Run("a loop that is optimized as it runs", func(t *testing.T) {
		t.Setenv("DOTNET_TC_CallCountingDelayMs", "FFFFFF") // no method is ever optimized for its next call
		in := wantIncident(t, program{dir, []string{"dotnet", "out/Game.dll", "spike"}}.runPlanted(t, nil), result.CauseCode, "Game.SpawnStorm")
		if want := []string{"Game.Step", "Game.SpawnStorm"}; !slices.Equal(in.Stack, want) {
			t.Errorf("its stack is %v, want %v", in.Stack, want)
		}
	})
	t.Run("collections", func(t *testing.T) {
		t.Setenv("DOTNET_GCgen0size", "2000000") // 32 MiB, where the default follows the processor's cache
		wantIncident(t, program{dir, []string{"dotnet", "out/Game.dll", "gc"}}.runPlanted(t, nil, "--ticks", "120", "--budget", "4ms"), result.CauseGC, "Game.MakeGarbage")
	})
}
