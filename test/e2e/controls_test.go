package e2e

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// galleryControls describe the input of the gallery, a game that is played with a mouse.
var galleryControls = []game.Control{
	{Name: "fire", Kind: game.Button},
	{Name: "start", Kind: game.Button, Bit: 1, Menu: true},
	{Name: "weapon", Kind: game.Choice, Byte: 1, Min: 1, Choices: []string{"fist", "bow", "<bomb>"}},
	{Name: "aim", Kind: game.Range, Byte: 4, Type: game.Float32, Min: 100, Max: 1920},
}

const galleryConfig = `
[[control]]
name = "fire"
kind = "button"

[[control]]
name = "start"
kind = "button"
bit = 1
menu = true

[[control]]
name = "weapon"
kind = "choice"
byte = 1
min = 1
choices = ["fist", "bow", "<bomb>"]

[[control]]
name = "aim"
kind = "range"
byte = 4
type = "f32"
min = 100
max = 1920
`

func init() {
	w := game.Workload{Name: "bare-gallery", Players: 2, InputSize: 12, Params: []game.Param{
		{Name: "bomb", Default: "harmless", Choices: []string{"harmless", "slow", "desync"}},
		{Name: "bot", Default: "sound", Choices: []string{"sound", "panic", "hang", "exit", "random", "idle"}},
		{Name: "strict", Default: "yes", Choices: []string{"yes", "no"}},
	}, New: func(s game.Setup) (game.Game, error) { return &gallery{setup: s}, nil }}
	register(w)
	w.Name, w.Controls = "gallery", galleryControls
	register(w)
	w.Name, w.Controls, w.Bot = "botted-gallery", nil, galleryBot
	register(w)
	w.Name, w.Controls = "complete-gallery", galleryControls
	register(w)
	w.Name, w.Bot, w.New = "slotted-gallery", nil, newSlottedGallery
	register(w)
}

// newSlottedGallery has a checksum that changes in a pause too, as it counts the frames.
func newSlottedGallery(s game.Setup) (game.Game, error) {
	g, slots := &gallery{setup: s}, map[int]galleryState{}
	return game.New(game.Spec{
		Step:     g.Step,
		SaveSlot: func(slot int) { slots[slot] = g.galleryState },
		LoadSlot: func(slot int) error { g.galleryState = slots[slot]; return nil },
		Checksum: func() uint64 { return g.Targets[0] + uint64(g.Frames) },
	})
}

// gallery has two menus, which the first player's start button leaves. After those, that
// button pauses it. It panics on an input that its controls could not give.
type gallery struct {
	galleryState
	setup   game.Setup
	unsaved uint64
	stepped int // the last frame, which only the bot reads
}

type galleryState struct {
	Frames, Screen, Bombs uint32
	Paused, StartHeld     bool
	Targets               [8]uint64
}

const (
	galleryInPlay = 2
	// A bomb goes off if it is fired beyond bombAim.
	bombWeapon, bombAim = 3, 1000
)

func (g *gallery) Step(f *game.Frame) {
	g.Frames, g.stepped = g.Frames+1, f.Number()
	start := f.Input(0)[0]&2 != 0
	if start && !g.StartHeld && g.Screen < galleryInPlay {
		g.Screen++
	} else if start && !g.StartHeld {
		g.Paused = !g.Paused
	}
	g.StartHeld = start
	for player := range 2 {
		in := f.Input(player)
		fire, weapon, aim := in[0]&1 != 0, in[1], math.Float32frombits(binary.LittleEndian.Uint32(in[4:]))
		if legal := aim >= 100 && aim <= 1920 && weapon >= 1 && weapon <= 3; !legal && g.setup.Get("strict") == "yes" {
			panic(fmt.Sprintf("illegal input %x", in))
		}
		if g.Screen < galleryInPlay || g.Paused {
			continue
		}
		f.Observe("in play", 1)
		for i := range g.Targets {
			g.Targets[i] = g.Targets[i]*31 + uint64(math.Float32bits(aim)) + uint64(i)
		}
		if fire && weapon == bombWeapon && aim > bombAim {
			g.explode()
		}
	}
}

