package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/test/browser"
)

func run(tab *browser.Tab, script string) {
	browser.Get(tab, chromedp.Evaluate[int](script+"; 0"))
}

func focus(tab *browser.Tab, selector string) { tab.Do(chromedp.Focus(chromedp.CSS(selector))) }

// firstTickInView reads it from the cursor, which starts there.
func firstTickInView(t *testing.T, tab *browser.Tab) (tick int) {
	t.Helper()
	focus(tab, "#timeline canvas")
	tab.Press(kb.Escape + kb.ArrowRight)
	if _, err := fmt.Sscanf(tab.Text("#timeline .tip .heading"), "tick %d", &tick); err != nil {
		t.Fatal(err)
	}
	tab.Press(kb.Escape)
	return tick
}

func flameSearchFindsPrintedNames(t *testing.T, tab *browser.Tab) {
	const flame = "#incident-1 .flame "
	search := func(text string) string {
		run(tab, fmt.Sprintf(`((e) => { e.value = %q; e.dispatchEvent(new Event("input")); })(document.querySelector(%q))`, text, flame+"input"))
		return tab.Text(flame + ".matches")
	}
	open(t, tab, fixture.Profiled())
	awaitText(tab, flame+".value", "13ms")
	tab.Click(flame + ".all")
	awaitText(tab, flame+".value", "18ms (100%)")

	for _, text := range []string{"duel.(*emitter).spawn", "duel.(*emitter).spawn (emitter.go:88)", "duel.(*emitter).spawn emitter.go:88", "(*EMIT", "duel.(…).spawn", "sp.wn$"} {
		if note, marked := search(text), tab.Text(flame+".hilite"); !strings.HasPrefix(note, "1 function matches") || !strings.Contains(marked, "spawn") {
			t.Errorf("a search for %s says %q, and marks %q", text, note, marked)
		}
	}
	fixture.WantWords(t, search("sin|animate"), "2 functions match")
	for _, text := range []string{"absent", "(*absent"} {
		fixture.WantWords(t, search(text), "No function")
	}
	search("duel.(*emitter).spawn")
	focus(tab, flame+"input")
	tab.Press(kb.Enter)
	awaitText(tab, flame+".separator", "13ms")
	fixture.WantWords(t, search("animate"), "out of sight")
}

func zoomKeepsTheSpike(t *testing.T, tab *browser.Tab) {
	open(t, tab, fixture.Spiky(4000, 3500))
	for range 3 {
		tab.Click(`#timeline [aria-label="Zoom in"]`)
	}
	focus(tab, "#timeline canvas")
	tab.Press("++")
	if first := firstTickInView(t, tab); first != 3500-4000/32/2 {
		t.Errorf("after five zooms the view starts at tick %d, so the spike at 3500 is not in its middle", first)
	}
}

func keysCrossTheLanes(t *testing.T, tab *browser.Tab) {
	tip := func() string { return tab.Text("#lanes .tip") }
	open(t, tab, fixture.Profiled())
	focus(tab, "#lanes canvas")
	tab.Press(strings.Repeat(kb.ArrowRight, 2))
	fixture.WantWords(t, tip(), "resimulate frame 305")
	tab.Press(kb.ArrowDown)
	fixture.WantWords(t, tip(), "animation", "worker 0")
	tab.Press(kb.ArrowRight)
	fixture.WantWords(t, tip(), "hits", "worker 0")
	tab.PressWithShift(strings.Repeat(kb.ArrowRight, 14)) // seven saves and seven passes
	fixture.WantWords(t, tip(), "input", "render frame 312")
	tab.Press(kb.ArrowUp + kb.ArrowDown + kb.ArrowDown)
	fixture.WantWords(t, tip(), "worker 1")
}

func backUndoesJumpsAndZooms(t *testing.T, tab *browser.Tab) {
	const flame = "#incident-1 .flame "
	back := func() { run(tab, "history.back()") }
	open(t, tab, fixture.Profiled())
	tab.Click("header [data-flame]")
	awaitFocus(tab, flame+".stacks")
	tab.Click(flame + ".all")
	awaitText(tab, flame+".stacks", "animate")
	back()
	awaitText(tab, flame+".separator", "13ms")
	back()
	tab.Await(`location.hash === "" && scrollY === 0`)

	tab.Click("#incident-2 [data-tick]")
	awaitText(tab, "#lanes-tick :checked", "450: ")
	back()
	awaitText(tab, "#lanes-tick :checked", "312: ")

	focus(tab, "#timeline canvas")
	tab.Press("+++")
	if firstTickInView(t, tab) == 0 {
		t.Error("the timeline did not zoom")
	}
	run(tab, `addEventListener("popstate", () => (window.wentBack = true))`)
	back()
	tab.Await("window.wentBack")
	if first := firstTickInView(t, tab); first != 0 {
		t.Errorf("after Back, the timeline starts at tick %d", first)
	}
}

func themeCarriesOver(t *testing.T, tab *browser.Tab) {
	const dark, light = `getComputedStyle(document.body).backgroundColor === "rgb(20, 23, 28)"`, `getComputedStyle(document.body).backgroundColor === "rgb(255, 255, 255)"`
	tab.Open(writeSoak(t, fixture.Soak()))
	tab.Await(light)
	tab.Click("#theme")
	tab.Await(dark)
	tab.Open(writeSoak(t, fixture.Hunt()))
	tab.Await(dark)
	tab.Click("#theme")
	tab.Await(light)
}
