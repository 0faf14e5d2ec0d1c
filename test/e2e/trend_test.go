package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/result"
)

type trendJSON struct {
	Verdict result.Verdict
	Series  []struct {
		Scenario string
		Results  []struct{ Dir, Commit string }
	}
}

func TestTrendOfAFolderOfResults(t *testing.T) {
	s := newSandboxOfSamples(t)
	res := s.load("gate")
	for i := range 3 {
		res.Build.Commit, res.Build.Committed = fmt.Sprint("commit", i), res.Build.Committed.Add(time.Hour)
		dir := s.path("history", fmt.Sprint(9-i), "out")
		if err := res.Write(dir); err != nil {
			t.Fatal(err)
		}
		s.write(filepath.Join("history", fmt.Sprint(9-i), "out", "ticks.csv"), "a trend does not read this")
	}
	s.write("history/8/out/report.html", "its own page")
	if err := os.Rename(s.path("soak"), s.path("history", "soak")); err != nil {
		t.Fatal(err)
	}
	_ = os.Symlink("7", s.path("history", "latest")) // Windows may refuse

	p := s.run("report history").wantExit(0)
	if text := p.stdout.String(); !strings.HasPrefix(text, "FAIL  fails since commit0: ") {
		t.Errorf("got\n%s", text)
	}
	wantText(t, p.stdout.String(), "gate duel --base-ref commit0", filepath.Join("rbbench-trend", "trend.html"))
	wantText(t, p.stderr.String(), "no sweep, soak or triage")
	wantText(t, string(s.read("rbbench-trend", "trend.html")), `href="./../history/8/out/report.html"`)

	// A shell's * takes in the earlier trend, and -o may name an input.
	trend := decode[trendJSON](s.run("report history/7 history/8 history/9 rbbench-trend --json -o history/8/out").wantExit(0))
	if len(trend.Series) != 1 || fmt.Sprint(trend.Series[0].Results) != filepath.FromSlash("[{history/9/out commit0} {history/8/out commit1} {history/7/out commit2}]") {
		t.Errorf("got %+v", trend)
	}
	if got := string(s.read("history/8/out/report.html")); got != "its own page" {
		t.Errorf("an input's page is now %.40q", got)
	}

	s.write("trend.png", "mine")
	wantText(t, s.run("report history -o .").wantExit(2).stderr.String(), "trend.png is not from an rbbench trend")
	wantText(t, s.run("report run -o elsewhere").wantExit(2).stderr.String(), "leave -o out")
	wantText(t, s.run("report run nowhere").wantExit(2).stderr.String(), "nowhere")
}

func TestAGatesScenariosAreRenderedAloneAndTrendedTogether(t *testing.T) {
	s := newSandbox(t)
	s.write("rbbench.toml", "ticks = 8\n[[scenario]]\nname = \"a\"\n[[scenario]]\nname = \"b\"\nrollback = 2\n")
	s.run("gate -o monday" + untimed).wantExit(0)
	if err := os.CopyFS(s.path("tuesday"), os.DirFS(s.path("monday"))); err != nil {
		t.Fatal(err)
	}
	if all := decode[struct{ Results []result.Result }](s.run("report monday --json").wantExit(0)); len(all.Results) != 2 || all.Results[1].Scenario != "b" {
		t.Errorf("got %+v", all)
	}
	trend := decode[trendJSON](s.run("report monday tuesday --json").wantExit(0))
	if trend.Verdict != result.Pass || len(trend.Series) != 2 || trend.Series[1].Scenario != "b" || len(trend.Series[1].Results) != 2 {
		t.Errorf("got %+v", trend)
	}
}
