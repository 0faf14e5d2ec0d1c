package browser

import (
	"fmt"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
)

// PhoneWidth is that of a common phone, in CSS pixels.
const PhoneWidth = 390

// Desktop makes the tab 1400 × 900 pixels, with a mouse.
func (b *Tab) Desktop() {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(1400, 900))
}

// Phone makes the tab a phone's screen, less its browser's bars, with touch.
func (b *Tab) Phone() {
	b.t.Helper()
	b.Do(chromedp.EmulateViewport(PhoneWidth, 720, chromedp.EmulateMobile, chromedp.EmulateTouch))
}

// Point is a place on the screen.
type Point struct{ X, Y float64 }

// Locate scrolls to the element that a JavaScript expression gives, and returns
// the point at those shares of its width and height.
func (b *Tab) Locate(element string, across, down float64) Point {
	b.t.Helper()
	// A touch lands on what was last painted, so it waits for a frame.
	at := Get(b, chromedp.Evaluate[[2]float64](fmt.Sprintf(`(async (e) => {
		const onScreen = ({ top, bottom }) => top > 60 && bottom < innerHeight - 60;
		if (!e.closest("nav, .tip") && !onScreen(e.getBoundingClientRect())) e.scrollIntoView({ block: "center" });
		await new Promise((painted) => requestAnimationFrame(() => requestAnimationFrame(painted)));
		const { left, top, width, height } = e.getBoundingClientRect();
		return [left + %g * width, top + %g * height];
	})(%s)`, across, down, element), chromedp.EvalAwaitPromise))
	return Point{at[0], at[1]}
}

// Tap touches the middle of the first element that a CSS selector finds.
func (b *Tab) Tap(selector string) {
	b.t.Helper()
	b.Touch([]Point{b.Locate(fmt.Sprintf("document.querySelector(%q)", selector), 0.5, 0.5)})
}

// Touch puts a finger on each of the first points, moves the fingers to each
// later set of points, and lifts them.
func (b *Tab) Touch(strokes ...[]Point) {
	b.t.Helper()
	send := func(kind input.DispatchTouchEventType, points []Point) {
		event := input.DispatchTouchEventParams{Type: kind, TouchPoints: []*input.TouchPoint{}}
		for i, p := range points {
			event.TouchPoints = append(event.TouchPoints, &input.TouchPoint{X: p.X, Y: p.Y, ID: new(float64(i))})
		}
		if _, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, event); err != nil {
			b.t.Fatal(err)
		}
	}
	send("touchStart", strokes[0])
	for _, points := range strokes[1:] {
		send("touchMove", points)
	}
	send("touchEnd", nil)
}
