package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/source/libretro"
	"github.com/rbbench/rbbench/result"
)

const (
	nestopiaCore = "nestopia_libretro.so"
	efpROM       = "/usr/share/nes/efp.nes"
	runNestopia  = "run " + nestopiaCore + " --json --content " + efpROM + untimed
)

func nestopiaSandbox(t *testing.T) *sandbox {
	t.Helper()
	_, found := libretro.Locate(nestopiaCore)
	if _, err := os.Stat(efpROM); err != nil || !found {
		t.Skip("needs Debian's libretro-nestopia and efp")
	}
	return newSandbox(t)
}

func TestLibretroGuide(t *testing.T) {
	s := nestopiaSandbox(t)
	guide, err := os.ReadFile(inRepository(t, "docs/guides/libretro.md"))
	if err != nil {
		t.Fatal(err)
	}
	ran := 0
	for line := range strings.Lines(string(guide)) {
		line, ok := strings.CutPrefix(line, "rbbench ")
		if !ok || !strings.Contains(line, nestopiaCore) {
			continue
		}
		ran++
		line, comment, _ := strings.Cut(line, "#")
		var more []string
		if before, movie, ok := strings.Cut(line, "--inputs "); ok {
			line, more = before, []string{"--inputs", inRepository(t, strings.TrimSpace(movie))}
		}
		switch {
		case strings.HasPrefix(line, "list"):
			wantText(t, s.run(line).wantExit(0).stdout.String(), "nestopia_favored_system", "intro")
		case strings.Contains(comment, "fails"):
			wantText(t, s.run(line+" --ticks 160"+untimed).wantExit(1).stdout.String(), "desync")
		default:
			res := decode[result.Result](s.run(line+" --json --ticks 100"+untimed, more...).wantExit(0))
			if res.Ticks != 100 || res.ResimulatedFrames < 600 || res.Desync != nil {
				t.Errorf("%s: %d ticks, %d resimulated frames, desync %+v", line, res.Ticks, res.ResimulatedFrames, res.Desync)
			}
		}
	}
	if ran == 0 {
		t.Error("the guide has no commands")
	}
	wantEmpty(t, s.temp)
}

// The pad is idle for the last 30 frames and only RAM is hashed, so a
// difference is the game's and not a latched button.
func TestNestopiaRespondsToInput(t *testing.T) {
	s := nestopiaSandbox(t)
	play := func(pad string) string {
		idle := strings.Repeat("|0|........|||\n", 30)
		s.write("movie.fm2", "version 3\nport0 1\n"+idle+strings.Repeat(fmt.Sprintf("|0|%s|||\n", pad), 10)+idle)
		return decode[result.Result](s.run(runNestopia + " --rollback 2 --set intro=60 --set checksum=ram --inputs movie.fm2").wantExit(0)).FinalChecksum
	}
	if idle, a, again := play("........"), play(".......A"), play(".......A"); idle == a || a != again {
		t.Errorf("idle ends in %s, and A in %s and %s: want A to differ from idle, and to repeat", idle, a, again)
	}
}

func TestNestopiaPlaysARealMovie(t *testing.T) {
	movie, s := filepath.Join(recordings(t), "smb.fm2"), nestopiaSandbox(t)
	res := decode[result.Result](s.run(runNestopia+" --ticks 200 --inputs", movie).wantExit(0))
	if res.Ticks != 200 || res.Desync != nil {
		t.Errorf("%d ticks, desync %+v", res.Ticks, res.Desync)
	}
}

func TestCoreWithoutUsableContent(t *testing.T) {
	s := nestopiaSandbox(t)
	s.write("notes.txt", "not a cartridge")
	wantText(t, s.run("run "+nestopiaCore).wantExit(2).stderr.String(), "needs content", ".nes", "--content")
	wantText(t, s.run("run "+nestopiaCore+" --content notes.txt").wantExit(2).stderr.String(), "rejected", "notes.txt")
	wantEmpty(t, s.temp)
}

func TestACoreIsJudgedAtItsOwnRate(t *testing.T) {
	s := nestopiaSandbox(t)
	const pal = "run " + nestopiaCore + " --json --ticks 2 --pause off --no-verify --set nestopia_favored_system=pal --content " + efpROM
	for flags, want := range map[string]struct {
		rate   float64
		budget time.Duration
	}{
		"":             {50, 20 * time.Millisecond},
		" --rate 25":   {25, 40 * time.Millisecond},
		" --budget 1s": {50, time.Second},
	} {
		got := decode[result.Result](s.run(pal + flags)).Settings
		if got.Rate != want.rate || got.Budget != int64(want.budget) {
			t.Errorf("%q: %g Hz and a budget of %d ns, want %+v", flags, got.Rate, got.Budget, want)
		}
	}
}

// The process that asks for the core's rate meets the crash first.
func TestACoreThatCrashesAsItStartsLeavesAResult(t *testing.T) {
	s := newSandbox(t)
	s.compileWith("cc", "tiny_libretro.so", "-shared -fPIC -DNO_CONTENT=true -DCRASH_ON_LOAD", inRepository(t, "internal/source/libretro/testdata/core.c"))
	s.run("gate ./tiny_libretro.so").wantExit(1)
	if res := s.load(defaultOut); res.Crash == nil {
		t.Errorf("the result has no crash: %s", res.Reason)
	}
}

