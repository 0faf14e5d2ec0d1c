//go:build sdks

package sdk

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/replay"
)

// scriptedCall is one call of a recorder, made at a time on its clock. Its letter is b or e to
// begin or end a tick, p for a pass, whose inputs are the time, k for a checksum, d for a desync,
// and c to confirm a frame with no snapshot due. With one due, s gives the frame's number as
// that, and S gives three parts: the number, nothing, and three bytes of the time.
type scriptedCall struct {
	letter      byte
	number, now int64
}

// recorderScript is what sdk/c/tests/scripted.c and sdk/rust/examples/scripted.rs read.
type recorderScript struct {
	rate    float64
	seconds int
	calls   []scriptedCall
	clips   []string // that it must give, up to their CRCs
}

// newRecorderScript has three matches, which go through the rules. Clips are far enough
// apart that a snapshot falls between them, which waits for the writer.
func newRecorderScript(rate float64, seconds int, snapshot byte) recorderScript {
	s := recorderScript{rate: rate, seconds: seconds}
	random, now, interval := rand.New(rand.NewPCG(uint64(seconds), 0)), int64(0), int(math.Ceil(rate))
	call := func(letter byte, number int) {
		now += random.Int64N(1000)
		s.calls = append(s.calls, scriptedCall{letter, int64(number), now})
	}
	second := func(frame int) float64 { return math.Floor(float64(frame) / float64(interval)) }
	quiet := seconds * interval
	for match, first := range []int{-123, 36000, 0} {
		// By the last of these, a ring of 16 passes a tick has wrapped.
		ticks := 6*(seconds+2)*interval + 100
		slow := map[int]bool{5: true, 5 + quiet: false, 6 + quiet: true, ticks - 70: true} // whether it gives a clip
		confirmed, saved, desyncTick := first, first, ticks-30
		for tick := range ticks {
			newest := first + tick
			call('b', 0)
			if clip, isSlow := slow[tick]; isSlow {
				now += int64(time.Second)
				if clip {
					s.clips = append(s.clips, fmt.Sprint("slow-", newest))
				}
			}
			for frame := confirmed; frame <= newest; frame++ {
				call('p', frame)
				if frame%3 != 0 {
					call('k', -frame)
				}
			}
			confirmed = max(confirmed, newest+1-random.IntN(8))
			// The first match's desync is written at once, and a second is ignored. The others' are
			// of a frame that is never confirmed, so the next match writes one, and closing the other.
			if desynced := []int{confirmed - 1, first + ticks, first + ticks}[match]; tick == desyncTick {
				call('d', desynced)
				call('d', desynced-1)
				s.clips = append(s.clips, fmt.Sprint("desync-", desynced))
			}
			if tick == 0 || second(confirmed) > second(saved) || match == 0 && tick == desyncTick {
				call(snapshot, confirmed)
				saved = confirmed
			} else {
				call('c', confirmed)
			}
			call('e', 0)
		}
	}
	slices.Sort(s.clips)
	return s
}

func (s recorderScript) text(folder string) string {
	var text strings.Builder
	fmt.Fprintln(&text, folder)
	fmt.Fprintln(&text, s.rate, s.seconds)
	for _, c := range s.calls {
		fmt.Fprintf(&text, "%c %d %d\n", c.letter, c.number, c.now)
	}
	return text.String()
}

func (s recorderScript) playInGo(t *testing.T, folder string) {
	t.Helper()
	var c scriptedCall
	r, err := replay.NewRecorder(replay.RecorderOptions{
		Players: 2, InputSize: 4, Dir: folder, Build: "büild", Rate: s.rate, Seconds: s.seconds, MaxClips: 1000,
		Now: func() time.Duration { return time.Duration(c.now) },
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, c = range s.calls {
		number, now := binary.LittleEndian.AppendUint64(nil, uint64(c.number)), binary.LittleEndian.AppendUint64(nil, uint64(c.now))
		switch frame := int(c.number); c.letter {
		case 'b':
			r.BeginTick()
		case 'p':
			r.Pass(frame, now)
		case 'k':
			r.Checksum(uint64(c.number))
		case 'c':
			r.Confirm(frame)
		case 's', 'S':
			for began := time.Now(); !r.Confirm(frame); time.Sleep(time.Millisecond) {
				if time.Since(began) > time.Minute {
					t.Fatalf("it did not ask for the snapshot of frame %d", frame)
				}
			}
			r.Snapshot(map[byte][][]byte{'s': {number}, 'S': {number, nil, now[:3]}}[c.letter]...)
		case 'd':
			r.Desync(frame)
		default:
			r.EndTick()
		}
	}
	if err := r.Close(); err != nil {
		t.Fatal(err)
	}
}

// readClips returns the bytes of each file in a folder, which must all open as clips.
func readClips(t *testing.T, folder string) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	clips := map[string]string{}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if _, err := replay.Open(path); err != nil {
			t.Error(err)
		}
		data, _ := os.ReadFile(path) // Open has read it
		clips[entry.Name()] = string(data)
	}
	return clips
}

// wantTheGoRecordersClips needs a program that carries out a recorderScript.
func (p program) wantTheGoRecordersClips(t *testing.T, snapshot byte) {
	t.Helper()
	for _, s := range []recorderScript{newRecorderScript(60, 2, 's'), newRecorderScript(9.5, 3, snapshot)} {
		own, reference := filepath.Join(t.TempDir(), "new", "клипы"), t.TempDir()
		cmd := exec.Command(p.args[0])
		cmd.Dir, cmd.Stdin = p.dir, strings.NewReader(s.text(own))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		s.playInGo(t, reference)
		got, want := readClips(t, own), readClips(t, reference)
		names := slices.Sorted(maps.Keys(got))
		if !maps.Equal(got, want) {
			t.Errorf("the clips %v differ from Go's %v", names, slices.Sorted(maps.Keys(want)))
		}
		if !slices.EqualFunc(names, s.clips, func(name, start string) bool { return strings.HasPrefix(name, start+"-") }) {
			t.Errorf("the clips are %v, want %v", names, s.clips)
		}
	}
}

