package render

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"

	"github.com/rbbench/rbbench/result"
)

func TestFirstScreenSetsTheNetworkBesideTheWorstCase(t *testing.T) {
	header, _, _ := strings.Cut(pageText(t, fixture.Peers()), "</header>")
	for _, want := range []string{"net rtt=300ms,loss=2%", "<strong>0%</strong>", "forced depth 7", "<strong>25%</strong>", "9 net pauses"} {
		if !strings.Contains(header, want) {
			t.Errorf("the first screen lacks %q", want)
		}
	}
}

func TestMarkdownOfANetwork(t *testing.T) {
	var b strings.Builder
	if err := Markdown(&b, fixture.Peers(), fixture.Examples["hostile-client"]()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"| forced depth 7 | **25%** (30 of 120) |", "- **depths:** 108 ticks at 0, 4 at 1", "then it disconnected", "- **effects:** 40 heard"} {
		if !strings.Contains(b.String(), want) {
			t.Errorf("the summary lacks %q:\n%s", want, &b)
		}
	}
	if strings.Contains(b.String(), "><img") {
		t.Error("a name became markup")
	}
}

func TestBenchKeepsNetworksApart(t *testing.T) {
	recorded := fixture.Run(1, 7)
	recorded.Settings.Recorded = true
	for want, r := range map[string]*result.Result{"/net=rtt300ms_loss2pc/save=confirmed": fixture.Peers(), "/net=recorded": recorded, "": fixture.Run(1, 7)} {
		if got := benchKeys(r); got != "/workload=duel"+want+"/depth=7/workers=2" {
			t.Errorf("got %s, want %s in it", got, want)
		}
	}
}

func TestThinnedTraceKeepsPeaksAndDips(t *testing.T) {
	r := fixture.Spiky(5*pageTracePlaces, 0)
	r.Network, r.Columns = new(result.Network), []result.Column{fixture.Column(result.ColumnAdvantage, r.Ticks, 1, 1)}
	r.Columns[0].Values[51], r.Columns[0].Values[52] = -7, 9
	n := newPageNetwork(r)
	low, high := unpack(n.Traces["advantage_ns"].Low), unpack(n.Traces["advantage_ns"].High)
	if len(high) != pageTracePlaces || low[51/n.Step] != -7 || high[52/n.Step] != 9 {
		t.Errorf("%d places, and the eleventh runs from %d to %d", len(high), low[10], high[10])
	}
}

func TestDeepHistogramLosesNoTick(t *testing.T) {
	m := match{&result.Network{Depths: slices.Repeat([]int{1}, 26)}, &result.Result{Ticks: 26}}
	if got, want := m.depths(), "1 tick at 0, 3 at 1–3, 3 at 4–6, 3 at 7–9, 3 at 10–12, 3 at 13–15, 3 at 16–18, 3 at 19–21, 3 at 22–24, 1 at 25"; got != want {
		t.Errorf("got %s", got)
	}
}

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
	if err := TerminalSweep(&b, s, TerminalOptions{}); err != nil {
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
	if page, _ := os.ReadFile(filepath.Join(dir, pageFile)); !strings.Contains(string(page), `<td class="n">51</td>`) {
		t.Error("the page lacks the net pauses")
	}
	if v, _ := newSweepView(s); v.axisName() != "round trip (ms)" {
		t.Errorf("the axis is %q", v.axisName())
	}
}
