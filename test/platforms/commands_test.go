//go:build platforms

package platforms

import (
	"debug/pe"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// faultFrame is where the games in testdata misbehave.
const faultFrame = 20

// short is a run that is over in a moment, and within its budget on any machine.
const short = " --ticks 80 --budget 10s --pause off --json "

// verifyUnsaved leaves out the checks that start most processes, since rollback finds this fault.
const verifyUnsaved = "verify --ticks 30 --set fault=unsaved --skip unobserved,mispredict,fresh --json "

// withEachGame runs a test on the Go game and on the library. workload is empty for the first.
func (s *sandbox) withEachGame(test func(s *sandbox, program, workload string)) {
	s.t.Run("go", func(t *testing.T) {
		s := newSandbox(t, s.platform)
		test(s, s.goGame(), "")
	})
	s.t.Run("library", func(t *testing.T) {
		s := newSandbox(t, s.platform)
		test(s, s.rbbench(), s.compile("march", "march.c"))
	})
}

func TestRunTimesEveryTick(t *testing.T) {
	t.Parallel()
	var checksums []string
	onEach(t, func(_ *testing.T, s *sandbox) {
		s.withEachGame(func(s *sandbox, program, workload string) {
			res := s.run(program, "run"+short+workload).wantExit(exitPass).result()
			if res.Machine.OS != s.goos || res.Machine.Arch != s.goarch || res.Ticks != 80 {
				s.t.Errorf("%d ticks ran on %+v", res.Ticks, res.Machine)
			}
			stored, err := result.Load(s.path("rbbench-out"))
			must(s.t, err)
			// The first tick is one pass of under 0.2 ms, which a coarse clock would read as 0.
			if i := slices.IndexFunc(stored.Series, func(t result.Tick) bool { return t.Total <= 0 }); i >= 0 {
				s.t.Errorf("tick %d took no time", i)
			}
			if workload != "" && (len(res.Zones) != 1 || res.Zones[0].Name != "move") {
				s.t.Errorf("the zones are %+v, want move", res.Zones)
			}
			checksums = append(checksums, res.FinalChecksum)
		})
	})
	if len(slices.Compact(slices.Clone(checksums))) > 1 {
		t.Errorf("the same game ended in different states: %v", checksums)
	}
}

func TestTheBuiltInGameRunsOnTwoWorkers(t *testing.T) {
	t.Parallel()
	onEach(t, func(t *testing.T, s *sandbox) {
		res := s.run(s.rbbench(), "run fighter --workers 2 --ticks 12 --rollback 2 --budget 10s --pause off --json").wantExit(exitPass).result()
		if res.Ticks != 12 || len(res.Tasks) < 2 {
			t.Errorf("%d ticks of %d tasks ran", res.Ticks, len(res.Tasks))
		}
	})
}

func TestVerifyTellsASoundGameFromOneThatDesyncs(t *testing.T) {
	t.Parallel()
	onEach(t, func(_ *testing.T, s *sandbox) {
		s.withEachGame(func(s *sandbox, program, workload string) {
			s.run(program, "verify --ticks 30 "+workload).wantExit(exitPass)
			res := s.run(program, verifyUnsaved+workload).wantExit(exitFail).result()
			if d := res.Desync; d == nil || d.Frame != faultFrame || d.Diagnosis != result.UnsavedState {
				s.t.Errorf("the desync is %+v, want unsaved state in frame %d", d, faultFrame)
			}
		})
	})
}

func TestAGateOnWindowsFailsOnlyTheSlowerBuild(t *testing.T) {
	newSandbox(t, windows).withEachGame(func(s *sandbox, program, workload string) {
		// The slower build takes five times as long.
		const gate = "gate --threshold 100% --max-time 3m" + short
		base, slowProgram, slowWorkload := workload, program, ""
		if workload == "" {
			base, slowProgram = "Z:"+program, s.goGame("-X main.slow=yes")
		} else {
			slowWorkload = s.compile("slow", "march.c", "-DSLOW")
		}
		same := s.run(program, gate+workload, "--base", base).wantExit(exitPass).result()
		if c := same.Comparison; c == nil || !c.SameWork || len(c.Pairs) == 0 {
			s.t.Errorf("the same build compares as %+v", c)
		}
		slower := s.run(slowProgram, gate+slowWorkload, "--base", base).wantExit(exitFail).result()
		if c := slower.Comparison; c == nil || c.Verdict != result.Fail || c.Change < 1 {
			s.t.Errorf("the slower build compares as %+v", c)
		}
	})
}

func TestASpikeInAGoGameIsNamedOnWindows(t *testing.T) {
	s := newSandbox(t, windows)
	res := s.run(s.goGame(), "run --ticks 30 --rollback 1 --budget 30ms --set fault=spike --json").wantExit(exitPass).result()
	if !slices.ContainsFunc(res.Incidents, func(in result.Incident) bool {
		return in.Frame != nil && *in.Frame == faultFrame && (in.Function == "main.spawnStorm" || in.Function == "main.work")
	}) {
		t.Errorf("the incidents are %+v", res.Incidents)
	}
}

func TestAResultFromWindowsServesTheOtherCommands(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, windows)
	const folder = "my results"
	game := s.goGame()
	s.run(game, "run"+short+"-o", folder).wantExit(exitPass)
	s.run(game, "pause --tick 9", folder).wantExit(exitPass)
	must(t, os.Remove(s.path(folder+"/report.html")))
	s.run(game, "report", folder).wantExit(exitPass)
	s.run(game, "init --result", folder).wantExit(exitPass)
	for _, name := range []string{folder + "/paused", folder + "/report.html", "rbbench.toml"} {
		_, err := os.Stat(s.path(name))
		must(t, err)
	}
	s.run(game, "sweep --no-config --rollback 1,2 --ticks 20 -o", folder).wantExit(exitPass) // in place of the run
}

