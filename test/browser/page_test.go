package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/report"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/test/browser"
)

const (
	µs = int64(time.Microsecond)
	ms = int64(time.Millisecond)
)

// One browser serves all of these, as starting one takes longest.
func TestPageInChromium(t *testing.T) {
	t.Parallel()
	tab := browser.Start(t)
	for _, check := range []func(*testing.T, *browser.Tab){
		faultsAreSeen, mouseLeadsToTheFlameGraph, keysLeadToTheFlameGraph, flameGraphLoadsWhenOpened, comparisonHasAFlameGraph,
		taskGraphFollowsThePass, largeTaskGraphIsCut, namesStayText, networkChartsAnswerTheKeyboard, figuresAgree, snapshotMapAnswersTheKeyboard, oddShapesOpen,
		flameSearchFindsPrintedNames, zoomKeepsTheSpike, keysCrossTheLanes, backUndoesJumpsAndZooms, themeCarriesOver,
		cutsAreSeen, everyPageFitsAPhone, fingersExploreARun, tapsReadOtherPages,
	} {
		check(t, tab)
	}
}

// write returns the path of r's page.
func write(t *testing.T, r *result.Result) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, fixture.Profiles(t, r)); err != nil {
		t.Fatal(err)
	}
	if err := report.Write(dir, r); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "report.html")
}

func open(t *testing.T, tab *browser.Tab, r *result.Result) {
	t.Helper()
	tab.Open(write(t, r))
	// A flame graph is drawn after the page has loaded, and moves what is below it from under a click.
	tab.Await(`[...document.querySelectorAll(".stacks")].every((graph) => graph.firstChild || graph.closest("details:not([open])"))`)
}

func openText(t *testing.T, tab *browser.Tab, page []byte) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, page, 0o666); err != nil {
		t.Fatal(err)
	}
	tab.Open(path)
}

func count(tab *browser.Tab, selector string) int {
	return browser.Get(tab, chromedp.Evaluate[int](fmt.Sprintf("document.querySelectorAll(%q).length", selector)))
}

// awaitFocus waits until the keyboard is on an element that is on the screen.
func awaitFocus(tab *browser.Tab, selector string) {
	tab.Await(fmt.Sprintf(`document.activeElement.matches(%q) && ((r) => r.top >= 0 && r.top < innerHeight)(document.activeElement.getBoundingClientRect())`, selector))
}

func awaitText(tab *browser.Tab, selector, text string) {
	tab.Await(fmt.Sprintf(`document.querySelector(%q)?.textContent.includes(%q)`, selector, text))
}

// The other checks rely on this one: a clean record has to mean something.
func faultsAreSeen(t *testing.T, tab *browser.Tab) {
	openText(t, tab, []byte(`<img src="beside.png"><script>console.warn(1); missing()</script>`))
	fixture.WantWords(t, strings.Join(tab.Faults(), "\n"), "asked for file:", "called console.warning", "threw ReferenceError")
	openText(t, tab, nil)
	tab.Faults()
}

func mouseLeadsToTheFlameGraph(t *testing.T, tab *browser.Tab) {
	const flame = "#incident-1 .flame "
	open(t, tab, fixture.Profiled())
	tab.Click("header .ways a")
	awaitFocus(tab, "#incident-1 summary")

	tab.Click("#incident-2 [data-tick]")
	awaitText(tab, "#lanes-tick :checked", "450: ")
	tab.Click("#incident-1 [data-tick]")
	awaitFocus(tab, "#lanes-tick")
	// These figures come from the packed series and spans, so both were decoded.
	fixture.WantWords(t, tab.Text("#lanes-tick :checked, #lanes-largest"), "312: 20.8 ms, incident (frame 312)", "\u2068particles\u2069 17.3 ms")

	tab.Click("#lanes-flame")
	awaitFocus(tab, flame+".stacks")
	fixture.WantWords(t, tab.Text(flame+".hilite"), "spawn")
	fixture.WantWords(t, tab.Text(flame+".separator"), "13ms")
	if text := tab.Text(flame + ".boxtext"); !strings.Contains(text, "task particles") || strings.Contains(text, "animate") {
		t.Errorf("the graph did not open on the guilty function alone:\n%s", text)
	}

	tab.Click(flame + ".all")
	awaitText(tab, flame+".stacks", "animate")
	tab.Click(flame + ".hilite")
	awaitText(tab, flame+".separator", "13ms")

	tab.Click(flame + "[data-difference]")
	awaitText(tab, flame+".caption", "Tick 312 minus ordinary tick 300")
	fixture.WantWords(t, tab.Text(flame+".separator"), "13ms more, 0ns less")
	tab.Click(flame + ".all")
	tab.Await(fmt.Sprintf(`document.querySelector(%q) && document.querySelector(%q)`, flame+".positive", flame+".negative"))

	tab.Click(flame + "input")
	tab.Press("anim")
	awaitText(tab, flame+".hilite", "animat")
}

