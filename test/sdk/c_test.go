//go:build sdks

package sdk

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

const (
	cInclude    = ` -pthread -I"$RBBENCH/include" `
	cSanitizers = " -g -fsanitize=address,undefined -fno-sanitize-recover=all "
	cTests      = `"$RBBENCH"/sdk/c/tests/`
	cFixtures   = `"$RBBENCH"/internal/source/native/testdata/`
	cMain       = `"$RBBENCH"/examples/c/main.c`
)

// cInstall installs the CMake package as the guide does, and returns a folder that holds
// it in prefix, and a copy of an example in game.
func cInstall(t *testing.T, example string) string {
	t.Helper()
	dir := t.TempDir()
	sh(t, dir, `cmake -S "$RBBENCH/sdk/c" -B sdk && cmake --install sdk --prefix "$PWD/prefix" && rm -r sdk
		cp -r "$RBBENCH/examples/`+example+`" game
		cmake -S game -B build -DCMAKE_PREFIX_PATH="$PWD/prefix" && cmake --build build`)
	return dir
}

// cBuild runs a compiler's command, to which it adds the output.
func cBuild(t *testing.T, command string, args ...string) program {
	t.Helper()
	dir := t.TempDir()
	sh(t, dir, command+cInclude+"-o game")
	return program{dir, append([]string{"./game"}, args...)}
}

// cRunLibrary builds a library with a compiler's command, and returns a function that
// runs an rbbench command on it.
func cRunLibrary(t *testing.T, command string) func(*testing.T, int, ...string) *result.Result {
	t.Helper()
	dir := t.TempDir()
	sh(t, dir, command+cInclude+"-shared -fPIC -o libgame.so")
	return func(t *testing.T, wantExit int, args ...string) *result.Result {
		t.Helper()
		var notes bytes.Buffer
		cmd := exec.Command(rbbench, append(args, "./libgame.so", "--json", "-o", t.TempDir())...)
		cmd.Dir, cmd.Stderr = dir, &notes
		out, _ := cmd.Output() // its ProcessState tells all
		res := new(result.Result)
		if err := json.Unmarshal(out, res); err != nil || cmd.ProcessState.ExitCode() != wantExit {
			t.Fatalf("%v: %v, want exit %d (%v)\n%.3000s\n%s", cmd.Args[1:], cmd.ProcessState, wantExit, err, out, &notes)
		}
		return res
	}
}

func TestCConformance(t *testing.T) {
	t.Parallel()
	for name, compiler := range map[string]string{"c": "cc -std=c99" + cSanitizers, "c++": "clang++ -std=c++11 -O2 -xc++ "} {
		game := cBuild(t, compiler+cTests+"conformance.c")
		for _, form := range []string{"bytes", "slots", "tasks", "loop", "loop-bytes"} {
			t.Run(name+"/"+form, func(t *testing.T) { program{game.dir, []string{"./game", form}}.wantConformance(t) })
		}
	}
}

func TestCGuide(t *testing.T) {
	dir := cInstall(t, "c/rope")
	rope, source := program{dir, []string{"./build/rope"}}, filepath.Join(dir, "game", "rope.c")
	if out := sh(t, dir, "build/rope && cp build/rope base"); !strings.Contains(out, "without rbbench") {
		t.Errorf("on its own it printed %q", out)
	}
	rope.wantSpike(t, 100, "count_tangles", "--ticks", "120", "--budget", "6ms")

	edit(t, source, "SOLVER_PASSES = 10", "SOLVER_PASSES = 11")
	sh(t, dir, "cmake --build build")
	rope.wantRegression(t, []string{"./base"}, "solve", "--ticks", "90")
}

func TestCGuideFindsItsDesync(t *testing.T) {
	t.Parallel()
	dir := cInstall(t, "c/rope")
	rope := program{dir, []string{"./build/rope"}}
	rope.wantNoDesync(t, "--ticks", "90")
	edit(t, filepath.Join(dir, "game", "rope.c"), "w->gusts++;", "static int gusts; w->gusts = ++gusts;")
	sh(t, dir, "cmake --build build")
	rope.wantDesync(t, 50, "gusts", "--ticks", "90")
}

