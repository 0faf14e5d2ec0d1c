//go:build unix

package e2e

import (
	"encoding/binary"
	"errors"
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// A name that starts with a dash, and a crowd that no recording can hold.
func init() {
	for name, players := range map[string]int{"-brink": 2, "crowded": 65} {
		register(game.Workload{
			Name: name, Description: "goes wrong only under some settings", Players: players, InputSize: game.PadSize,
			Params: []game.Param{
				{Name: "fault", Default: "none", Choices: []string{"none", "deep", "guess", "panic", "spike"}},
				{Name: "motto", Description: "seeds the state", Default: "none"},
			},
			New: func(s game.Setup) (game.Game, error) {
				return &brink{sum: s.Seed + uint64(len(s.Get("motto"))), fault: s.Get("fault")}, nil
			},
		})
	}
}

// brink saves only its sum.
type brink struct {
	sum     uint64
	fault   string
	newest  int
	pressed bool
}

func (g *brink) Step(f *game.Frame) {
	g.newest, g.pressed = max(g.newest, f.Number()), g.pressed || f.Pad(1).Buttons != 0
	g.sum = g.sum*31 + uint64(f.Pad(0).Buttons) + 1
	switch {
	case g.fault == "deep" && g.newest-f.Number() >= 8, g.fault == "guess" && g.pressed:
		g.sum++
	case g.fault == "panic" && f.Number() > 10 && f.Pad(1).Buttons != 0:
		panic("over the brink")
	case g.fault == "spike" && f.Number() == 2:
		time.Sleep(60 * time.Millisecond)
	}
}

func (g *brink) Save(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, g.sum) }

func (g *brink) Load(src []byte) error {
	g.sum = binary.LittleEndian.Uint64(src)
	return nil
}

// hostileConfig would hide or change any finding, or stop the command.
const hostileConfig = `net = "lockstep"
ticks = 1
inputs = "missing.csv"
skip = "repeat,order,rollback,mispredict,fresh,workers"
budget = "1h"
set.unknown = 1
[[scenario]]
name = "other"
workload = "counter"
`

// Where each output has its command.
var (
	inTerminal = regexp.MustCompile(`(?m)^(?:reproduce)? +(\S+ (?:verify|gate|pause) .*)$`)
	onPage     = regexp.MustCompile(`<pre class="command"[^>]*>([^<]*)`)
	inSummary  = regexp.MustCompile("Reproduce it in .*?: `(.*)`")
	inJUnit    = regexp.MustCompile(`reproduce it in .*?: (.*?)(?:\n|&#xA;)`)
)

// printed returns the first command in an output.
func (s *sandbox) printed(where *regexp.Regexp, output string) string {
	s.t.Helper()
	m := where.FindStringSubmatch(output)
	if m == nil {
		s.t.Fatalf("no command in\n%.4000s", output)
	}
	if where == onPage || where == inJUnit {
		return html.UnescapeString(m[1])
	}
	return m[1]
}

// paste runs a command in bash, in a folder that has a hostile config file.
func (s *sandbox) paste(dir, command string) *process {
	s.t.Helper()
	s.write(filepath.Join(dir, "rbbench.toml"), hostileConfig)
	p := s.through("bash", "-c", command)
	p.cmd.Dir, p.cmd.Env = s.path(dir), append(p.cmd.Env, "PATH="+filepath.Dir(s.program)+":"+os.Getenv("PATH"))
	return p.start().wait()
}

// topFiles returns the files that lie directly in a folder, but for a config file.
func (s *sandbox) topFiles(dir string) map[string]string {
	s.t.Helper()
	entries, err := os.ReadDir(s.path(dir))
	if err != nil {
		s.t.Fatal(err)
	}
	files := map[string]string{}
	for _, e := range entries {
		if !e.IsDir() && e.Name() != "rbbench.toml" {
			files[e.Name()] = string(s.read(dir, e.Name()))
		}
	}
	return files
}