//go:noinline
func (g *gallery) explode() {
	if g.Frames > 100 { // which is after any lead-in
		g.Bombs++
	}
	switch g.setup.Get("bomb") {
	case "slow":
		if g.Bombs == 1 {
			time.Sleep(300 * time.Millisecond) // which no busy machine can explain
		}
	case "desync":
		g.unsaved++
		g.Targets[0] += g.unsaved
	}
}

func (g *gallery) Save(dst []byte) []byte {
	dst, _ = binary.Append(dst, binary.LittleEndian, &g.galleryState)
	return dst
}

func (g *gallery) Load(src []byte) error {
	_, err := binary.Decode(src, binary.LittleEndian, &g.galleryState)
	return err
}

// galleryBot leaves the menus, and then bombs in every 50th frame.
func galleryBot(played game.Game, t game.Turn) {
	g := played.(*gallery)
	if t.Frame > 0 && t.Frame != g.stepped+1 {
		panic(fmt.Sprintf("asked for frame %d after frame %d", t.Frame, g.stepped))
	}
	if g.setup.Get("bot") == "idle" {
		return
	}
	clear(t.Input)
	aim := float32(100 + t.Random%900)
	switch fault := g.setup.Get("bot"); {
	case fault == "random":
		aim = float32(100 + time.Now().UnixNano()%900)
	case t.Frame != faultFrame:
	case fault == "panic":
		fmt.Println("the bot is lost")
		panic("planted panic")
	case fault == "hang":
		time.Sleep(time.Hour)
	case fault == "exit":
		os.Exit(3)
	}
	if t.Input[1] = 1; g.Screen < galleryInPlay && !g.StartHeld {
		t.Input[0] = 2
	} else if t.Frame%50 == 49 && t.Player == 1 {
		t.Input[0], t.Input[1], aim = 1, bombWeapon, 1500
	}
	binary.LittleEndian.PutUint32(t.Input[4:], math.Float32bits(aim))
}

func wantInPlay(t *testing.T, res result.Result) {
	t.Helper()
	if len(res.Observations) != 1 || res.Observations[0].Count < 2*res.Ticks {
		t.Errorf("with a lead-in of %d, not every frame was in play: %+v", res.Settings.LeadIn, res.Observations)
	}
}

func TestAGameOfFloatsBehindAMenuIsMeasuredInPlay(t *testing.T) {
	s := newSandbox(t)
	const brief = " --ticks 90 --pause off --budget off --json"
	unaided := decode[result.Result](s.run("run bare-gallery --set strict=no" + brief).wantExit(0))
	wantText(t, strings.Join(unaided.Notices, "\n"), "does not describe its input of 12 bytes, so it gets a gamepad's 8 bytes and then zeros", "--control")
	if len(unaided.Observations) > 0 {
		t.Errorf("the pad got through the menus, so this test shows nothing")
	}
	wantText(t, s.run("run gallery"+brief).wantExit(0).stderr.String(), "--lead-in")

	// The second lead-in has one more tap of the button that pauses.
	s.write("rbbench.toml", galleryConfig)
	for _, leadIn := range []string{"100", "125"} {
		described := decode[result.Result](s.run("run bare-gallery --lead-in " + leadIn + brief).wantExit(0))
		wantInPlay(t, described)
		for _, other := range []string{"slotted-gallery", "complete-gallery --set bot=idle"} {
			wantInPlay(t, decode[result.Result](s.run("run "+other+" --no-config --no-verify --lead-in "+leadIn+brief).wantExit(0)))
		}
		own := decode[result.Result](s.run("run --no-config --lead-in "+leadIn+brief, s.serving("gallery")...).wantExit(0))
		if own.FinalChecksum != described.FinalChecksum || !slices.Equal(own.Settings.Controls, described.Settings.Controls) || own.Settings.ControlsGiven {
			t.Errorf("a program's own description gave %+v, and the file's %+v", own.Settings, described.Settings)
		}
	}
}

