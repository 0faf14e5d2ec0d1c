//go:build sdks

package sdk

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// installJS copies an example out of the checkout, and installs the packed SDK in it.
func installJS(t *testing.T, example string) string {
	t.Helper()
	dir := t.TempDir()
	sh(t, dir, `cp "$RBBENCH"/examples/`+example+`/*.js "$RBBENCH"/examples/`+example+`/package.json .
		npm pack "$RBBENCH/sdk/js"
		npm install --no-audit --no-fund --prefer-offline ./rbbench-*.tgz`)
	return dir
}

func TestJSConformance(t *testing.T) {
	t.Parallel()
	dir := installJS(t, "js")
	sh(t, dir, `cp "$RBBENCH/sdk/js/test/conformance.js" conformance.cjs`)
	for _, form := range []string{"serve", "engine"} {
		for _, snapshots := range []string{"bytes", "values"} {
			t.Run(form+"/"+snapshots, func(t *testing.T) {
				program{dir, []string{"node", "conformance.cjs", form, snapshots}}.wantConformance(t)
			})
		}
	}
}

// editedTug makes a changed copy of the guide's game.
func editedTug(t *testing.T, dir, name, old, changed string) program {
	t.Helper()
	sh(t, dir, "cp tug.js "+name)
	edit(t, filepath.Join(dir, name), old, changed)
	return program{dir, []string{"node", name}}
}

func TestJSGuide(t *testing.T) {
	dir := installJS(t, "js")
	tug := program{dir, []string{"node", "tug.js"}}
	t.Run("alone", func(t *testing.T) {
		if out := sh(t, dir, "node tug.js"); !strings.Contains(out, "rbbench is not here") {
			t.Errorf("it printed %q", out)
		}
	})
	t.Run("spike", func(t *testing.T) { tug.wantSpike(t, 100, "forecastStorm", "--ticks", "120") })
	t.Run("regression", func(t *testing.T) {
		stiff := editedTug(t, dir, "stiff.js", "PASSES = 10", "PASSES = 11")
		stiff.wantRegression(t, tug.args, "tightenRope", "--ticks", "90")
	})
}

func TestJSGuideFindsItsDesync(t *testing.T) {
	t.Parallel()
	dir := installJS(t, "js")
	program{dir, []string{"node", "tug.js"}}.wantNoDesync(t, "--ticks", "120")
	leaky := editedTug(t, dir, "leaky.js", "wind = state.subarray(0, 2)", "wind = new Float64Array(2)")
	leaky.wantDesync(t, 94, "wind[0]", "--ticks", "120")
}

func TestJSShipped(t *testing.T) {
	dir := installJS(t, "js-shipped")
	edit(t, filepath.Join(dir, "game.js"), "step: (frame) => world.step", `
		bot: process.env.HERD_BOT && ((turn) => turn.view.setFloat32(0, turn.frame, true)),
		step: (frame) => frame.observe("x", new DataView(frame.input(1).buffer).getFloat32(0, true)) ?? world.step`)
	program{dir, []string{"node", "game.js"}}.testHerd(t, "World.chooseFold", "it has 13 bytes, and save() returns an array of 8-byte numbers")
}

func TestJSRapier(t *testing.T) {
	t.Parallel()
	const glueLimit = 30 // lines, with comments and blank ones
	dir := installJS(t, "js-rapier")
	for name, ok := range map[string]func([]byte) bool{
		"bench.js": func(text []byte) bool { return bytes.Count(text, []byte("\n")) < glueLimit },
		"yard.js":  func(text []byte) bool { return !bytes.Contains(text, []byte(`"rbbench"`)) },
	} {
		if text, err := os.ReadFile(filepath.Join(dir, name)); err != nil || !ok(text) {
			t.Errorf("%s: want all the glue in bench.js, in under %d lines (%v)", name, glueLimit, err)
		}
	}

	yard := program{dir, []string{"node", "bench.js"}}
	yard.wantNoDesync(t)
	// No budget is at stake here, and a desync fails a run. verify has been through the whole match.
	yard.result(t, exitPass, "run", "--ticks", "120", "--budget", "off", "--pause", "off")

	// The checks can fail: this load restores nothing.
	edit(t, filepath.Join(dir, "bench.js"), "load(saved) {", "load(saved) { return;")
	if res := yard.result(t, exitFail, "verify", "--ticks", "20"); res.Desync == nil || len(res.Desync.Fields) == 0 {
		t.Errorf("got the desync %+v, want one with fields", res.Desync)
	}
}
