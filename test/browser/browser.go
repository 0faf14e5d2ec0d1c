// Package browser opens a report in real Chromium, for tests and benchmarks.
package browser

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

const patience = time.Minute

// Tab is a browser with one tab. Its methods end the test if they fail.
type Tab struct {
	t   testing.TB
	ctx context.Context

	mu     sync.Mutex
	page   string
	faults []string
}

// Start opens a tab of a desktop's size. The test fails if a page in it throws,
// writes to the console or asks for anything but itself.
//
// Without Chromium the test is skipped, unless CI is true or
// RBBENCH_REQUIRE_CHROMIUM is set.
func Start(t testing.TB) *Tab {
	t.Helper()
	giveUp := t.Skipf
	if os.Getenv("CI") == "true" || os.Getenv("RBBENCH_REQUIRE_CHROMIUM") != "" {
		giveUp = t.Fatalf
	} else if testing.Short() {
		t.Skip("opens a browser, which -short leaves out")
	}
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		giveUp("this test needs chromium on PATH: %v", err)
	}

	ctx, stop := chromedp.NewExecAllocator(context.Background(), slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
	})...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	tab := &Tab{t: t, ctx: ctx}
	if err := chromedp.Listen(ctx, tab.hear); err != nil {
		giveUp("chromium does not start: %v", err)
	}
	t.Cleanup(func() {
		for _, fault := range tab.Faults() {
			t.Errorf("the page %s", fault)
		}
	})
	tab.Desktop()
	return tab
}

func (b *Tab) hear(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *runtime.EventExceptionThrown:
		text := e.ExceptionDetails.Text
		if thrown := e.ExceptionDetails.Exception; thrown != nil {
			text = thrown.Description
		}
		b.faults = append(b.faults, "threw "+text)
	case *runtime.EventConsoleAPICalled:
		b.faults = append(b.faults, fmt.Sprintf("called console.%s", e.Type))
	case *log.EventEntryAdded:
		// Verbose entries are advice on speed, which a busy machine sets off.
		if e.Entry.Level != "verbose" {
			b.faults = append(b.faults, "logged "+e.Entry.Text)
		}
	case *network.EventRequestWillBeSent:
		if address := e.Request.URL; address != b.page && !strings.HasPrefix(address, "data:") {
			b.faults = append(b.faults, "asked for "+address)
		}
	}
}

// Faults returns what the pages have done wrong so far, and forgets it.
func (b *Tab) Faults() []string {
	// The reply comes after every event that was on its way.
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	_, err := chromedp.Run(ctx, chromedp.Evaluate[int]("0"))

	b.mu.Lock()
	defer b.mu.Unlock()
	faults := b.faults
	b.faults = nil
	if err != nil {
		faults = append(faults, "does not answer: "+err.Error())
	}
	return faults
}

// Open loads a file.
func (b *Tab) Open(path string) {
	b.t.Helper()
	address := (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
	b.mu.Lock()
	b.page = address
	b.mu.Unlock()
	b.Do(chromedp.Navigate(address))
}

// Do carries out actions in turn.
func (b *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	Get(b, chromedp.Steps(actions...))
}

// Get carries out an action that has a result.
func Get[T any](b *Tab, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

// Click presses the mouse on the first element that a CSS selector finds.
func (b *Tab) Click(selector string) {
	b.t.Helper()
	b.Do(chromedp.Click(chromedp.CSS(selector)))
}

// Press types keys, which are characters or those of chromedp's package kb.
func (b *Tab) Press(keys string) {
	b.t.Helper()
	b.press(keys, 0)
}

// PressWithShift types keys while Shift is down.
func (b *Tab) PressWithShift(keys string) {
	b.t.Helper()
	const shift = 8
	b.press(keys, shift)
}

func (b *Tab) press(keys string, modifiers int64) {
	b.t.Helper()
	// What the keys scroll under a resting mouse would be hovered over, sooner or later.
	if _, err := chromedp.Call(b.ctx, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseMoved"}); err != nil {
		b.t.Fatal(err)
	}
	for _, key := range keys {
		// A real key's character comes with its press. Sent apart, it would go to
		// whatever the press had moved the focus to.
		events := kb.Encode(key)
		if len(events) == 3 {
			events[0].Text = events[1].Text
			events = slices.Delete(events, 1, 2)
		}
		for _, event := range events {
			event.Modifiers |= modifiers
			if _, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, *event); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}

// Text returns the text of all that a CSS selector finds, a line for each.
func (b *Tab) Text(selector string) string {
	b.t.Helper()
	return Get(b, chromedp.Evaluate[string](fmt.Sprintf(`[...document.querySelectorAll(%q)].map((e) => e.textContent).join("\n")`, selector)))
}

// Await waits until a JavaScript expression is true.
func (b *Tab) Await(expression string) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	if _, err := chromedp.Run(ctx, chromedp.Poll[bool]("Boolean("+expression+")")); err != nil {
		b.t.Fatalf("waiting for %s: %v", expression, err)
	}
}
