package render

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/result"
)

// column is level but for the last tick.
func column(name string, ticks int, usual, last int64) result.Column {
	return result.Column{Name: name, Values: append(slices.Repeat([]int64{usual}, ticks-1), last)}
}

// peers makes up a match in which every tenth tick rolls back, until it disconnects.
func peers() *result.Result {
	const ticks = 120
	r, random := synthetic(ticks, 0), rand.New(rand.NewPCG(3, 4))
	r.Settings.Ticks, r.Settings.Rollback, r.Settings.Save, r.Settings.Net, r.NetPauses = 600, 7, "confirmed", "rtt=300ms,loss=2%", 9
	n := &result.Network{
		Mode: result.NetRollback, Depths: make([]int, 8), Causes: result.RollbackCauses{Misprediction: 9, Exhaustion: 3}, Delay: 3, LongestPause: 6,
		Forced:    &result.Forced{Depth: 7, Ticks: ticks, TicksOverBudget: 30, Tick: result.Stats{Mean: 15 * ms, P50: 15 * ms, P99: 19 * ms, Max: 21 * ms}},
		Advantage: result.Stats{Min: -30 * ms, P50: -µs, Max: 33 * ms}, Stretched: 4, Stretch: 8 * ms, Disconnected: true,
		Duration: 2200 * ms, Packets: result.Packets{Sent: 130, Lost: 3},
	}
	for i := range r.Series {
		if i%10 == 9 {
			r.Series[i], _ = syntheticTick(random, i, 1+i/10%3)
			r.Rollbacks, r.ResimulatedFrames = r.Rollbacks+1, r.ResimulatedFrames+r.Series[i].Depth
		}
		n.Depths[r.Series[i].Depth]++
	}
	r.Network, r.Columns = n, []result.Column{
		column(result.ColumnPauses, ticks, 0, 2), column(result.ColumnAdvantage, ticks, 5*ms, -30*ms), column(result.ColumnStretch, ticks, 0, 2*ms),
	}
	counts := result.EffectCounts{Heard: 40, Cancelled: 2, Phantoms: 1, StartedLate: 3, DoublesAvoided: 17, MeanDelay: 0.25, MaxDelay: 4}
	r.Effects = &result.Effects{Policy: result.EffectsReconcile, EffectCounts: counts, ByName: []result.NamedEffects{{Name: "hit", EffectCounts: counts}}}
	return r
}

func client() *result.Result {
	r := peers()
	r.Settings.Ticks, r.Settings.Net, r.Settings.Budget, r.NetPauses, r.Effects, r.Reason = r.Ticks, "mode=client,rtt=80ms", 0, 0, nil, "no budget was set"
	n := r.Network
	n.Mode, n.Disconnected, n.Client = result.NetClient, false, &result.Client{
		Lead: 4, Buffer: 24, Fill: result.Stats{P50: 4, Max: 6}, Underruns: 1, Corrections: 12, Harmless: 2, Smoothing: 6,
		CorrectionFrames: result.Stats{P50: 2, Max: 3}, CorrectionBytes: &result.Stats{P50: 48, Max: 2048},
		Tracked: &result.Tracked{Field: "p1.x", Corrections: 5, MeanError: 0.75, MaxError: 1234.5, MaxJump: 0.25, MaxOffset: 1.25},
	}
	r.Columns = []result.Column{
		column(result.ColumnBufferFill, r.Ticks, 4, 0), column(result.ColumnUnderrun, r.Ticks, 0, 1),
		column(result.ColumnCorrectionBytes, r.Ticks, 0, 48), column(result.ColumnCorrectionError, r.Ticks, 0, 1500),
	}
	return r
}

func hostileClient() *result.Result {
	r := client()
	r.Effects = peers().Effects
	r.Settings.Net, r.Network.Client.Tracked.Field, r.Effects.ByName[0].Name = hostile, hostile, hostile
	return r
}

func TestFirstScreenSetsTheNetworkBesideTheWorstCase(t *testing.T) {
	header, _, _ := strings.Cut(pageText(t, peers()), "</header>")
	for _, want := range []string{"net rtt=300ms,loss=2%", "<strong>0%</strong>", "forced depth 7", "<strong>25%</strong>", "9 net pauses"} {
		if !strings.Contains(header, want) {
			t.Errorf("the first screen lacks %q", want)
		}
	}
}

func TestMarkdownOfANetwork(t *testing.T) {
	var b strings.Builder
	if err := Markdown(&b, peers(), hostileClient()); err != nil {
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
	recorded := synthetic(1, 7)
	recorded.Settings.Recorded = true
	for want, r := range map[string]*result.Result{"/net=rtt300ms_loss2pc/save=confirmed": peers(), "/net=recorded": recorded, "": synthetic(1, 7)} {
		if got := benchKeys(r); got != "/workload=duel"+want+"/depth=7/workers=2" {
			t.Errorf("got %s, want %s in it", got, want)
		}
	}
}

func TestThinnedTraceKeepsPeaksAndDips(t *testing.T) {
	r := spiky(5*pageTracePlaces, 0)
	r.Network, r.Columns = new(result.Network), []result.Column{column(result.ColumnAdvantage, r.Ticks, 1, 1)}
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
			Value: value, Ticks: 200, Over: 5 * i, Tick: flat(2 * ms), Rollbacks: 30 * i, ResimulatedFrames: 200 * i, NetPauses: 51 * i,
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
