package view

import (
	"fmt"
	"strconv"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// clientFacts lists what a client met: its server's buffer, and its corrections.
func clientFacts(c *result.Client) []Fact {
	buffer := fmt.Sprintf("%d of %s (median), from %d to %d; %s", c.Fill.P50, wording.Count(c.Buffer, "input"), c.Fill.Min, c.Fill.Max, wording.Count(c.Underruns, "underrun"))
	if c.Overruns > 0 {
		buffer += ", " + wording.Count(c.Overruns, "overrun")
	}
	if c.Resyncs > 0 {
		buffer += fmt.Sprintf("; the client caught up %s, by %s", wording.Count(c.Resyncs, "time"), wording.Count(c.CatchUpTicks, "tick"))
	}
	rate := "fixed"
	if c.Adaptive {
		rate = "adaptive"
	}
	shown := "snapped"
	if c.Smoothing > 1 {
		shown = fmt.Sprintf("smoothed over %s, in %s", wording.Count(c.Smoothing, "frame"), wording.Count(c.SmoothedTicks, "tick"))
	}
	facts := []Fact{
		{"buffer", buffer, true},
		{Label: "late", Text: wording.Count(c.LateInputs, "input") + " came after the server had run the frame"},
		{Label: "send rate", Text: fmt.Sprintf("%s: a tick every %s on average, against the server's %s", rate, wording.Duration(c.SendPeriod.Mean), wording.Duration(c.ServerPeriod))},
		{"corrected", correctionsText(c), true},
		{Label: "shown", Text: shown},
	}
	if t := c.Tracked; t != nil {
		facts = append(facts, Fact{"tracked", fmt.Sprintf("%s moved in %s, by %s on average and at most %s; what was shown jumped by at most %s, and lagged by at most %s",
			t.Field, wording.Count(t.Corrections, "correction"), decimal(t.MeanError), decimal(t.MaxError), decimal(t.MaxJump), decimal(t.MaxOffset)), true})
	}
	return facts
}

func correctionsText(c *result.Client) string {
	text := "never"
	if c.Corrections > 0 {
		text = fmt.Sprintf("%s, replaying %s (at most %d)", wording.Count(c.Corrections, "time"), wording.Count(int(c.CorrectionFrames.P50), "frame"), c.CorrectionFrames.Max)
		if b := c.CorrectionBytes; b != nil {
			text += fmt.Sprintf(" and changing %s (at most %s)", wording.Bytes(b.P50), wording.Bytes(b.Max))
		}
	}
	if c.Harmless > 0 {
		text += "; " + wording.Count(c.Harmless, "misprediction") + " changed nothing"
	}
	return text
}

// decimal writes v to three significant digits, or all its whole ones.
func decimal(v float64) string {
	if v >= 100 {
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 3, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