// wantSameWork compares the settings that a kept recording does not replace.
func wantSameWork(t *testing.T, got, want result.Settings) {
	t.Helper()
	got.Source, got.Inputs, got.InputsPath, got.Ticks, got.Pause = want.Source, want.Inputs, want.InputsPath, want.Ticks, want.Pause
	if got.Recorded {
		got.Recorded, got.Rollback, got.Net, got.NetPreset = want.Recorded, want.Rollback, want.Net, want.NetPreset
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the command ran under\n%+v\nand not\n%+v", got, want)
	}
}

func TestEveryOutputReproducesADesync(t *testing.T) {
	const common = "workers = 1\neffects = 'confirmed'\ntimeout = '1m'\n"
	const brink = "workload = '-brink'\nseed = 7\nset.motto = \"-o, it's $5 & <so>\"\n"
	const scenario = "\n[[scenario]]\nname = 'the end'\n"
	for name, c := range map[string]struct{ command, config string }{
		// At 60 Hz this network rolls back too little.
		"rate": {"verify", brink + "set.fault = 'deep'\nrate = 240\nnet = 'rtt=120ms'\nsave = 'speculative'\nrollback = 12\nticks = 200\nskip = 'repeat,mispredict,fresh'"},
		// Only inputs from beyond the match's end, as guesses, show it.
		"guess": {"verify", brink + "set.fault = 'guess'\ninputs = 'late.csv'\nticks = 20\nsave = 'confirmed'\nskip = 'repeat,fresh'"},
		// Some of a client's inputs come too late, and some wrong ones are never corrected.
		"client": {"verify", "workload = 'trap'\nseed = 14\nticks = 130\nrollback = 14\nsave = 'confirmed'\n" +
			"net = 'client,rtt=80ms,loss=20%,jitter=40ms'\nskip = 'repeat,mispredict,fresh'"},
		// Guesses from the recording would show it at another frame.
		"first guess": {"verify", "workload = 'trap'\nseed = 46\nticks = 70\nrate = 30\nrollback = 14\nsave = 'confirmed'\nskip = 'repeat,rollback,fresh'"},
		// A run heeds no skip, so its command must not either.
		"run": {"run", brink + "set.fault = 'deep'\nrollback = 9\nticks = 20\nskip = 'rollback,mispredict'\npause = 'off'"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			s.write("late.csv", recordingOf(100, 30))
			s.write("mine.toml", common+c.config+scenario)
			terminal := s.run(c.command+" --config mine.toml --out", "-it's out").wantExit(1).stdout.String()
			out := filepath.Join("-it's out", "the end")
			want, files := s.load(out), s.topFiles(out)
			page := s.printed(onPage, files["report.html"])
			summary := string(s.read("-it's out", "summary.md"))
			if a, b := s.printed(inSummary, summary), s.printed(inJUnit, files["junit.xml"]); a != page || b != page {
				t.Errorf("the page has %s\nthe summary %s\nand junit.xml %s", page, a, b)
			}
			wantText(t, summary, "folder of scenario the end")
			for _, text := range []string{files["report.html"], summary, files["junit.xml"]} {
				wantText(t, text, "stands for the program that holds the game")
			}
			for dir, command := range map[string]string{".": s.printed(inTerminal, terminal), out: page} {
				s.paste(dir, command).wantExit(1)
				got := s.load(out, "reproduced")
				if a, b := got.Desync, want.Desync; a == nil || a.Frame != b.Frame || a.Tick != b.Tick || a.Check != b.Check || a.Evidence != b.Evidence {
					t.Errorf("%s\nfound %+v, want %+v", command, a, b)
				}
				wantSameWork(t, got.Settings, want.Settings)
			}
			if !maps.Equal(s.topFiles(out), files) {
				t.Error("the commands changed the result")
			}
		})
	}
}

// recordingOf starts at frame 500. Its second player holds a button after some frames.
func recordingOf(frames, idle int) string {
	var text strings.Builder
	text.WriteString("frame,p1,p2\n")
	for frame := range frames {
		fmt.Fprintf(&text, "%d,0x0000,0x0%d00\n", 500+frame, min(frame/idle, 1))
	}
	return text.String()
}