func TestCGuideQuotesTheExamples(t *testing.T) {
	examples := sh(t, repository, "cat examples/c/rope/* examples/c/shipped/* examples/engine/*")
	blocks := regexp.MustCompile("(?s)```(?:c|cpp|cmake)\n(.*?)```").FindAllStringSubmatch(sh(t, repository, "cat docs/guides/c-program.md"), -1)
	if len(blocks) == 0 {
		t.Error("the guide has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(examples, block[1]) {
			t.Errorf("the guide has code that is in no example:\n%s", block[1])
		}
	}
}

func TestCEngineWithItsOwnLoopAndJobs(t *testing.T) {
	t.Parallel()
	dir := cInstall(t, "engine")
	if out := sh(t, dir, "build/swarm"); !strings.Contains(out, "without rbbench") {
		t.Errorf("on its own it printed %q", out)
	}
	swarm := program{dir, []string{"./build/swarm"}}
	swarm.run(t, exitPass, "conform")
	swarm.wantNoDesync(t, "--ticks", "40")
	res := swarm.result(t, exitPass, "run", "--ticks", "40", "--workers", "2", "--pause", "off")
	var tasks []string
	for _, task := range res.Tasks {
		if task.Time.Max > 0 {
			tasks = append(tasks, fmt.Sprint(task.Name, task.After))
		}
	}
	slices.Sort(tasks)
	if want := "[draw[fly] fly[steer grow] grow[] steer[walk] walk[]]"; fmt.Sprint(tasks) != want {
		t.Errorf("the tasks that took time are %v, want %s", tasks, want)
	}
	if o := res.Observations; len(o) != 1 || o[0].Count != 40 {
		t.Errorf("the observations are %+v, want one in each new frame", o)
	}
}

func TestCOtherWaysToFindTheHeader(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	sh(t, dir, `cp "$RBBENCH"/examples/c/rope/* .
		cmake -S "$RBBENCH/sdk/c" -B sdk && cmake --install sdk --prefix "$PWD/first" && mv first moved
		cc $(PKG_CONFIG_PATH="$PWD/moved/share/pkgconfig" pkg-config --cflags rbbench) rope.c -lm -o rope`)
	edit(t, filepath.Join(dir, "CMakeLists.txt"), "find_package(rbbench REQUIRED)", `add_subdirectory("$ENV{RBBENCH}/sdk/c" rbbench)`)
	sh(t, dir, "cmake -S . -B build && cmake --build build")
	for _, path := range []string{"./rope", "./build/rope"} {
		program{dir, []string{path}}.result(t, exitPass, "run", "--ticks", "10", "--pause", "off")
	}
}

// cFacts is what must not depend on whether a table is in a library or a program.
func cFacts(res *result.Result) string {
	facts := []string{fmt.Sprintf("effects %+v", res.Effects), fmt.Sprintf("controls %q", res.Settings.Controls)}
	for _, task := range res.Tasks {
		facts = append(facts, fmt.Sprint("task ", task.Name, task.When, task.After, task.Time.Max > 0))
	}
	for _, part := range res.Parts {
		facts = append(facts, fmt.Sprint("part ", part.Name, part.Cosmetic, part.Bytes.Max))
	}
	for _, zone := range res.Zones {
		facts = append(facts, "zone "+zone.Name)
	}
	for _, o := range res.Observations {
		facts = append(facts, fmt.Sprintf("observation %+v", o))
	}
	slices.Sort(facts)
	return strings.Join(facts, "\n")
}

