package e2e

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/test/internal/siege"
)

func init() { register(siege.Workload) }

func (s *sandbox) siegeClip(name string, c siege.Clip) {
	s.t.Helper()
	if err := c.Write(s.path(name)); err != nil {
		s.t.Fatal(err)
	}
}

func TestASlowClipNamesItsFunctionOrSaysThatNoneCameBack(t *testing.T) {
	s := newSandbox(t)
	s.siegeClip("path.rbclip", siege.Clip{Event: siege.Path, Number: 1, Build: "<b>1.1"})
	s.write("rbbench.toml", "rollback = 0\nticks = 20\n[[scenario]]\nname = \"a\"\n[[scenario]]\nname = \"b\"\n")
	wantText(t, s.run("run siege --inputs path.rbclip").wantExit(0).stdout.String(), "the spike came back: siege.(*siege).findPath", "took the player 30.2 ms")
	res := s.load(defaultOut)
	if c := res.Clip; !res.Settings.Recorded || res.Settings.Budget != int64(siege.Threshold) || c.Frame != 1331 || *res.Incidents[0].Frame != 1330 {
		t.Errorf("got %+v, %+v and %+v", res.Settings, c, res.Incidents)
	}
	wantText(t, string(s.read(defaultOut, "report.html")), "the spike came back", "build &lt;b&gt;1.1", `"player":"`)

	gone := s.run("run siege --set fixed=yes --budget 1s --inputs path.rbclip").wantExit(0).stdout.String()
	if wantText(t, gone, "the spike did not come back", "one pass, of frame 1330"); strings.Contains(gone, "siege.(*siege)") || *s.load(defaultOut).Clip.CameBack {
		t.Errorf("a function is blamed in\n%s", gone)
	}
	wantText(t, s.run("run fighter --inputs path.rbclip").wantExit(2).stderr.String(), "probably of another game")
	type inspection struct {
		Clip struct {
			Build      string
			Frame      int
			LastPasses []struct{ Frame int } `json:"last_passes"`
			Snapshots  []struct{ Frame int }
		}
	}
	if c := decode[inspection](s.run("inspect path.rbclip --json").wantExit(0)).Clip; c.Build != "<b>1.1" || c.Frame != 1331 || len(c.LastPasses) != 4 || c.Snapshots[0].Frame != 1200 {
		t.Errorf("inspect gives %+v", c)
	}
}

func TestAFolderOfClipsIsTriagedAndGated(t *testing.T) {
	s := newSandbox(t)
	for name, c := range map[string]siege.Clip{
		"fire.rbclip": {Event: siege.Explosion}, "eu/debris": {Event: siege.Explosion, Number: 8, Build: "1.1"}, "eu/path.rbclip": {Event: siege.Path, Number: 2},
		"old.rbclip": {Event: siege.Path, State: []byte{1}}, "next.rbclip.part": {Event: siege.Wave},
	} {
		s.siegeClip("clips/"+name, c)
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(s.read("clips/eu/path.rbclip")); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	s.write("clips/eu/path.rbclip", packed.String())
	s.write("clips/damaged.rbclip", string(s.read("clips/fire.rbclip")[:200]))
	s.write("clips/notes.txt", "from the beta")

	// A busy machine may leave it undecided, but cannot let it pass.
	gate := s.command("gate siege --inputs clips --inconclusive fail")
	gate.cmd.Env = append(gate.cmd.Env, "GITHUB_STEP_SUMMARY="+s.path("step.md"))
	wantText(t, gate.start().wait().wantExit(1).stdout.String(), "damaged.rbclip: the clip is cut short", "old.rbclip: the game cannot load this state")
	triage := s.load(defaultOut).Triage
	var groups []string
	for _, g := range triage.Groups {
		groups = append(groups, fmt.Sprint(g.Count, " ", g.Event, g.Function, " ", len(g.Builds)))
		if in := s.load(defaultOut, g.Dir).Incidents[0]; !in.Clip || in.CPUProfile == "" {
			t.Errorf("%s has %+v", g.Dir, in)
		}
	}
	if len(groups) != 2 || len(triage.Clips) != 5 {
		t.Fatalf("got groups %q of %+v", groups, triage.Clips)
	}
	wantText(t, groups[0], "2 ", ".explode", " 2")
	wantText(t, groups[1], "1 ", ".findPath 1")
	wantText(t, string(s.read("step.md")), "findPath", "damaged.rbclip")
	wantText(t, string(s.read(defaultOut, "junit.xml")), "siege: fire.rbclip", "siege: eu/debris", "siege: eu/path.rbclip", "siege: damaged.rbclip")
	wantText(t, s.run("pause", defaultOut).wantExit(2).stderr.String(), "triage of clips")

	// With the causes fixed, only the skipped clips stand in the way of a pass.
	s.write("rbbench.toml", "workload = \"siege\"\n[set]\nfixed = \"yes\"\n[budget]\ntick = \"1s\"\n[[scenario]]\nname = \"wild\"\ninputs = \"clips\"\n")
	s.run("gate -o fixed").wantExit(3)
	for _, name := range []string{"old.rbclip", "damaged.rbclip"} {
		if err := os.Remove(s.path("clips", name)); err != nil {
			t.Fatal(err)
		}
	}
	s.run("report fixed/wild/groups/1").wantExit(0)
	s.run("gate -o fixed").wantExit(0)
	if groups := s.load("fixed/wild").Triage.Groups; len(groups) != 1 || groups[0].Kind != result.GroupGone || groups[0].Count != 3 {
		t.Errorf("got %+v", groups)
	}
}

func TestAFolderWithNothingToPlayIsAnError(t *testing.T) {
	s := newSandbox(t)
	wantText(t, s.run("gate siege --inputs .").wantExit(2).stderr.String(), "holds no clip")
	s.write("a.rbclip", "")
	wantText(t, s.run("gate siege --inputs .").wantExit(2).stderr.String(), "none can be played", "a.rbclip")
	wantText(t, s.run("gate siege --inputs . --base-ref main").wantExit(2).stderr.String(), "not against a base")
	for _, command := range []string{"verify", "soak"} {
		wantText(t, s.run(command+" siege --inputs .").wantExit(2).stderr.String(), "only run and gate take a folder")
	}
}

func TestTheShippedExampleRecordsItsSpike(t *testing.T) {
	s := newSandbox(t)
	s.program = s.path("shipped.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-o", s.program, "./examples/shipped")
	build.Dir = inRepository(t, ".")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	// A busy machine stalls other ticks too, and their clips can crowd this one out.
	var clips []string
	eventually(t, "the spike is recorded", func() bool {
		dir := t.TempDir()
		s.run("play", dir).wantExit(0)
		clips, _ = filepath.Glob(filepath.Join(dir, "slow-36000-*.rbclip"))
		return len(clips) > 0
	})
	res := decode[result.Result](s.run("run --json --inputs", clips[0]).wantExit(0))
	if len(res.Incidents) == 0 || res.Incidents[0].Function != "main.(*world).floodTunnels" {
		t.Errorf("got %+v", res.Incidents)
	}
}