func TestASoaksCommandsReproduceItsFailures(t *testing.T) {
	const common = " --workers 1 --seed 3 --rate 20 --effects confirmed --timeout 1m --ignore state[5:6],state[7:8] --skip repeat,fresh -o reproduced "
	for name, flags := range map[string]string{
		"desync": "--workload=-brink --set fault=deep --rollback 9 --ticks 12 --save confirmed --budget off",
		"crash":  "--workload=-brink --set fault=panic --ticks 60 --net wifi --budget off",
		"crowd":  "crowded --set fault=panic --ticks 60 --budget off",
		"spike":  "--workload=-brink --set fault=spike --ticks 4 --rollback 0 --paced --budget 30ms --budget-snapshot 1KiB --pause off",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSandbox(t)
			const out = "reproduced" // as the commands' own folder is named
			f := decode[result.Soak](s.soakUntil("2", flags+common).wantExit(1)).Failures[0]
			terminal := s.run("report " + out).wantExit(0).stdout.String()
			want, files := s.load(out, f.Dir), s.topFiles(out)
			for dir, command := range map[string]string{".": s.printed(inTerminal, terminal), out: s.printed(onPage, files["report.html"])} {
				p := s.paste(dir, command)
				got := s.load(out, "reproduced")
				switch f.Kind {
				case result.FailureSpike: // a busy machine can leave the verdict open
					if got.TicksOverBudget == 0 || len(got.Checks) != len(want.Checks) {
						t.Errorf("%s\nfound %+v", command, got.Checks)
					}
				case result.FailureCrash:
					if p.wantExit(1); got.Crash == nil || got.Crash.Frame != f.Frame {
						t.Errorf("%s\nfound %+v, want frame %d", command, got.Crash, f.Frame)
					}
				default:
					if p.wantExit(1); got.Desync == nil || got.Desync.Frame != f.Frame {
						t.Errorf("%s\nfound %+v, want frame %d", command, got.Desync, f.Frame)
					}
				}
				if f.Kind != result.FailureSpike {
					got.Settings.Budget = 0 // which verify does not heed
				}
				wantSameWork(t, got.Settings, want.Settings)
			}
			if !maps.Equal(s.topFiles(out), files) {
				t.Error("the commands changed the soak")
			}
		})
	}
}

func TestADesyncOfAModelIsReproducedWithoutTheModel(t *testing.T) {
	s := newSandbox(t)
	s.write("m.toml", `task = [{name = "ai", cost = "1us"}]`)
	s.write("other.csv", "frame,p1,p2,checksum\n0,0x00,0x00,0x1\n1,0x00,0x00,0x2\n")
	s.run("verify m.toml --inputs other.csv --rollback 1 -o ci").wantExit(1)
	if err := errors.Join(os.Remove(s.path("m.toml")), os.Remove(s.path("other.csv")), os.Rename(s.path("ci"), s.path("here"))); err != nil {
		t.Fatal(err)
	}
	s.paste("here", s.printed(inSummary, string(s.read("here", "summary.md")))).wantExit(1)
	if d := s.load("here", "reproduced").Desync; d == nil || d.Diagnosis != result.DifferentBuild {
		t.Errorf("found %+v", d)
	}
}

func TestThePageSaysWhatToPutForALibraryAndItsContent(t *testing.T) {
	s := newSandbox(t)
	s.buildFaulty("libfaulty.so")
	s.write("a.rom", "a")
	terminal := s.run("run libfaulty.so --content a.rom --ticks 10 --rollback 2 --budget off --timeout 1m").wantExit(0).stdout.String()
	s.paste(".", s.printed(inTerminal, terminal)).wantExit(0)

	files := s.topFiles(defaultOut)
	command := s.printed(onPage, files["report.html"])
	wantText(t, command, "--timeout 1m0s")
	notes := regexp.MustCompile(`<code>([^<]*)</code> stands for the (?:game&#39;s library|content)`).FindAllStringSubmatch(files["report.html"], -1)
	if len(notes) != 2 {
		t.Fatalf("the page's notes are %q", notes)
	}
	for i, name := range []string{"libfaulty.so", "a.rom"} {
		if err := os.Rename(s.path(name), s.path("moved-"+name)); err != nil {
			t.Fatal(err)
		}
		command = strings.Replace(command, html.UnescapeString(notes[i][1]), "../moved-"+name, 1)
	}
	s.paste(defaultOut, command).wantExit(0)
	if !maps.Equal(s.topFiles(defaultOut), files) {
		t.Error("pause changed the result")
	}
	wantText(t, s.run("report "+defaultOut).wantExit(0).stdout.String(), "stands for the game's library", "stands for the content")
}