// The tables are those of the tests of libraries.
func TestCProgramDoesWhatItsLibraryDoes(t *testing.T) {
	t.Parallel()
	for _, table := range []string{"TASKS, PARTS, PARAMS", "TASKS, SLOTS", "game.create = add_tasks", "game.step = use_frame", "SLOTS, CONTROLS, game.bot = bot"} {
		t.Run(table, func(t *testing.T) {
			compile := fmt.Sprintf("cc '-DEDIT=%s' %sedited.c ", table, cFixtures)
			args := []string{"run", "--ticks", "30", "--pause", "off"}
			library := cRunLibrary(t, compile)(t, exitPass, args...)
			own := cBuild(t, compile+cMain).result(t, exitPass, args...)
			if got, want := cFacts(own), cFacts(library); got != want || own.Desync != nil {
				t.Errorf("the program gives\n%s\nand the library\n%s\nwith the desync %+v", got, want, own.Desync)
			}
			if strings.Contains(table, "SLOTS") && own.FinalChecksum != library.FinalChecksum {
				t.Errorf("the game's own checksum is %s in the program and %s in the library", own.FinalChecksum, library.FinalChecksum)
			}
		})
	}
}

// One tick of the fixture has 40,000 zones from four threads, which outgrow the first log.
func TestCZonesOnFibersAndThreads(t *testing.T) {
	dir := t.TempDir()
	sh(t, dir, "cp "+cFixtures+"fibers.c .")
	edit(t, filepath.Join(dir, "fibers.c"), `mark("too late"), 0`, "0")
	sh(t, dir, "cc -O2"+cInclude+"fibers.c "+cMain+" -o game")
	res := program{dir, []string{"./game"}}.result(t, exitPass, "run", "--ticks", "8", "--rollback", "0", "--pause", "off", "--no-verify")
	times := map[string]int64{}
	for _, zone := range res.Zones {
		times[zone.Name] = zone.Time.Max
	}
	want := "far,first,inner 0,inner 1,inner 2,inner 3,job,later,outer 0,outer 1,outer 2,outer 3,second,sleep,step"
	if got := strings.Join(slices.Sorted(maps.Keys(times)), ","); got != want {
		t.Errorf("the zones are %s, want %s", got, want)
	}
	if times["sleep"] < 30e6 || times["inner 3"] > times["outer 3"] {
		t.Errorf("the zones took %v", times)
	}
	if o := res.Observations; len(o) != 1 || o[0].Count != 20_001 {
		t.Errorf("the observations are %+v, want 20,001 of one name", o)
	}
}

func TestCGGPO(t *testing.T) {
	t.Parallel()
	const desyncFrame = 62
	for _, flag := range []string{"", "-DKEEP_BUFFERS"} {
		compile := "cc -O1 " + flag + " " + cTests + "ggpo.c"
		for form, run := range map[string]func(*testing.T, int, ...string) *result.Result{
			"library": cRunLibrary(t, compile), "program": cBuild(t, compile).result,
		} {
			for _, checksum := range []string{"set", "unset", "zero"} {
				// A kept buffer is a pointer here, which is no use to hash, and both forms hash alike.
				if checksum != "set" && (flag != "" || form == "library" && checksum != "unset") {
					continue
				}
				t.Run(form+flag+"/"+checksum, func(t *testing.T) {
					t.Parallel()
					match := []string{"--ticks", "72", "--set", "checksum=" + checksum}
					run(t, exitPass, append([]string{"verify"}, match...)...)
					if checksum == "set" { // few frames are saved, so most checksums need a save of their own
						run(t, exitPass, append([]string{"run", "--save", "confirmed", "--net", "wifi", "--pause", "off"}, match...)...)
					}
					d := run(t, exitFail, append([]string{"verify", "--set", "desync=yes"}, match...)...).Desync
					if d == nil || d.Frame != desyncFrame {
						t.Errorf("the desync is %+v, want one at frame %d", d, desyncFrame)
					}
				})
			}
		}
	}
	t.Run("a checksum that stands still is used, and pointed out", func(t *testing.T) {
		dir := cBuild(t, "cc "+cTests+"ggpo.c").dir
		for checksum, want := range map[string]bool{"constant": true, "set": false} {
			out := sh(t, dir, rbbench+" verify --ticks 72 --set checksum="+checksum+" -- ./game")
			if strings.Contains(out, "has not changed in 61 frames") != want {
				t.Errorf("%s: it printed\n%s", checksum, out)
			}
		}
	})
	t.Run("example", func(t *testing.T) {
		cBuild(t, `c++ -O2 "$RBBENCH"/examples/ggpo/*.cpp`).wantNoDesync(t, "--ticks", "200")
	})
}

