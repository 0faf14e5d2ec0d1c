package browser_test

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/test/browser"
)

var screenshots = flag.String("screenshots", "", "a folder for a picture of every kind of page, on a phone and on a desktop")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeSweep(t *testing.T, s *result.Sweep) string {
	dir := t.TempDir()
	must(t, report.WriteSweep(dir, s))
	return filepath.Join(dir, "report.html")
}

func writeSoak(t *testing.T, s *result.Soak) string {
	dir := t.TempDir()
	must(t, report.WriteSoak(dir, s))
	return filepath.Join(dir, "report.html")
}

// writeTrend gives each result a page to link to.
func writeTrend(t *testing.T, results int) string {
	var trend report.Trend
	root := t.TempDir()
	fixture.History(results, fixture.Eventful, func(dir string, r *result.Result) {
		dir = filepath.Join(root, dir)
		must(t, errors.Join(os.MkdirAll(dir, 0o777), os.WriteFile(filepath.Join(dir, "report.html"), nil, 0o666)))
		trend.Add(dir, r)
	})
	must(t, report.WriteTrend(root, &trend))
	return filepath.Join(root, "trend.html")
}

// cutOff lists what reaches past the screen's edges, or can be seen only by scrolling sideways.
func cutOff(tab *browser.Tab) []string {
	return browser.Get(tab, chromedp.Evaluate[[]string](fmt.Sprintf(`[...document.querySelectorAll("html, body *")].filter((e) => {
		const { left, right, width } = e.getBoundingClientRect();
		if (width === 0 || e.closest(".boxbg")) return false; // a flame graph cuts names to their boxes
		const scrolls = e.matches("html") || ["auto", "scroll"].includes(getComputedStyle(e).overflowX);
		return (scrolls && e.scrollWidth > e.clientWidth + 1) || (!e.matches(".byte-map *") && (left < -0.5 || right > %d.5));
	}).slice(0, 5).map((e) => "#" + e.closest("[id]")?.id + " " + e.outerHTML.slice(0, 120))`, browser.PhoneWidth)))
}

// awaitTip waits for a tooltip with a figure in it, all of which is on the screen.
func awaitTip(tab *browser.Tab, tip string) {
	tab.Await(fmt.Sprintf(`((tip) => {
		const { left, right, top, bottom } = tip.getBoundingClientRect();
		return /\d/.test(tip.textContent) && left >= 0 && right <= %d && top >= 0 && bottom <= innerHeight + 1 && tip.scrollWidth <= tip.clientWidth;
	})(%s)`, browser.PhoneWidth, tip))
}

func tapAt(tab *browser.Tab, selector string, across, down float64) {
	tab.Touch([]browser.Point{tab.Locate(fmt.Sprintf("document.querySelector(%q)", selector), across, down)})
}

// The other checks rely on this one.
func cutsAreSeen(t *testing.T, tab *browser.Tab) {
	defer tab.Desktop()
	tab.Phone()
	for _, style := range []string{"overflow: visible", "overflow: auto", "overflow: hidden"} {
		openText(t, tab, fmt.Appendf(nil, `<!doctype html><meta name="viewport" content="width=device-width"><div style="%s"><p style="width: 500px">wide`, style))
		if len(cutOff(tab)) == 0 {
			t.Errorf("a wide paragraph goes unseen with %s", style)
		}
	}
}

// A scenario's page and those of a bisection are a run's and a comparison's.
func everyPageFitsAPhone(t *testing.T, tab *browser.Tab) {
	defer tab.Desktop()
	for _, page := range []struct {
		name, path string
		charts     int
	}{
		{"run", write(t, fixture.Shapes()), 4},
		{"failed-budgets", write(t, fixture.ManyFailures()), 4},
		{"comparison", write(t, fixture.Compared()), 4},
		{"network", write(t, fixture.Peers()), 6},
		{"snapshots", write(t, fixture.Snapshots()), 4},
		{"crash", write(t, fixture.Examples["crash"]()), 0},
		{"desync", write(t, fixture.Desynced()), 0},
		{"verify", write(t, fixture.Verified()), 0},
		{"triage", write(t, fixture.Triage()), 0},
		{"sweep", writeSweep(t, fixture.DepthSweep(0)), 1},
		{"sweep-network", writeSweep(t, fixture.NetworkSweep()), 3},
		{"trend", writeTrend(t, 8), 4},
		{"soak", writeSoak(t, fixture.Soak()), 0},
		{"hunt", writeSoak(t, fixture.Hunt()), 1},
	} {
		tab.Phone()
		tab.Open(page.path)
		if charts, pictures := count(tab, ".chart canvas"), count(tab, "img"); charts != page.charts || pictures > 0 {
			t.Errorf("%s has %d charts and %d pictures, want %d and none", page.name, charts, pictures, page.charts)
		}
		checkOnAPhone(t, tab, page.name)
	}
}

