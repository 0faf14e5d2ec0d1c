//go:build sdks

package sdk

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/result"
)

// rustCache is sdk/rust/Makefile's folder, in which rapier is built only once.
const rustCache = `"$RBBENCH/build/rust"`

// packRust packs the crate, and returns the folder that it is unpacked in.
func packRust(t *testing.T) string {
	t.Helper()
	packed := t.TempDir()
	sh(t, packed, `cargo package --quiet --locked --allow-dirty --no-verify --manifest-path "$RBBENCH/sdk/rust/Cargo.toml" --target-dir .
		tar xzf package/rbbench-*.crate
		mv rbbench-* rbbench
		cmp rbbench/LICENSE "$RBBENCH/LICENSE"`)
	return filepath.Join(packed, "rbbench")
}

// rustExample copies an example out of the checkout, and has it use the unpacked crate.
func rustExample(t *testing.T, name, crate string) string {
	t.Helper()
	dir := t.TempDir()
	sh(t, dir, `(cd "$RBBENCH/examples/`+name+`" && tar c Cargo.toml Cargo.lock .cargo src) | tar xm`)
	edit(t, filepath.Join(dir, "Cargo.toml"), "../../sdk/rust", crate)
	return dir
}

// runRustLibrary runs an rbbench command, which must pass, on a library.
func runRustLibrary(t *testing.T, dir string, args ...string) *result.Result {
	t.Helper()
	res := new(result.Result)
	out := sh(t, dir, shellquote.Join(append([]string{rbbench}, args...)...)+" --json 2>notes || ! cat notes")
	if err := json.Unmarshal([]byte(out), res); err != nil {
		t.Fatal(err)
	}
	return res
}

func TestRustConformance(t *testing.T) {
	t.Parallel()
	crate := packRust(t)
	dir := rustExample(t, "rust", crate)
	sh(t, dir, "cp "+shellquote.Join(crate)+`/examples/conformance.rs src/main.rs
		(cat src/main.rs; echo 'rbbench::export!(Conformance<true>);') | sed s/println/eprintln/ >src/lib.rs
		cargo build --quiet --offline`)
	for _, form := range []string{"bytes", "slots", "loop-bytes", "loop-slots"} {
		program{dir, []string{"target/debug/tag", form}}.wantConformance(t)
	}

	// conform cannot check a library, so it must report what the program does.
	args := []string{"run", "--ticks", "60", "--set", "players=3", "--set", "ballast=5000", "--set", "label=größe"}
	got := runRustLibrary(t, dir, append(args, "target/debug/libtag.so")...)
	want := program{dir, []string{"target/debug/tag", "bytes"}}.result(t, exitPass, args...)
	reports := func(r *result.Result) []any {
		zones := map[string]bool{}
		for _, zone := range r.Zones {
			zones[zone.Name] = true
		}
		return []any{r.Settings.Rate, r.SnapshotBytes, r.Observations, r.Effects, zones}
	}
	if len(want.Zones) != 2 || len(want.Observations) != 2 || want.Effects == nil || !reflect.DeepEqual(reports(got), reports(want)) {
		t.Errorf("the library reports %+v, and the program %+v", reports(got), reports(want))
	}
	runRustLibrary(t, dir, "verify", "--ticks", "60", "target/debug/libtag.so")

	out := sh(t, dir, "! RUST_BACKTRACE=0 "+shellquote.Join(rbbench)+" run --set fail=step target/debug/libtag.so")
	if strings.Count(out, "panicked at") != 1 || strings.Contains(out, "fatal runtime error") || !strings.Contains(out, "the game died in tick 2") {
		t.Errorf("want one panic, in tick 2:\n%s", out)
	}
}

func TestRustGuide(t *testing.T) {
	dir := rustExample(t, "rust", packRust(t))
	if out := sh(t, dir, "cargo build --quiet --release --offline --locked && target/release/tag"); !strings.Contains(out, "open its window") {
		t.Errorf("without rbbench, it printed %q", out)
	}
	game := program{dir, []string{"target/release/tag"}}
	game.wantSpike(t, 90, "find_hideout", "--ticks", "120", "--set", "bug=spike")

	edit(t, filepath.Join(dir, "src/lib.rs"), "SOLVER_PASSES: u32 = 10", "SOLVER_PASSES: u32 = 11")
	sh(t, dir, "cp target/release/tag tag-before && cargo build --quiet --release --offline --locked")
	game.wantRegression(t, []string{"./tag-before"}, "separate", "--ticks", "120")
}

func TestRustGuideFindsItsDesync(t *testing.T) {
	t.Parallel()
	dir := rustExample(t, "rust", packRust(t))
	sh(t, dir, "cargo build --quiet --release --offline --locked")
	game := program{dir, []string{"target/release/tag"}}
	game.wantDesync(t, 90, "tags", "--ticks", "120", "--set", "bug=desync")

	asLibrary := runRustLibrary(t, dir, "verify", "--ticks", "120", "target/release/libtag.so")
	if asProgram := game.result(t, exitPass, "verify", "--ticks", "120"); asLibrary.FinalChecksum != asProgram.FinalChecksum {
		t.Errorf("the library ends with the checksum %v, and the program with %v", asLibrary.FinalChecksum, asProgram.FinalChecksum)
	}

	checkRustControlsAndBot(t, dir)
}