func keysLeadToTheFlameGraph(t *testing.T, tab *browser.Tab) {
	const flame = "#incident-1 .flame "
	tabTo := func(selector string) {
		for n := 0; count(tab, selector+":focus") == 0; n++ {
			tab.Press(kb.Tab)
			if n > 40 {
				t.Fatalf("Tab does not reach %s", selector)
			}
		}
	}
	open(t, tab, fixture.Profiled())
	tabTo("header .ways a")
	tab.Press(kb.Enter)
	awaitFocus(tab, "#incident-1 summary")
	tabTo("#incident-1 [data-tick]")
	tab.Press(kb.Enter)
	awaitFocus(tab, "#lanes-tick")
	tab.Press(kb.Tab + kb.Enter)
	awaitFocus(tab, flame+".stacks")

	tab.Press(kb.ArrowDown)
	fixture.WantWords(t, tab.Text(flame+".reading"), "duel.(*emitter).spawn", "emitter.go", "self 11ms")
	tab.Press(kb.ArrowDown + kb.Enter)
	awaitText(tab, flame+".separator", "2ms")
	tab.Press(kb.Escape)
	awaitText(tab, flame+".stacks", "animate")
}

func flameGraphLoadsWhenOpened(t *testing.T, tab *browser.Tab) {
	r := fixture.Profiled()
	r.Incidents = slices.Repeat(r.Incidents[:1], 4)
	open(t, tab, r)
	awaitText(tab, "#incident-3 .stacks", "spawn")
	if count(tab, "#incident-4 .boxbg, #incident-4 [aria-pressed]") > 0 {
		t.Error("a closed incident's graph was loaded")
	}
	tab.Click("#incident-4 summary")
	awaitText(tab, "#incident-4 .stacks", "spawn")
}

func comparisonHasAFlameGraph(t *testing.T, tab *browser.Tab) {
	open(t, tab, fixture.Compared())
	tab.Click("header [data-flame]")
	awaitFocus(tab, "#comparison .stacks")
	fixture.WantWords(t, tab.Text("#comparison .hilite"), "spawn")
}

func taskGraphFollowsThePass(t *testing.T, tab *browser.Tab) {
	r := fixture.Profiled()
	r.Tasks[3].After = []string{"input", "animation", "particles"}
	open(t, tab, r)
	for _, pass := range []struct{ phase, path string }{{"render", "input\nparticles\nhits"}, {"resimulate", "input\nanimation\nhits"}} {
		tab.Click("#graph [data-phase=" + pass.phase + "]")
		if path := tab.Text(".node.critical span"); path != pass.path {
			t.Errorf("the %s pass's critical path is %q, want %q", pass.phase, path, pass.path)
		}
	}
	// The edge from input to hits is implied by the others.
	if edges, critical, exclusive := count(tab, "#graph path"), count(tab, "#graph path.critical"), tab.Text(".node.exclusive span"); edges != 4 || critical != 2 || exclusive != "hits" {
		t.Errorf("%d edges, %d of them critical, and exclusive %q; want 4, 2 and hits", edges, critical, exclusive)
	}
	tab.Click("#graph [data-phase=render]")
	fixture.WantWords(t, tab.Text(".node"), "particles14 ms")
	tab.Do(chromedp.Focus(chromedp.CSS("#graph-chart")))
	tab.Press(kb.ArrowDown + kb.ArrowDown + kb.ArrowDown)
	fixture.WantWords(t, tab.Text("#graph .tip"), "hits", "on the critical path", "exclusiveworld")
}

