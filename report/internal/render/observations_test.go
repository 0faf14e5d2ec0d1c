package render

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"

	"github.com/rbbench/rbbench/result"
)

var cacheHits = result.Observation{Name: "cache hits", Count: 30000, Total: 20000, Mean: 2.0 / 3, Max: 1}

func TestEveryOutputShowsObservations(t *testing.T) {
	r := fixture.Run(20, 7)
	r.Observations = []result.Observation{cacheHits, {Name: "a|*b*", Ignored: 3}}
	for i := range terminalObservations {
		r.Observations = append(r.Observations, result.Observation{Name: strconv.Itoa(i)})
	}
	fixture.WantWords(t, terminalText(t, r, TerminalOptions{}), "observed cache hits mean 0.6667 total 20000 of 30000 values", "and 2 more names")
	fixture.WantWords(t, markdownText(t, r), "| cache hits | 30000 | 20000 | 0.6667 | 0 | 1 |", `| a\|\*b\* | 0 | – |`)
	fixture.WantWords(t, pageText(t, r), "<bdi>cache hits</bdi>", ">0.6667</td>", "and 3 ignored")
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
	if err := TerminalSweep(&b, s, TerminalOptions{}); err != nil {
		t.Fatal(err)
	}
	fixture.WantWords(t, b.String(), "on -1 ms -25.0% -30.0% to -20.0% faster equal",
		"greatest cache hits off 0 – – – – on 30000 20000 0.6667 0 1", "the report has 9 more names")
	dir := t.ArtifactDir()
	if err := WriteSweep(dir, s); err != nil {
		t.Fatal(err)
	}
	page, _ := os.ReadFile(filepath.Join(dir, pageFile))
	fixture.WantWords(t, string(page), "against off", "<bdi>cache hits</bdi>", "удар19")
	if strings.Contains(b.String(), "\x1b") || strings.Contains(string(page), "<img src=x") {
		t.Error("a name did not stay text")
	}
}