// checkRustControlsAndBot gives the example every kind of control, and a bot that uses all of a turn.
func checkRustControlsAndBot(t *testing.T, dir string) {
	source := filepath.Join(dir, "src/lib.rs")
	edit(t, source, `About::new("tag")`, `use rbbench::{Control, Number};
		About::new("tag").controls([
			Control::button("start", 0, 9).menu(),
			Control::choice("weapon", 0, &["fist", "bow"]).stored_as(Number::U16).bits(2, 3),
			Control::axis("run", 2, Number::I8).bounds(-100, 100),
			Control::range("aim", 4, Number::F32).bounds(0.25, 2),
		])`)
	edit(t, source, "    fn dump(", `fn bot() -> Option<fn(&World, rbbench::Turn)> {
			Some(|world, turn| {
				assert!(turn.frame != 20 || turn.player != 1 || std::env::var("BOT_FAILS").is_err());
				turn.input[2] ^= rbbench::hash(&(&world.state, turn.frame, turn.player, turn.random)) as u8 % 8;
			})
		}
		fn dump(`)
	sh(t, dir, "cargo build --quiet --release --offline --locked")
	args := []string{"run", "--ticks", "30", "--pause", "off", "--budget", "off", "--no-verify"}
	library, own := runRustLibrary(t, dir, append(args, "target/release/libtag.so")...), program{dir, []string{"target/release/tag"}}.result(t, exitPass, args...)
	want := "[start:button@1.1:menu weapon:choice@0.2:u16:3bits=fist,bow run:axis@2:i8=-100..100 aim:range@4:f32=0.25..2]"
	for _, res := range []*result.Result{library, own} {
		if got := fmt.Sprint(res.Settings.Controls); got != want || res.FinalChecksum != own.FinalChecksum {
			t.Errorf("the controls are %s and the checksum %s, want %s and %s", got, res.FinalChecksum, want, own.FinalChecksum)
		}
	}
	for _, game := range []string{"target/release/libtag.so", "-- target/release/tag"} {
		if out := sh(t, dir, "! BOT_FAILS=1 "+shellquote.Join(rbbench)+" run --ticks 30 "+game); !strings.Contains(out, "tick 20") || !strings.Contains(out, "its bot") {
			t.Errorf("%s: want the bot's panic:\n%s", game, out)
		}
	}
}

func TestRustGGRS(t *testing.T) {
	t.Parallel()
	crate := packRust(t)
	const mostGlue = 29
	if !strings.Contains(sh(t, crate, "cat src/ggrs/mod.rs"), fmt.Sprintf("MAX_DEPTH: usize = %d;", plan.MaxDepth)) {
		t.Errorf("the stand-in's MAX_DEPTH is not %d", plan.MaxDepth)
	}
	dir := rustExample(t, "ggrs", crate)
	if lines := strings.Count(sh(t, dir, "cat src/bench.rs"), "\n"); lines > mostGlue {
		t.Errorf("the glue has %d lines, want at most %d", lines, mostGlue)
	}
	if uses := sh(t, dir, "grep -l rbbench:: src/*"); uses != "src/bench.rs\n" {
		t.Errorf("the crate is used in %q, want only the glue", uses)
	}
	build := "cargo build --quiet --locked --profile quick --target-dir " + rustCache + " && cp " + rustCache + "/quick/yard ."
	if out := sh(t, dir, build+" && ./yard"); !strings.Contains(out, "under GGRS's SyncTestSession") {
		t.Errorf("without rbbench, it printed %q", out)
	}
	game := program{dir, []string{"./yard"}}
	game.wantNoDesync(t)
	if res := game.result(t, exitPass, "run", "--ticks", "120"); res.Desync != nil || res.Save.Max == 0 || res.Restore.Max == 0 {
		t.Errorf("got the desync %+v, saves of %+v and restores of %+v", res.Desync, res.Save, res.Restore)
	}

	// The comparison is not empty: it sees into rapier's state, although the game saves no checksum.
	edit(t, filepath.Join(dir, "src/game.rs"), "        state.frame += 1;", `
		if state.frame == 90 { state.bodies[state.balls[0]].user_data = std::process::id().into(); }
		state.frame += 1;`)
	sh(t, dir, build)
	d := game.result(t, exitFail, "verify", "--ticks", "120").Desync
	if d == nil || d.Frame != 90 || len(d.Fields) != 1 || !strings.HasSuffix(d.Fields[0].Name, ".user_data") {
		t.Errorf("got %+v, want a desync of a body's user_data at frame 90", d)
	}
}

func TestRustGuideQuotesTheExamples(t *testing.T) {
	examples := sh(t, repository, "cd examples && cat rust/src/*.rs rust/Cargo.toml rust/.cargo/config.toml ggrs/src/*.rs bevy/src/*.rs ../sdk/rust/examples/shipped.rs")
	blocks := regexp.MustCompile("(?s)```(?:rust|toml)\n(.*?)```").FindAllStringSubmatch(sh(t, repository, "cat docs/guides/rust.md"), -1)
	if len(blocks) == 0 {
		t.Error("the guide has no code")
	}
	unspaced := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	for _, block := range blocks {
		if !strings.Contains(unspaced(examples), unspaced(block[1])) {
			t.Errorf("the guide has code that is in no example:\n%s", block[1])
		}
	}
}

func TestRustBevy(t *testing.T) {
	built := os.Getenv("RBBENCH_BEVY")
	if built == "" {
		t.Skip("make -C sdk/rust bevy builds the example, and runs this")
	}
	game := program{t.TempDir(), []string{built}}
	game.wantNoDesync(t)
	game.wantNoDesync(t, "--ticks", "120", "--save", "confirmed") // it goes back more frames than it has slots
	game.wantSpike(t, 90, "move_nest", "--ticks", "120", "--set", "bug=spike")
	game.wantDesync(t, 90, "nest.honey", "--ticks", "120", "--set", "bug=desync")
}