func TestATrendsCommandHasItsSeriesSettings(t *testing.T) {
	s := newSandbox(t)
	s.write("m.toml", `task = [{name = "a=b", cost = "1us"}]`)
	s.paste(".", "git init -q && git add m.toml && git -c user.name=a -c user.email=a@example.com -c commit.gpgsign=false commit -qm a && mkdir logs").wantExit(0)
	s.write("logs/a match.csv", recordingOf(30, 10))
	s.write("rbbench.toml", `workload = "m.toml"
inputs = "logs/a match.csv"
[[scenario]]
name = "ranked"
ticks = 20
rate = 30
seed = 4
rollback = 3
workers = 1
net = "wifi"
save = "speculative"
effects = "confirmed"
pause = "off"
set.scale = 150
budget = {tick = "1h", task."a=b".p50 = "1m"}
`)
	// An earlier proof is among the results, and must outlive the next.
	for _, out := range []string{"monday", "rbbench-proof"} {
		s.run("run -o " + out).wantExit(0)
	}
	want, files := s.load("monday", "ranked"), s.topFiles("rbbench-proof")
	command := s.printed(inTerminal, s.run("report monday rbbench-proof").wantExit(0).stdout.String())
	page := string(s.read("rbbench-trend", "trend.html"))
	wantText(t, command, "--base-ref "+want.Build.Commit[:7])
	wantText(t, page, "match.csv&#39;</code> stands for the recording")
	if _, args, _ := strings.Cut(s.printed(onPage, page), " "); !strings.HasSuffix(command, args) {
		t.Errorf("the page has %s\nand the terminal %s", args, command)
	}
	got := decode[result.Result](s.paste(".", command+" --max-time 1ms --json"))
	if !reflect.DeepEqual(got.Settings, want.Settings) || got.FinalChecksum != want.FinalChecksum || len(got.Checks) != 2 || got.Comparison == nil {
		t.Errorf("%s\nran under %+v\nand not   %+v\nwith %+v", command, got.Settings, want.Settings, got.Checks)
	}
	if !maps.Equal(s.topFiles("rbbench-proof"), files) {
		t.Error("the proof replaced a result of the trend")
	}
}

func TestNoConfigClashesWithWhatNeedsOne(t *testing.T) {
	s := newSandbox(t)
	for line, want := range map[string]string{
		"run --no-config --config a.toml":    "leave one out",
		"verify --no-config --scenario a":    "leave out --no-config",
		"run counter --workload trap":        "both name the workload",
		"gate --result a --workload counter": "needs a new run",
	} {
		wantText(t, s.run(line).wantExit(2).stderr.String(), want)
	}
}

func TestASkippedRollbackCheckStillReplaysTheRecording(t *testing.T) {
	s := newSandbox(t)
	terminal := s.run("verify trap --ticks 130 --seed 13 --rate 30 --rollback 9 --skip repeat,rollback,fresh").wantExit(1).stdout.String()
	s.paste(".", s.printed(inTerminal, terminal)).wantExit(1)
	if got, want := s.load(defaultOut, "reproduced").Desync, s.load(defaultOut).Desync; got.Frame != want.Frame {
		t.Errorf("found %+v, want %+v", got, want)
	}
}

func TestADesyncsCommandPassesOnceTheFaultIsFixed(t *testing.T) {
	s := newSandbox(t)
	rows := "frame,p1,p2\n"
	for frame := range 30 {
		rows += fmt.Sprintf("%d,0x0000,0xffff\n", frame)
	}
	s.write("held.csv", rows)
	d := decode[result.Result](s.run("verify trap --inputs held.csv --save confirmed --workers 1 --json").wantExit(1)).Desync
	args := append(d.Reproduce, "--inputs", s.path(defaultOut, d.Recording), "-o", "again")
	s.run("", args...).wantExit(1)
	s.run("", append(args, "--set", "springs=spike")...).wantExit(0)
}