func TestCMisuseIsExplained(t *testing.T) {
	t.Parallel()
	game := cBuild(t, "cc "+cSanitizers+cTests+"misuse.c")
	for mistake, want := range map[string]string{
		"version":    "set version to RBBENCH_VERSION",
		"checksum":   "checksum is NULL",
		"serve":      `task "move" needs either run`,
		"level":      "no such level",
		"unanswered": "call rbbench_next_request until it returns NULL",
		"unbegun":    `task "move" ended but had not begun`,
		"index":      "task 1 was reported, and task_count is 1",
		"undeclared": "task 2 was reported, and task_count is 1",
		"between":    "the window has gone",
		"kept":       "do not keep the frame",
	} {
		cmd := exec.Command(rbbench, "run", "--ticks", "10", "--pause", "off", "--", "./game", mistake)
		cmd.Dir = game.dir
		if out, err := cmd.CombinedOutput(); err == nil || !bytes.Contains(out, []byte(want)) {
			t.Errorf("%s: %v, want a failure with %q\n%s", mistake, err, want, out)
		}
	}
}

// cWantInStack names a crash's stack as the guide does.
func cWantInStack(t *testing.T, game program, c *result.Crash, function string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(game.dir, "stack"), []byte(c.Stack), 0o666); err != nil {
		t.Fatal(err)
	}
	if names := sh(t, game.dir, `addr2line -Cfip -e game $(sed -n 's/.*game(+\(.*\)).*/\1/p' stack) </dev/null`); !strings.Contains(names, function) {
		t.Errorf("the stack\n%s\nis of\n%s\nand lacks %s", c.Stack, names, function)
	}
}

func TestCExceptionHasItsMessageAndStack(t *testing.T) {
	t.Parallel()
	game := cBuild(t, "c++ -g -xc++ "+cTests+"conformance.c", "loop")
	c := cmp.Or(game.result(t, exitFail, "run", "--set", "fail=step").Crash, new(result.Crash))
	if c.Kind != "panic" || c.Frame != 2 || !strings.Contains(c.Message, "it threw, as asked") {
		t.Fatalf("the crash is %+v", c)
	}
	cWantInStack(t, game, c, "simulate")
}

func TestCEngineOutsideAnAdvance(t *testing.T) {
	t.Parallel()
	dir := cBuild(t, "c++ -g "+cTests+"jobs.cpp").dir
	run := func(wantExit int, throws string) *result.Result {
		return program{dir, []string{"./game", throws}}.result(t, wantExit, "run", "--ticks", "10", "--budget", "10s", "--pause", "off")
	}
	for _, throws := range []string{"nowhere", "child"} {
		for _, task := range run(exitPass, throws).Tasks {
			if task.Name == "copy" && task.Time.Max > 0 {
				t.Errorf("the jobs of loads and saves were counted as a frame's: %+v", task)
			}
		}
	}
	if c := run(exitFail, "between").Crash; c == nil || !strings.Contains(c.Stack, "uncaught exception: drawing threw") {
		t.Errorf("the crash is %+v, want the message of an exception between ticks", c)
	}
}

func TestCCrashHasItsSignalAndStack(t *testing.T) {
	t.Parallel()
	game := cBuild(t, `cc -O2 -g "$RBBENCH"/test/platforms/testdata/march.c `+cMain)
	c := cmp.Or(game.result(t, exitFail, "run", "--set", "fault=null").Crash, new(result.Crash))
	if c.Frame != 20 || !strings.Contains(c.Message, "segmentation fault") {
		t.Fatalf("the crash is %+v", c)
	}
	cWantInStack(t, game, c, "misbehave")
}
