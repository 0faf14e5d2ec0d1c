//go:build sdks

package sdk

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/rbbench/rbbench/result"
)

// nightfall is the frame of the herding game's spike, ten minutes in.
const nightfall = 36000

// testHerd tests the game of examples/js-shipped and examples/csharp-shipped. It must have been changed to
// observe an input's x, and with $HERD_BOT to have a bot that sets x to the frame's number.
func (p program) testHerd(t *testing.T, function, refusal string) {
	clip := p.playUntilNightfall(t)
	t.Run("clip", func(t *testing.T) {
		began := time.Now()
		// The exit code is not checked, since a busy machine can excuse any one tick.
		out, _ := p.command("run", "--inputs", clip, "--json").Output()
		var res result.Result
		if err := json.Unmarshal(out, &res); err != nil || len(res.Incidents) == 0 {
			t.Fatalf("there is no incident (%v): %.3000s", err, out)
		}
		if first := res.Incidents[0]; first.Frame == nil || *first.Frame != nightfall || !strings.HasSuffix(first.Function, function) {
			t.Errorf("the first incident is %+v, want %s at frame %d", first, function, nightfall)
		}
		t.Logf("named in %.1f s", time.Since(began).Seconds())
	})
	t.Run("controls", func(t *testing.T) {
		if x := p.observedX(t, "--ticks", "600"); x.Ignored > 0 || x.Min < 0 || x.Max > 1000 || x.Max-x.Min < 100 {
			t.Errorf("got %+v, want x to move about within 0 to 1000", x)
		}
	})
	t.Run("bot", func(t *testing.T) {
		t.Setenv("HERD_BOT", "1")
		if x := p.observedX(t, "--ticks", "20"); x.Min != 0 || x.Max != 19 {
			t.Errorf("got %+v, want x from 0 to 19", x)
		}
	})
	t.Run("bad state", func(t *testing.T) {
		sh(t, p.dir, "head -c 13 /dev/zero >bad.state")
		if out, err := p.command("run", "--state", "bad.state").CombinedOutput(); err == nil || !strings.Contains(string(out), refusal) {
			t.Errorf("got %v and %s, want %q", err, out, refusal)
		}
	})
}

func (p program) command(args ...string) *exec.Cmd {
	cmd := exec.Command(rbbench, slices.Concat(args, []string{"--"}, p.args)...)
	cmd.Dir = p.dir
	return cmd
}

// playUntilNightfall plays without rbbench, and returns the spike's clip. On a busy machine another
// slow tick may come just before it and take its place, so the match may be played again.
func (p program) playUntilNightfall(t *testing.T) string {
	t.Helper()
	const matches = 20
	dir := filepath.Join(p.dir, "clips")
	for range matches {
		if out := sh(t, p.dir, shellquote.Join(p.args...)); !strings.HasPrefix(out, "The match is over") {
			t.Fatalf("it printed %q", out)
		}
		if clips, _ := filepath.Glob(filepath.Join(dir, "slow-36000-*.rbclip")); len(clips) == 1 {
			return clips[0]
		}
		if err := os.RemoveAll(dir); err != nil {
			t.Fatal(err)
		}
	}
	t.Fatalf("%d matches left no clip of frame %d", matches, nightfall)
	return ""
}

func (p program) observedX(t *testing.T, flags ...string) result.Observation {
	t.Helper()
	res := p.result(t, exitPass, append([]string{"run", "--rollback", "0", "--budget", "off", "--pause", "off", "--no-verify"}, flags...)...)
	if len(res.Observations) != 1 {
		t.Fatalf("got the observations %+v, want one", res.Observations)
	}
	return res.Observations[0]
}
