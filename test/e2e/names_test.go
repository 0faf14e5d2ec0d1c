package e2e

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"encoding/xml"
	"image/png"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/perf/benchfmt"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/result"
)

// awkward is markup in HTML, XML, Markdown, CSV, a shell, a workflow command
// and a terminal. Each name that holds it starts as a spreadsheet formula does.
const (
	awkward      = "<img src=x>&amp;\"'`|*[a](b),%0A::\n\x1b[2J 波動拳 удар"
	awkwardShown = "<img src=x>&amp;\"'`|*[a](b),%0A::\\n\\x1b[2J 波動拳 удар"

	awkwardGame, awkwardTask, awkwardPart, awkwardZone = "+<b>決闘 \"1\"-2", "=task" + awkward, "@part" + awkward, "-zone" + awkward
)

func init() {
	register(game.Workload{Name: awkwardGame, Players: 2, InputSize: 2, New: func(s game.Setup) (game.Game, error) {
		c := &counter{sum: s.Seed}
		return game.New(game.Spec{
			Parts: []game.Part{{Name: awkwardPart, Save: c.Save, Load: c.Load}},
			Tasks: []game.Task{{Name: awkwardTask, Run: func(f *game.Frame) {
				defer f.Zone(awkwardZone).End()
				c.Step(f)
				f.Observe(awkwardZone, 1)
				f.StartEffect(game.Effect{Name: awkwardZone, Frames: 2})
				if f.Number() == 5 {
					loadStage()
				}
			}}},
		})
	}})
}

func readCSV(t *testing.T, text []byte) [][]string {
	t.Helper()
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil || len(rows) < 2 {
		t.Fatalf("%v in %.200s", err, text)
	}
	return rows
}

func TestNamesStayTextInEveryOutput(t *testing.T) {
	s := newSandbox(t)
	dir, inputs := "-出力 <i>'\"&#%$x", "=入力 <u>\"'.csv"
	if runtime.GOOS == "windows" {
		dir, inputs = "-出力 '&#%", "=入力 '.csv"
	}
	s.write(inputs, "frame,p1,p2\n0,0x0000,0x0000\n1,0x0100,0x0000\n2,0x0100,0x0000\n3,0x0100,0x0000\n4,0x0100,0x0000\n5,0x0100,0x0000\n6,0x0100,0x0000\n")
	s.write("rbbench.toml", "[budget]\ntick = \"100ms\"\nsnapshot_bytes = 1\n") // the size fails on any machine
	p := s.command("gate --rollback 1 --pause off", awkwardGame, "--inputs", inputs, "--out="+dir)
	p.cmd.Env = append(p.cmd.Env, "GITHUB_STEP_SUMMARY="+s.path("step.md"))
	terminal := p.start().wait().wantExit(1).stdout.String()

	res := s.load(dir)
	if res.Workload != awkwardGame || res.Tasks[0].Name != awkwardTask || res.Parts[0].Name != awkwardPart || res.Zones[0].Name != awkwardZone ||
		res.Observations[0].Name != awkwardZone || res.Effects.ByName[0].Name != awkwardZone || res.Settings.Inputs != inputs {
		t.Errorf("result.json changed a name: %+v", res)
	}
	wantText(t, terminal, awkwardGame, "=task"+awkwardShown, dir)
	s.wantAnnotationsAsText(terminal)
	s.wantCellsAsText(dir, res)
	s.wantJUnitAsText(dir)
	s.wantBenchAsText(dir)
	wantMarkdownAsText(t, string(s.read(dir, "summary.md")))
	wantMarkdownAsText(t, string(s.read("step.md")))

	var trace struct{ TraceEvents []struct{ Name string } }
	if err := json.Unmarshal(s.read(dir, "trace.json"), &trace); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"=task", "save @part", "-zone"} {
		if !slices.Contains(trace.TraceEvents, struct{ Name string }{name + awkwardShown}) {
			t.Errorf("trace.json lacks %s", name)
		}
	}

	if err := res.Write(s.path("second")); err != nil {
		t.Fatal(err)
	}
	trend := s.run("report -o trend second --", dir).wantExit(0).stdout.String()
	wantText(t, trend, awkwardGame, dir)
	if strings.Contains(terminal+p.stderr.String()+trend, "\x1b") {
		t.Error("an escape sequence reached the terminal")
	}
	for _, page := range []string{dir + "/report.html", "trend/trend.html"} {
		if text := string(s.read(page)); regexp.MustCompile(`<img src=x|<b>決|<[iu]>["']`).MatchString(text) || !strings.Contains(text, "&lt;b&gt;決闘") {
			t.Errorf("in %s a name became markup, or was lost", page)
		}
	}
	for _, chart := range []string{dir + "/ticks.png", dir + "/critical-path.png", dir + "/restore.png", "trend/trend.png"} {
		if _, err := png.DecodeConfig(bytes.NewReader(s.read(chart))); err != nil {
			t.Errorf("%s: %v", chart, err)
		}
	}
}

