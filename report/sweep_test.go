package report

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/report/internal/view"
	"github.com/rbbench/rbbench/result"
)

func TestSweepOfANetwork(t *testing.T) {
	s := &result.Sweep{Workload: "duel", Key: "net.rtt", Answer: "the answer"}
	for i, value := range []string{"0ms", "400ms"} {
		s.Variants = append(s.Variants, result.Variant{
			Value: value, Ticks: 200, Over: 5 * i, Tick: fixture.Flat(2 * ms), Rollbacks: 30 * i, ResimulatedFrames: 200 * i, NetPauses: 51 * i,
			Settings: result.Settings{Ticks: 200, Rollback: 7, Workers: 2, Save: "all", Budget: 8 * ms, Net: "rtt=" + value + ",jitter=10ms"},
			Network:  &result.Network{Causes: result.RollbackCauses{Misprediction: 20 * i, Exhaustion: 10 * i}},
		})
	}
	var b strings.Builder
	dir := t.ArtifactDir()
	if err := (Printer{}).Sweep(&b, s); err != nil {
		t.Fatal(err)
	}
	if err := WriteSweep(dir, s); err != nil {
		t.Fatal(err)
	}
	text := strings.Join(strings.Fields(b.String()), " ")
	for _, want := range []string{"save all, net jitter=10ms rtt mean", "5 (2.5%)", "rtt rollbacks misprediction buffer exhaustion resimulated net pauses", "400ms 30 20 10 200 51"} {
		if !strings.Contains(text, want) {
			t.Errorf("the terminal lacks %q:\n%s", want, &b)
		}
	}
	if page, _ := os.ReadFile(filepath.Join(dir, "report.html")); !strings.Contains(string(page), `<td class="n">51</td>`) {
		t.Error("the page lacks the net pauses")
	}
}

func TestSweepOfASwitch(t *testing.T) {
	var alike []result.Observation
	for i := range 20 {
		alike = append(alike, result.Observation{Name: fixture.Hostile + strconv.Itoa(i), Count: 1})
	}
	s := &result.Sweep{Workload: "duel", Key: "set.cache", Variants: []result.Variant{
		{Value: "off", Ticks: 9, Tick: fixture.Flat(4 * ms), FinalChecksum: "a", Observations: alike},
		{
			Value: "on", Ticks: 9, Tick: fixture.Flat(3 * ms), FinalChecksum: "a", Observations: append(alike, cacheHits),
			AgainstFirst: &result.Difference{Statistic: "p50", Time: -ms, Change: -0.25, Low: -0.3, High: -0.2, SameChecksum: true},
		},
	}}
	var b strings.Builder
	if err := (Printer{}).Sweep(&b, s); err != nil {
		t.Fatal(err)
	}
	fixture.WantWords(t, b.String(), "on -1 ms -25.0% -30.0% to -20.0% faster equal",
		"greatest cache hits off 0 – – – – on 30000 20000 0.6667 0 1", "the report has 9 more names")
	dir := t.ArtifactDir()
	if err := WriteSweep(dir, s); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(filepath.Join(dir, "report.html"))
	fixture.WantWords(t, string(page), "against off", "<bdi>cache hits</bdi>", "удар19")
	if strings.Contains(b.String(), "\x1b") || strings.Contains(string(page), "<img src=x") {
		t.Error("a name did not stay text")
	}
}

func TestSweepIsGreenOnlyIfAllOfItFits(t *testing.T) {
	for _, c := range []struct {
		deepest int
		edit    func(*result.Sweep)
		badge   string
		tone    result.Verdict
	}{
		{12, nil, "all fit", result.Pass},
		{7, nil, "8 of 13 fit", result.Inconclusive},
		{0, nil, "only 0 fits", result.Fail},
		{-1, nil, "none fit", result.Fail},
		{0, func(s *result.Sweep) { s.Variants[1].Verdict = result.Inconclusive }, "1 of 13 fit", result.Inconclusive},
		{12, func(s *result.Sweep) { s.Interrupted = true }, "no answer", result.Inconclusive},
		{12, func(s *result.Sweep) { s.Desync = true }, "desync", result.Fail},
		{12, func(s *result.Sweep) { s.Variants[3].Crash = &result.Crash{} }, "crash", result.Fail},
		{12, func(s *result.Sweep) { s.Variants = []result.Variant{{}} }, "sweep", ""},
	} {
		s := fixture.DepthSweep(c.deepest)
		if c.edit != nil {
			c.edit(s)
		}
		if v, err := view.NewSweep(s, false); err != nil || v.Badge != c.badge || v.Tone != c.tone {
			t.Errorf("the badge is %q in the tone %q, want %q in %q (%v)", v.Badge, v.Tone, c.badge, c.tone, err)
		}
	}
}
