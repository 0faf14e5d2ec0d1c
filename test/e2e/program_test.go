package e2e

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/engine/link"
	"github.com/rbbench/rbbench/internal/engine/link/linktest"
	"github.com/rbbench/rbbench/result"
)

// serveMark is the first argument of the test binary as a game that is its own program.
// The name of one of games follows, and then any of quirks.
const serveMark = "serve-program"

// quirks change how a program behaves.
var quirks = map[string]func(*linktest.Program){
	"jit":    func(p *linktest.Program) { p.JIT = true },
	"silent": func(*linktest.Program) { fmt.Println("waiting for a player"); time.Sleep(time.Hour) },
	"broken": func(*linktest.Program) {
		fmt.Print("no such module\n", strings.Repeat("  at a loader\n", 15))
		os.Exit(3)
	},
	"newer": tampering(link.Hello, func(r *link.Record) { r.A++ }),
	"micro": tampering(link.Done, func(r *link.Record) { r.A, r.B = r.A/1000, r.B/1000 }),
	"text": func(*linktest.Program) {
		requests, _ := os.Open(os.Getenv(link.RequestsVariable))
		defer requests.Close()
		_ = os.WriteFile(os.Getenv(link.RepliesVariable), []byte("hello\n"), 0)
	},
	"mute": func(*linktest.Program) {
		requests, _ := os.Open(os.Getenv(link.RequestsVariable))
		defer requests.Close()
		replies, _ := os.OpenFile(os.Getenv(link.RepliesVariable), os.O_WRONLY, 0)
		defer replies.Close()
		time.Sleep(time.Hour)
	},
	"no-thread":    tampering(link.Ready, func(r *link.Record) { r.B = math.MaxInt32 }),
	"dies-unready": tampering(link.Ready, func(*link.Record) { fmt.Println("no level"); os.Exit(3) }),
	"dies-in-dump": tampering(link.Bytes, func(r *link.Record) {
		if strings.Contains(string(r.Data), " = ") {
			os.Exit(3)
		}
	}),
	"loses-an-answer": func(p *linktest.Program) {
		messages := 0
		p.Tamper = func(m []link.Record) []link.Record {
			if messages++; messages == 30 {
				return m[1:]
			}
			return m
		}
	},
}

func tampering(kind link.Kind, change func(*link.Record)) func(*linktest.Program) {
	return func(p *linktest.Program) {
		p.Tamper = func(m []link.Record) []link.Record {
			for i := range m {
				if m[i].Kind == kind {
					change(&m[i])
				}
			}
			return m
		}
	}
}

// serveIfAsked comes first in TestMain.
func serveIfAsked() {
	if len(os.Args) < 3 || os.Args[1] != serveMark {
		return
	}
	p := linktest.Program{Workload: games[slices.IndexFunc(games, func(w game.Workload) bool { return w.Name == os.Args[2] })]}
	for _, quirk := range os.Args[3:] {
		quirks[quirk](&p)
	}
	p.Serve()
	os.Exit(0)
}

// serving is the end of a command line whose game is a program: a workload's name, and quirks.
func (s *sandbox) serving(words ...string) []string {
	return append([]string{"--", s.program, serveMark}, words...)
}

func init() {
	register(game.Workload{
		Name: "fenced", Description: "forgets a counter, behind a fencepost", Players: 1, InputSize: 1,
		New: func(game.Setup) (game.Game, error) {
			var sum, unsaved uint64
			return game.New(game.Spec{
				Step: func(f *game.Frame) {
					f.Fencepost("before", sum)
					if f.Number() == faultFrame {
						unsaved++
						sum += unsaved
					}
					f.Fencepost("after", sum)
				},
				Save: func(dst []byte) []byte { return binary.LittleEndian.AppendUint64(dst, sum) },
				Load: func(src []byte) error { sum = binary.LittleEndian.Uint64(src); return nil },
				Dump: func(dst []byte) []byte { return fmt.Appendf(dst, "sum = %d\n", sum) },
			})
		},
	})
}

func TestAProgramGivesWhatTheSameWorkloadDoes(t *testing.T) {
	s := newSandbox(t)
	const line = "run --ticks 40 --json --net wifi --workers 2" + untimed
	own := decode[result.Result](s.run(line, "fighter").wantExit(0))
	served := decode[result.Result](s.run(line, s.serving("fighter")...).wantExit(0))
	summary := func(r result.Result) (lines []string) {
		for _, task := range r.Tasks {
			lines = append(lines, fmt.Sprint(task.Name, task.After, task.When))
		}
		for _, part := range r.Parts {
			lines = append(lines, fmt.Sprint(part.Name, part.Cosmetic, part.Bytes))
		}
		for _, zone := range r.Zones {
			lines = append(lines, zone.Name)
		}
		for _, o := range r.Observations {
			lines = append(lines, fmt.Sprint(o.Name, o.Count, o.Min, o.Max))
		}
		slices.Sort(lines)
		return append(lines, fmt.Sprint(r.Ticks, r.Effects))
	}
	if got, want := summary(served), summary(own); !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	wantEmpty(t, s.temp)
}