// wantCrash runs a game with a fault, which must be put down to the game in its frame.
func (s *sandbox) wantCrash(program, line, kind string) *result.Crash {
	s.t.Helper()
	res := s.run(program, "run"+short+line).wantExit(exitFail).result()
	if c := res.Crash; c == nil || c.Kind != kind || c.Tick != faultFrame || c.Frame != faultFrame || res.Ticks != faultFrame {
		s.t.Fatalf("after %d ticks the crash is %+v, want a %s in tick %d", res.Ticks, c, kind, faultFrame)
	}
	return res.Crash
}

func TestAPanicOnWindowsIsTheGames(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, windows)
	c := s.wantCrash(s.goGame(), "--set fault=panic", "panic")
	if !strings.Contains(c.Message, "out of arrows") || !strings.Contains(c.Stack, "misbehave") {
		t.Errorf("the crash is %+v", c)
	}
}

func TestACrashInADLLIsTheGames(t *testing.T) {
	t.Parallel()
	s := newSandbox(t, windows)
	library := s.compile("march", "march.c")
	for fault, function := range map[string]string{"null": "misbehave", "thread": "crash_in_job"} {
		c := s.wantCrash(s.rbbench(), library+" --set fault="+fault, "exit")
		_, hex, _ := strings.Cut(c.Stack, "in march.dll, at offset ")
		offset, _ := strconv.ParseUint(hex, 0, 32)
		if !strings.HasPrefix(c.Message, "access violation") || s.functionAt(library, uint32(offset)) != function {
			t.Errorf("the crash is %+v, want an access violation in %s", c, function)
		}
	}
	s.wantCrash(s.rbbench(), library+" --set fault=abort", "exit")
}

// functionAt looks up an offset from a DLL's base in its table of symbols.
func (s *sandbox) functionAt(library string, offset uint32) (name string) {
	s.t.Helper()
	file, err := pe.Open(s.path(library))
	must(s.t, err)
	defer file.Close()
	const function = 0x20 // a symbol's type
	var nearest uint32
	for _, symbol := range file.Symbols {
		if symbol.Type != function || symbol.SectionNumber <= 0 {
			continue
		}
		if start := file.Sections[symbol.SectionNumber-1].VirtualAddress + symbol.Value; nearest <= start && start <= offset {
			nearest, name = start, symbol.Name
		}
	}
	return name
}

func TestAHangOnWindowsIsTheGames(t *testing.T) {
	newSandbox(t, windows).withEachGame(func(s *sandbox, program, workload string) {
		s.wantCrash(program, workload+" --set fault=hang --timeout 3s", "hang")
	})
}