func TestAnIncidentShowsItsInputsByName(t *testing.T) {
	s := newSandbox(t)
	out := s.run("run gallery --lead-in 50 --set bomb=slow --ticks 200 --budget 100ms --rollback 1 --pause off").wantExit(0).stdout.String()
	wantText(t, out, "input of p", ": fire, weapon <bomb>, aim ")
	wantText(t, string(s.read("rbbench-out", "report.html")), "fire, weapon &lt;bomb&gt;, aim ", "aim:range@4:f32=100..1920")
	wantText(t, s.run("list gallery").wantExit(0).stdout.String(), "range at byte 4, f32, 100 to 1920", "only in the lead-in")
}

func TestPredictionsFollowTheDescription(t *testing.T) {
	s := newSandbox(t)
	s.run("verify gallery --lead-in 50 --ticks 160").wantExit(0)
	for _, net := range []string{"intercontinental", "client,rtt=100ms,jitter=40ms,loss=20%"} {
		s.run("run gallery --ticks 90 --pause off --budget off --net " + net).wantExit(0)
	}
	s.write("odd.csv", "frame,p1\n0,0x000100000000c842\n1,0x000100000000c07f\n")
	wantText(t, s.run("run gallery --inputs odd.csv --rollback 0 --set strict=no --pause off").stderr.String(),
		`odd.csv has 1 value outside the description`, `in frame 1, "aim" of p1 is NaN, not 100 to 1920`)
}

func TestASoakShrinksControlByControlAndItsCommandKeepsTheDescription(t *testing.T) {
	s := newSandbox(t)
	s.write("rbbench.toml", galleryConfig)
	p := s.soakUntil("4", "bare-gallery --lead-in 50 --set bomb=desync --ticks 200 --budget off --skip repeat,unobserved,order,fresh,workers")
	soak := decode[result.Soak](p.wantExit(1))
	if len(soak.Failures) != 1 || len(soak.Failures[0].Inputs) != 1 { // an illegal input would be a second
		t.Fatalf("got %+v", soak)
	}
	f := soak.Failures[0]
	if got := fmt.Sprint(f.Inputs[0].Controls); !strings.HasPrefix(got, "[{fire } {weapon <bomb>} {aim 10") || f.Inputs[0].Frame < 50 {
		t.Errorf("the shrunk input is %+v", f.Inputs[0])
	}
	wantText(t, string(s.read("rbbench-out", "report.html")), ": fire, weapon &lt;bomb&gt;, aim 10")
	if err := os.Remove(s.path("rbbench.toml")); err != nil {
		t.Fatal(err)
	}
	if again := s.reproduce("rbbench-out", f); again.Desync == nil || len(again.Settings.Controls) != len(galleryControls) {
		t.Errorf("got %+v", again)
	}
}

func TestABotPlaysThroughTheLeadInAndTheMatch(t *testing.T) {
	s := newSandbox(t)
	const flags = " --lead-in 10 --ticks 100 --pause off --budget off --json"
	res := decode[result.Result](s.run("run botted-gallery" + flags).wantExit(0))
	wantInPlay(t, res)
	program := decode[result.Result](s.run("run"+flags, s.serving("botted-gallery")...).wantExit(0))
	if program.FinalChecksum != res.FinalChecksum || !res.Settings.Bot || len(res.Notices) > 0 {
		t.Errorf("got %+v, and from a program %s", res, program.FinalChecksum)
	}
	wantText(t, s.run("conform", s.serving("complete-gallery")...).wantExit(0).stdout.String(), "leaves the state alone")

	s.run("save-state botted-gallery --lead-in 10 -o menus.state").wantExit(0)
	wantInPlay(t, decode[result.Result](s.run("run botted-gallery --state menus.state --ticks 60 --pause off --budget off --json").wantExit(0)))

	// Whatever a bot does, it does once.
	s.run("verify botted-gallery --set bot=random --lead-in 10 --ticks 100").wantExit(0)
	sweep := decode[result.Sweep](s.run("sweep botted-gallery --set bot=random --rollback 1,2 --ticks 60 --budget 1s --json").wantExit(0))
	if a, b := sweep.Variants[0], sweep.Variants[1]; a.FinalChecksum != b.FinalChecksum {
		t.Errorf("the variants played other inputs: %+v and %+v", a, b)
	}

	desync := decode[result.Result](s.run("verify botted-gallery --set bomb=desync --lead-in 10 --ticks 100 --json").wantExit(1)).Desync
	if desync.Frame != 49 || len(desync.Inputs) != 2 || desync.Inputs[1].Controls[0].Value != "0x010300000080bb4400000000" {
		t.Errorf("got %+v", desync)
	}
	s.write("rest.csv", "frame,p1,p2\n0,0x000100000000c842,0x000100000000c842\n")
	if recorded := decode[result.Result](s.run("run botted-gallery --inputs rest.csv --rollback 0 --pause off --json").wantExit(0)); recorded.Settings.Bot {
		t.Error("the bot came before a recording")
	}
}