// Debian's core is stripped, and imports rand for its RAM at power-on.
func TestTheUnsavedVariableOfACoreIsFound(t *testing.T) {
	s := nestopiaSandbox(t)
	d := decode[result.Result](s.run("verify --json --ticks 80 --skip repeat,mispredict,fresh --set turbo=on " + nestopiaCore + " --content " + efpROM).wantExit(1)).Desync
	if d == nil || len(d.Globals) == 0 || d.Globals[0].Role != result.RoleCause || len(d.Imports) > 0 {
		t.Errorf("got %+v, want the turbo timer as the cause, and no hint", d)
	}
}

// verifyVariables builds testdata/variables.c with a mistake, and returns what verify says of it.
func verifyVariables(t *testing.T, bug, compilerFlags, flags string) result.Result {
	t.Helper()
	s := newSandbox(t)
	s.compileWith("cc", "libgame.so", "-shared -fPIC -I ../../../include variables.c -DBUG="+bug+" "+compilerFlags)
	// Only the check that shows the mistake is made, as repeat alone takes seconds.
	flags += " --skip " + cmp.Or(map[string]string{"CACHE": "repeat,rollback,mispredict", "SEED": "rollback,mispredict,fresh"}[bug], "repeat,mispredict,fresh")
	res := decode[result.Result](s.run("verify ./libgame.so --json --ticks 32 --rollback 2 " + flags).wantExit(1))
	if res.Desync == nil {
		t.Fatalf("no desync: %s", res.Reason)
	}
	return res
}

func TestTheGuiltyVariableComesFirst(t *testing.T) {
	source, err := os.ReadFile("testdata/variables.c")
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(source), "\n")
	for bug, want := range map[string]struct{ name, member, declared, imports string }{
		"STATIC":  {"combo::streak", "", "uint32_t streak", ""},
		"MEMBER":  {"engine", "engine.ai.dice", "} engine", ""},
		"DERIVED": {"dice", "", "uint32_t dice", ""},
		"POINTER": {"target", "", "Unit *target", ""},
		"THREAD":  {"thread_dice", "", "uint32_t thread_dice", ""},
		"RESET":   {"dice", "", "uint32_t dice", ""},
		"CACHE":   {"bonus", "", "uint32_t bonus", ""},
		"SEED":    {"dice", "", "uint32_t dice", "clock_gettime"},
	} {
		t.Run(bug, func(t *testing.T) {
			d := verifyVariables(t, bug, "-g", "").Desync
			if len(d.Globals) == 0 || strings.Join(d.Imports, " ") != want.imports {
				t.Fatalf("got the variables %+v and the imports %q", d.Globals, d.Imports)
			}
			g := d.Globals[0]
			if g.Name != want.name || g.Member != want.member || g.Role != result.RoleCause || g.Expected == g.Actual ||
				filepath.Base(g.File) != "variables.c" || !strings.Contains(lines[g.Line-1], want.declared) {
				t.Errorf("got %+v, want %+v", g, want)
			}
			for _, other := range d.Globals[1:] {
				if other.Name == "world" || other.Name == "scratch" || other.Role == result.RoleCause && other.Name != "bonus" {
					t.Errorf("%+v is saved, an address or harmless", other)
				}
			}
		})
	}
}

func TestAStrippedLibraryThatDesyncsOnRandGetsAHint(t *testing.T) {
	res := verifyVariables(t, "LIBC", "-s -O2", "--snapshot-type World")
	d := res.Desync
	if strings.Join(d.Imports, " ") != "rand" || slices.ContainsFunc(d.Globals, func(g result.Global) bool { return g.Role == result.RoleCause }) {
		t.Errorf("got the imports %q and the variables %+v", d.Imports, d.Globals)
	}
	wantText(t, strings.Join(res.Notices, "\n"), "--snapshot-type: libgame.so has no types", "-g")
}

func TestBytesAreNamedAndFoldedByField(t *testing.T) {
	part := verifyVariables(t, "FLAG", "-g -O2", "--snapshot-type state=World").Desync.Parts[0]
	if len(part.Ranges) != 2 || part.Type != "World" {
		t.Fatalf("got %+v", part)
	}
	flag, pixels := *part.Ranges[0].Field, *part.Ranges[1].Field
	if flag != (result.FieldDiff{Name: "muted", Expected: "true", Actual: "false"}) || pixels.Pattern != "pixels[*]" || pixels.Count != 166_667 {
		t.Errorf("got %+v and %+v", flag, pixels)
	}
}

func TestAnUnsavedVectorIsNamed(t *testing.T) {
	s := newSandbox(t)
	s.compileWith("c++", "libgame.so", "-g -shared -fPIC -I ../../../include variables.cpp")
	d := decode[result.Result](s.run("verify ./libgame.so --json --ticks 8 --rollback 1 --skip repeat,mispredict,fresh").wantExit(1)).Desync
	if d == nil || len(d.Globals) != 2 || d.Globals[0].Name != "spawner::queue" || d.Globals[0].Actual != "4 bytes" || d.Globals[1].Role != result.RoleHarmless {
		t.Errorf("got %+v, want the queue and then the count of calls", d)
	}
}