func largeTaskGraphIsCut(t *testing.T, tab *browser.Tab) {
	const tasks = 5000
	r := fixture.Run(1, 0)
	step := result.Step{Phase: result.PhaseRender, End: tasks * ms}
	r.Tasks = nil
	for i := range tasks {
		task := result.Task{Name: fmt.Sprint("t", i)}
		if i >= 50 {
			task.After = []string{fmt.Sprint("t", i-50), fmt.Sprint("t", i/50*50-1-i*7%50)}
		}
		r.Tasks = append(r.Tasks, task)
		step.Spans = append(step.Spans, result.Span{Index: i, Start: int64(i) * ms, End: int64(i)*ms + int64(i*37%997)*µs, Critical: i%50 == 0})
	}
	r.Details[0].Steps = []result.Step{step}
	open(t, tab, r)
	fixture.WantWords(t, tab.Text("#graph-note"), "100 largest and critical tasks of 5000")
	tab.Await(`[...document.querySelectorAll(".node")].map((node) => node.getBoundingClientRect()).every((a, i, all) =>
		a.width > 0 && all.slice(0, i).every((b) => a.top !== b.top || a.left >= b.right || b.left >= a.right))`)
}

func namesStayText(t *testing.T, tab *browser.Tab) {
	r := fixture.Examples["hostile"]()
	r.Tasks[2].Name, r.Incidents[0].CPUProfile = fixture.Hostile+"2", "profiles/<img src=x>'\"波.pb.gz"
	open(t, tab, r)
	tab.Click("header [data-flame]")
	awaitFocus(tab, "#incident-1 .stacks")
	tab.Press(kb.ArrowDown)
	for _, selector := range []string{"h1", ".culprit code", ".node span", "#lanes-largest", ".hilite .boxtext", ".reading .name"} {
		fixture.WantWords(t, tab.Text(selector), "<img src=x onerror=alert(1)>'\"&", "波動拳 удар")
	}
	fixture.WantWords(t, tab.Text(".reading .file"), "<img src=x onerror=alert(1)>")
	if images, charts := count(tab, "img"), count(tab, "canvas"); images != 0 || charts != 4 {
		t.Errorf("%d names became images, and %d charts were drawn; want 0 and 4", images, charts)
	}
	if count(tab, `#tasks [aria-sort="descending"]`) != 1 {
		t.Error("the task table was not sorted")
	}
}

func networkChartsAnswerTheKeyboard(t *testing.T, tab *browser.Tab) {
	// No real run has both a peer's columns and a client's, but one page is quicker.
	r := fixture.Client()
	r.Columns = append(r.Columns, fixture.Peers().Columns...)
	open(t, tab, r)
	var tips strings.Builder
	for i := range count(tab, "#network canvas") {
		tab.Do(chromedp.Focus(chromedp.JSPath(fmt.Sprintf(`document.querySelectorAll("#network canvas")[%d]`, i))))
		tab.Press(kb.End)
		tips.WriteString(tab.Text("#network .tip"))
	}
	fixture.WantWords(t, tips.String(), "resimulated frames3", "stood still before the tick2", "ahead of the other peer-1.8", "frame stretched2 ms",
		"fill0", "underrunyes", "bytes of state changed48", "simulated value moved1.5")
}

func figuresAgree(t *testing.T, tab *browser.Tab) {
	const flame = "#incident-1 .flame "
	r := fixture.Shapes()
	r.Incidents[0].Excess = 20 * ms // twice what its profiles differ by
	open(t, tab, r)
	awaitText(tab, flame+".caption", "scaled to the excess of 20 ms")
	awaitText(tab, flame+".separator", "26ms more")
	fixture.WantWords(t, tab.Text("#incident-1 .source .hot"), "75% 15 ms88", "sin(angle+quarter)")
}

func snapshotMapAnswersTheKeyboard(t *testing.T, tab *browser.Tab) {
	const reading = "#snapshots .byte-map + .reading"
	open(t, tab, fixture.Snapshots())
	tab.Do(chromedp.Focus(chromedp.CSS("#snapshots .byte-map")))
	tab.Press(kb.End)
	fixture.WantWords(t, tab.Text(reading), "world[774144:786432]", "level", "12 KiB never changed")
	tab.Press(kb.Home + kb.ArrowRight)
	fixture.WantWords(t, tab.Text(reading), "world[12288:24576]", "units", "1.5 KiB changes in a frame")
	tab.Click("#snapshots .byte-map")
	awaitText(tab, reading, "level")
}

func oddShapesOpen(t *testing.T, tab *browser.Tab) {
	for _, name := range []string{"zero", "one-tick", "depth-0", "crash", "troubled", "verified", "hostile-compared", "hostile-desynced", "hostile-shapes", "hostile-failures", "hostile-snapshots", "estimated"} {
		open(t, tab, fixture.Examples[name]())
		tab.Await(`document.querySelector("#sections a")`)
		for _, fault := range tab.Faults() {
			t.Errorf("%s: the page %s", name, fault)
		}
	}
}