func TestEveryStyleOfASoakTakesABotsInputs(t *testing.T) {
	s := newSandbox(t)
	p := s.soakUntil("6", "complete-gallery --lead-in 10 --ticks 80 --budget off --skip repeat,unobserved,order,fresh,workers")
	if soak := decode[result.Soak](p); len(soak.Failures) > 0 || soak.Shards[0].Styles["bot"] == 0 || len(soak.Shards[0].Styles) != 5 {
		t.Errorf("got %+v", soak)
	}
}

func TestABotsFailureNamesTheBot(t *testing.T) {
	s := newSandbox(t)
	for fault, want := range map[string]string{"panic": "panicked", "hang": "hung", "exit": "died"} {
		flags := " --timeout 1s --set bot=" + fault
		wantText(t, s.run("run botted-gallery"+flags).wantExit(1).stdout.String(), want+" in tick 20, in its bot")
		wantText(t, s.run("run"+flags, s.serving("botted-gallery")...).wantExit(1).stdout.String(), want+" in tick 20, in its bot")
	}
	p := s.run("run botted-gallery --set bot=panic").wantExit(1)
	wantText(t, p.stdout.String(), "panic at tick 20, frame 20 in its bot: planted panic")
	wantText(t, p.stderr.String(), "the bot is lost")
	wantText(t, s.soakUntil("3", "botted-gallery --set bot=panic").stdout.String(), "in its bot")
}

func TestALibrarysBotPlaysAndItsLastWordsAreShown(t *testing.T) {
	s := newSandbox(t)
	s.buildLibrary("cc", "botted.so", "testdata/botted.c", "-DLOST=40")
	const flags = "run ./botted.so --lead-in 10 --pause off --budget off --json --ticks "
	res := decode[result.Result](s.run(flags + "20").wantExit(0))
	if seen := res.Observations; len(seen) != 1 || seen[0].Min != 1 {
		t.Errorf("the bot did not play every frame: %+v", seen)
	}
	p := s.run(flags + "40").wantExit(1)
	wantText(t, p.stderr.String(), "the bot is lost")
	if c := decode[result.Result](p).Crash; c.Frame != 40 || c.Tick != 30 {
		t.Errorf("got %+v", c)
	}
}

func TestAConfigsControlsAreCheckedAtTheirLineAndKeptByInit(t *testing.T) {
	s := newSandbox(t)
	s.write("bad.toml", galleryConfig+"\n[[scenario]]\nname = \"wide\"\nworkload = \"bare-gallery\"\ncontrol = [\n\"a:button@0\",\n\"aim:range@10:f32\"]\n")
	wantText(t, s.run("run bare-gallery --config bad.toml").wantExit(2).stderr.String(), `bad.toml:32: control "aim" lies past the end of an input of 12 bytes`)
	s.run("init bare-gallery --ticks 30 --control weapon:choice@1:from1=a,b --control aim:range@4:f32=100..200").wantExit(0)
	if got := decode[result.Result](s.run("run --pause off --json").wantExit(0)).Settings.Controls; fmt.Sprint(got) != "[weapon:choice@1:from1=a,b aim:range@4:f32=100..200]" {
		t.Errorf("got %q", got)
	}
}