func TestAProgramsDesyncIsLocated(t *testing.T) {
	s := newSandbox(t)
	d := decode[result.Result](s.run("verify --ticks 40 --json", s.serving("fenced")...).wantExit(1)).Desync
	if d.Frame != faultFrame || d.Fencepost != "after" || len(d.Fields) != 1 || len(d.Parts) != 1 {
		t.Errorf("got %+v", d)
	}
	s.run("verify --ticks 40 --ignore state[0:8]", s.serving("fenced")...).wantExit(0)
}

func TestWhatAProgramPrintsStaysOffTheLink(t *testing.T) {
	s := newSandbox(t)
	p := s.run("run --ticks 30 --json --set fault=print"+untimed, s.serving("counter")...).wantExit(0)
	if wantText(t, p.stderr.String(), "hello from the game"); decode[result.Result](p).Ticks != 30 {
		t.Errorf("not all ticks ran")
	}
}

func TestAProgramThatFailsKeepsItsTicks(t *testing.T) {
	t.Parallel()
	for fault, want := range map[string]result.Crash{
		"panic":     {Kind: "panic", Message: "planted panic", Stack: "misbehave", Phase: result.PhaseRender},
		"exit":      {Kind: "exit", Message: "exit status 0", Stack: "giving up"},
		"goroutine": {Kind: "exit", Message: "exit status 2", Stack: "planted panic"},
		"stall":     {Kind: "hang", Message: "no progress for 2s"},
	} {
		t.Run(fault, func(t *testing.T) {
			s := newSandbox(t)
			s.run("run --timeout 2s --set fault="+fault+untimed, s.serving("counter")...).wantExit(1)
			res := s.load(defaultOut)
			c := res.Crash
			if c == nil || c.Kind != want.Kind || c.Tick != faultFrame || c.Frame != faultFrame || c.Phase != want.Phase || res.Ticks != faultFrame {
				t.Fatalf("got %+v after %d ticks", c, res.Ticks)
			}
			wantText(t, c.Message, want.Message)
			wantText(t, c.Stack, want.Stack)
			wantEmpty(t, s.temp)
		})
	}
}

func TestAProgramMustNameAThreadOfItsOwn(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells")
	}
	s := newSandbox(t)
	wantText(t, s.run("run"+untimed, s.serving("counter", "no-thread")...).wantExit(2).stderr.String(), "does not have")
}

func TestADeathBetweenTicksNamesItsRequest(t *testing.T) {
	s := newSandbox(t)
	p := s.run("run --ticks 40 --budget off --pause off", s.serving("fenced", "dies-in-dump")...).wantExit(1)
	wantText(t, p.stdout.String(), "could not be captured", "exit status 3, during the dump")
}

func TestAProgramThatBreaksTheProtocolIsToldSo(t *testing.T) {
	t.Parallel()
	for quirk, c := range map[string]struct {
		exit  int
		wants []string
	}{
		"silent":          {2, []string{"did not connect to rbbench within", "waiting for a player"}},
		"broken":          {2, []string{"exit status 3", "never connected", "no such module"}},
		"mute":            {2, []string{"sent no whole hello", "flush"}},
		"newer":           {2, []string{"version 2 of the protocol", "upgrade rbbench"}},
		"text":            {2, []string{`starts with "hell"`}},
		"loses-an-answer": {1, []string{"done records: want one for each", "rbbench conform"}},
	} {
		t.Run(quirk, func(t *testing.T) {
			s := newSandbox(t)
			p := s.run("run --timeout 5s"+untimed, s.serving("counter", quirk)...).wantExit(c.exit)
			wantText(t, p.stderr.String()+p.stdout.String(), c.wants...)
			wantEmpty(t, s.temp)
		})
	}
}

// The clock is found out within a few messages, so in the set-up or just after it.
func TestAProgramWithASlowClockCannotPassAGate(t *testing.T) {
	s := newSandbox(t)
	p := s.run("gate", s.serving("counter", "micro")...)
	if wantText(t, p.stderr.String()+p.stdout.String(), "want nanoseconds"); p.exit() == 0 {
		t.Error("it passed")
	}
}

func TestConformChecksAnyGame(t *testing.T) {
	s := newSandbox(t)
	wantText(t, s.run("conform", s.serving("counter")...).wantExit(0).stdout.String(), "PASS", "not the conformance game")
	wantText(t, s.run("conform --json", s.serving("counter", "micro")...).wantExit(1).stdout.String(), `"verdict": "fail"`, "want nanoseconds")
	wantText(t, s.run("conform", s.serving("counter", "dies-unready")...).wantExit(1).stderr.String(), "no level")
	wantText(t, s.run("conform -- ./gone").wantExit(2).stderr.String(), "build it")
	wantText(t, s.run("conform game").wantExit(2).stderr.String(), "after --")
	wantEmpty(t, s.temp)
}