func (s *sandbox) wantAnnotationsAsText(stdout string) {
	s.t.Helper()
	command := regexp.MustCompile(`^::(?:error|warning) (?:file=[^,:]*,(?:line=\d+,)?)?title=([^,:]*)::(.*)$`)
	decoder := strings.NewReplacer("%25", "%", "%0A", "\n", "%3A", ":", "%2C", ",")
	var all string
	for line := range strings.Lines(stdout) {
		if m := command.FindStringSubmatch(strings.TrimSuffix(line, "\n")); m != nil {
			all += decoder.Replace(m[1]) + "\n" + decoder.Replace(m[2]) + "\n"
		} else if strings.HasPrefix(strings.TrimSpace(line), "::") {
			s.t.Errorf("a stray workflow command: %s", line)
		}
	}
	wantText(s.t, all, "rbbench "+awkwardGame+": ", "=task"+awkwardShown)
}

func (s *sandbox) wantCellsAsText(dir string, res *result.Result) {
	s.t.Helper()
	for _, name := range []string{"ticks.csv", "ticks-replay-1.csv", "straight.csv"} {
		for _, cell := range slices.Concat(readCSV(s.t, s.read(dir, name))...) {
			if _, err := strconv.Atoi(cell); err != nil && strings.IndexAny(cell, "=+-@\t\r") == 0 {
				s.t.Errorf("%s: a spreadsheet would run %q", name, cell)
			}
		}
	}
	for _, name := range []string{"task." + awkwardTask, "zone." + awkwardZone, "part." + awkwardPart + ".save"} {
		if !slices.ContainsFunc(res.Columns, func(c result.Column) bool { return c.Name == name }) {
			s.t.Errorf("ticks.csv has no column %q", name)
		}
	}
}

func (s *sandbox) wantJUnitAsText(dir string) {
	s.t.Helper()
	var junit struct {
		Suite struct {
			Name  string `xml:"name,attr"`
			Cases []struct {
				Failure string `xml:"failure"`
				Skipped string `xml:"skipped"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal(s.read(dir, "junit.xml"), &junit); err != nil || junit.Suite.Name != awkwardGame {
		s.t.Fatalf("junit.xml: %+v, %v", junit, err)
	}
	var all string
	for _, c := range junit.Suite.Cases {
		all += c.Failure + c.Skipped
	}
	wantText(s.t, all, "=task"+awkwardShown)
}

func (s *sandbox) wantBenchAsText(dir string) {
	s.t.Helper()
	runs := 0
	for r := benchfmt.NewReader(bytes.NewReader(s.read(dir, "bench.txt")), "bench.txt"); r.Scan(); {
		switch record := r.Result().(type) {
		case *benchfmt.SyntaxError:
			s.t.Error(record)
		case *benchfmt.Result:
			if _, keys := record.Name.Parts(); len(keys) != 3 || string(keys[0]) != "/workload=__b_決闘__1_-2" {
				s.t.Errorf("bench.txt: the name reads as %q", keys)
			}
			runs++
		}
	}
	if runs == 0 {
		s.t.Error("bench.txt has no run")
	}
}

func wantMarkdownAsText(t *testing.T, text string) {
	t.Helper()
	escaped := regexp.MustCompile(`\\([[:punct:]])`)
	wantText(t, escaped.ReplaceAllString(text, "$1"), awkwardGame, "=task"+awkwardShown, "-zone"+awkwardShown)
	if markup := regexp.MustCompile("<img|<b>|&amp|\\[a\\]|'`|\x1b").FindString(escaped.ReplaceAllString(text, "_")); markup != "" {
		t.Errorf("%q is markup in\n%s", markup, text)
	}
}