// checkOnAPhone unfolds the open page, and taps each of its charts and its navigation.
func checkOnAPhone(t *testing.T, tab *browser.Tab, name string) {
	t.Log(name)
	run(tab, `for (const folded of document.querySelectorAll("details")) folded.open = true`)
	tab.Await(`[...document.querySelectorAll(".stacks")].every((graph) => graph.firstChild)`)
	tab.Locate("document.querySelector('h1')", 0, 0) // tables are fitted in the next frame
	if faults := cutOff(tab); len(faults) > 0 {
		t.Errorf("%s is cut off at:\n%s", name, strings.Join(faults, "\n"))
	}

	for i := range count(tab, "canvas") {
		canvas := fmt.Sprintf(`document.querySelectorAll("canvas")[%d]`, i)
		// The top row of the lanes has no gaps. The middle leaves a tooltip the least room.
		tab.Touch([]browser.Point{tab.Locate(canvas, 0.55, 0.12)})
		awaitTip(tab, canvas+`.parentNode.querySelector(".tip")`)
		tapAt(tab, "nav", 0.01, 0.5) // anywhere else
		tab.Await(`!document.querySelector(".tip:not(:empty)")`)
	}

	if count(tab, `nav.folded #menu[aria-expanded="false"]`) > 0 {
		tab.Tap("#menu")
	}
	tab.Await(`document.querySelector("#sections a").offsetWidth`)
	tab.Tap("#sections a:last-child")
	tab.Await(`document.querySelector("main > section:last-of-type:target") && menu.ariaExpanded === "false"`)
	for _, fault := range tab.Faults() {
		t.Errorf("%s: the page %s", name, fault)
	}

	if *screenshots != "" {
		for _, screen := range []string{"phone", "desktop"} {
			run(tab, "scrollTo(0, 0)")
			tab.Locate("document.querySelector('nav')", 0, 0)
			must(t, os.WriteFile(filepath.Join(*screenshots, name+"-"+screen+".png"), browser.Get(tab, chromedp.FullScreenshot(100)), 0o666))
			tab.Desktop()
		}
	}
}

func fingersExploreARun(t *testing.T, tab *browser.Tab) {
	const flame = "#incident-1 .flame "
	defer tab.Desktop()
	tab.Phone()
	r := fixture.Profiled()
	r.Tasks[3].Exclusive = []string{"the world", "the list of contacts between bodies", "the pool of sparks and other particles"}
	open(t, tab, r)

	tab.Tap("header .culprit code")
	awaitText(tab, "main > .tip", "example.com/games/duel.(*emitter).spawn")

	// A finger that lands a little beside the spike gets it, and the page stays where it is.
	tapAt(tab, "#timeline canvas", 0.8, 0.5)
	awaitText(tab, "#timeline .tip", "tick 450")
	tab.Tap("#timeline .tip button")
	awaitText(tab, "#lanes-tick :checked", "450: ")

	tab.Tap(".node.exclusive")
	awaitText(tab, "#graph .tip", "other particles")
	awaitTip(tab, `document.querySelector("#graph .tip")`)

	tab.Tap(flame + ".all")
	awaitText(tab, flame+".stacks", "animate")
	tab.Tap(flame + ".hilite")
	awaitText(tab, flame+".reading", "self 11ms")
	if count(tab, flame+".separator") > 0 {
		t.Error("the first tap on a function zoomed to it")
	}
	tab.Tap(flame + ".hilite")
	awaitText(tab, flame+".separator", "13ms")

	at := tab.Locate(`document.querySelector("#timeline canvas")`, 0.6, 0.5)
	apart := func(by float64) []browser.Point {
		return []browser.Point{{X: at.X - by, Y: at.Y}, {X: at.X + by, Y: at.Y}}
	}
	tab.Touch(apart(20), apart(50), apart(80))
	if first := firstTickInView(t, tab); first < 200 || first > 280 {
		t.Errorf("after a pinch to four times the size, the timeline starts at tick %d, want about 240", first)
	}
	tab.Touch([]browser.Point{at}, []browser.Point{{X: at.X + 40, Y: at.Y}}, []browser.Point{{X: at.X + 80, Y: at.Y}})
	awaitText(tab, "#timeline .tip", "tick 3")

	open(t, tab, fixture.Snapshots())
	tab.Tap("#snapshots .byte-map")
	awaitText(tab, "#snapshots .byte-map + .reading", "level")
}

func tapsReadOtherPages(t *testing.T, tab *browser.Tab) {
	defer tab.Desktop()
	tab.Phone()
	tapLast := func(figure string, wants ...string) {
		tapAt(tab, figure+" canvas", 0.98, 0.6)
		awaitTip(tab, fmt.Sprintf("document.querySelector(%q)", figure+" .tip"))
		fixture.WantWords(t, tab.Text(figure+" .tip > *"), wants...)
	}
	tab.Open(writeSweep(t, fixture.NetworkSweep()))
	tapLast(".figure", "rtt 400ms", "max 15 ms", "p99 12 ms", "p50 7.5 ms", "budget 11 ms", "24 of 240", "fits no")
	tapLast(".columns .figure", "misprediction 160", "buffer exhaustion 40")

	tab.Open(writeSoak(t, fixture.Hunt()))
	tapLast(".figure", "the search 22 ms", "share of the time 6 ms")
	tapAt(tab, ".roll svg", 0.31, 0.5)
	awaitText(tab, ".roll + .reading", "frame 12: p1 Left, p2 A, p2 aim")

	tab.Open(writeTrend(t, 8))
	tab.Tap(".results .more")
	tab.Await(`document.querySelector(".results tbody tr:last-child").offsetHeight`)
	tapLast(".columns .figure", "paired change +0.20%", "95% interval -1.0% to +1.2%")
	tapLast(".figure", "c000007 fail", "max 22 ms", "duel.spawn (emitter.go:88)")
	run(tab, `navigation.onnavigate = (event) => { window.led = event.destination.url; event.preventDefault(); }`)
	tab.Tap(".tip button")
	tab.Await(`window.led?.endsWith("/history/1/out/report.html")`)
}
