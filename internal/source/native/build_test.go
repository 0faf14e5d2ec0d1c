package native

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/internal/engine/timing"
	"github.com/rbbench/rbbench/internal/plan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var include = "-I" + must(filepath.Abs("../../../include"))

// tool runs a compiler in dir.
func tool(t *testing.T, dir, name string, args ...string) {
	t.Helper()
	if _, err := exec.LookPath(name); err != nil || runtime.GOOS == "windows" {
		t.Skipf("this test needs %s on Linux or macOS", name)
	}
	command := exec.Command(name, args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v\n%s", command, err, output)
	}
}

func write(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func library(t *testing.T, args ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "libfixture.so")
	tool(t, ".", "cc", append([]string{"-shared", "-fPIC", include, "-o", path}, args...)...)
	return path
}

// edited builds the fixture with some C statements applied to its table. The
// test stays on its thread from then on, as a game's process does.
func edited(t *testing.T, edit string) string {
	t.Helper()
	runtime.LockOSThread()
	t.Cleanup(runtime.UnlockOSThread)
	return library(t, "-DEDIT="+edit, "testdata/edited.c")
}

func create(path string) game.Game {
	w := must(Open(path))
	return must(w.New(must(w.Setup(1))))
}

// twin copies a library, so that it loads with globals of its own.
func twin(t *testing.T, path string) string {
	return write(t, filepath.Base(path), string(must(os.ReadFile(path))))
}

const ticks = 120

func inputs(seed uint64) plan.Inputs { return plan.Seeded(seed, ticks, 2, game.PadSize, 60) }

// play returns each tick's checksum. each may be nil.
func play(g game.Game, plans *plan.List, workers int, each func(*timing.Tick)) (sums []uint64) {
	e := must(engine.New(g, engine.Options{Workers: workers, InputSize: game.PadSize, Window: plans.Window}))
	defer e.Close()
	cursor := plans.Cursor()
	for range plans.Ticks {
		if tick := must(e.Run(cursor.Next())); each != nil {
			each(tick)
		}
		sums = append(sums, must(e.Checksum()))
	}
	return sums
}

// checkRollback returns the game that was rolled back.
func checkRollback(t *testing.T, path string) game.Game {
	t.Helper()
	straight := play(create(twin(t, path)), plan.Straight(inputs(1), ticks), 1, nil)
	if slices.Equal(straight, play(create(twin(t, path)), plan.Straight(inputs(2), ticks), 1, nil)) {
		t.Error("the game ignores its inputs")
	}
	g := create(path)
	if !slices.Equal(straight, play(g, plan.Forced(inputs(1), ticks, 7), 2, nil)) {
		t.Error("the run with rollback differs from the straight one")
	}
	return g
}

func notes(g game.Game) string { return string(game.SpecOf(g).Dump(nil)) }