// wantCulpritFromPlay has a game play on its own, and then replays the clip of its spike.
func (p program) wantCulpritFromPlay(t *testing.T, function string) (clip string) {
	t.Helper()
	const spikeFrame = 10 * 60 * 60
	sh(t, p.dir, p.args[0])
	clips, _ := filepath.Glob(filepath.Join(p.dir, "clips", "slow-*.rbclip")) // the pattern is sound
	// A busy machine can make other ticks slow too.
	i := slices.IndexFunc(clips, func(clip string) bool {
		return strings.HasPrefix(filepath.Base(clip), fmt.Sprint("slow-", spikeFrame, "-"))
	})
	if i < 0 {
		t.Fatalf("the clips are %v, and none is of frame %d", clips, spikeFrame)
	}
	began := time.Now()
	p.wantSpike(t, spikeFrame, function, "--inputs", clips[i])
	t.Logf("the clip named %s in %v", function, time.Since(began).Round(time.Second/10))
	return clips[i]
}

// wantRefusedState wants the game's own words for a state of the wrong size.
func (p program) wantRefusedState(t *testing.T, words string) {
	t.Helper()
	out := sh(t, p.dir, "printf 'odd' >odd.state; ! "+rbbench+" run --state odd.state --ticks 10 -- "+p.args[0])
	if !strings.Contains(out, words) || !strings.Contains(out, "odd.state") {
		t.Errorf("want an error with %q that names the file:\n%s", words, out)
	}
}

func TestCRecorderWritesWhatGosDoes(t *testing.T) {
	cBuild(t, "cc -std=c99"+cSanitizers+cTests+"scripted.c").wantTheGoRecordersClips(t, 'S')
}

func TestCClipFromLivePlay(t *testing.T) {
	dir := cInstall(t, "c/shipped")
	// The game's clock is its thread's, so that a busy machine can neither fill the folder nor
	// begin a quiet period just before the spike.
	edit(t, filepath.Join(dir, "game/main.c"), "static void play(void) {", `#include <time.h>
		static int64_t worked(void *context) {
			struct timespec now;
			clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
			return now.tv_sec * 1000000000 + now.tv_nsec;
		}
		static void play(void) {`)
	edit(t, filepath.Join(dir, "game/main.c"), `.build = "herd 1.0"`, `.build = "herd 1.0", .now = worked, .max_clips = 1000`)
	sh(t, dir, "cmake --build build")
	herd := program{dir, []string{"./build/herd"}}
	herd.wantCulpritFromPlay(t, "count_strays")
	herd.wantRefusedState(t, "the snapshot has the wrong size")
	if got := herd.result(t, exitPass, "verify", "--ticks", "30").Settings.Controls; len(got) != 4 {
		t.Errorf("the controls are %q, want the game's four", got)
	}
}

// A clip or a state file has the game's own buffer, without what the adapter adds to it.
func TestCGGPOStartsFromTheGamesOwnBuffer(t *testing.T) {
	t.Parallel()
	game := cBuild(t, "cc"+cSanitizers+cTests+"ggpo.c")
	inputs, state := "frame,p1,p2\n", binary.LittleEndian.AppendUint32(nil, 500)
	for frame := 500; frame < 540; frame++ {
		inputs += fmt.Sprintf("%d,0x0000%02x0000000000,0x0000000000000000\n", frame, frame%100)
	}
	for name, data := range map[string][]byte{"inputs.csv": []byte(inputs), "own.state": append(state, make([]byte, 8)...)} {
		if err := os.WriteFile(filepath.Join(game.dir, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, checksum := range []string{"set", "unset"} {
		game.wantNoDesync(t, "--inputs", "inputs.csv", "--state", "own.state", "--set", "checksum="+checksum)
	}
	game.wantRefusedState(t, "load_game_state returned false")
}

func TestRustRecorder(t *testing.T) {
	crate, dir := packRust(t), t.TempDir()
	// As in TestCClipFromLivePlay, the clock is the thread's.
	edit(t, filepath.Join(crate, "examples/shipped.rs"), `.build("beach 1.0");`, `.build("beach 1.0").max_clips(1000).clock(|| {
			unsafe extern "C" { safe fn clock_gettime(clock: i32, time: &mut [u64; 2]) -> i32; }
			const THREAD_CPU_TIME: i32 = 3;
			let mut time = [0; 2];
			clock_gettime(THREAD_CPU_TIME, &mut time);
			Duration::new(time[0], time[1] as u32)
		});`)
	// With the flags of sdk/rust/Makefile, GGRS has been built already.
	sh(t, crate, `RUSTFLAGS='-C force-frame-pointers=yes' cargo build --quiet --all-features --example scripted --example shipped --target-dir `+rustCache+`
		cp `+rustCache+`/debug/examples/scripted `+rustCache+`/debug/examples/shipped `+dir)
	program{dir, []string{"./scripted"}}.wantTheGoRecordersClips(t, 's')

	beach := program{dir, []string{"./shipped"}}
	beach.wantCulpritFromPlay(t, "bury_treasure")
	beach.wantRefusedState(t, "the state has 3 bytes")
	beach.wantNoDesync(t, "--ticks", "60")
}
