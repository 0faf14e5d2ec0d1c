package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Match is a run over a network or a recording, as every output words it.
type Match struct {
	*result.Network
	r *result.Result
}

// NewMatch returns nil unless r has timed ticks of a match.
func NewMatch(r *result.Result) *Match {
	if r.Network == nil || r.Verification != nil || r.Ticks == 0 {
		return nil
	}
	return &Match{r.Network, r}
}

// Side is the match, or the forced worst case beside it.
type Side struct {
	Name        string
	Over, Ticks int
	Tick        result.Stats
}

// Share is that of the ticks over budget.
func (s Side) Share() string { return format.ShareOf(s.Over, s.Ticks) }

// Sides returns the match and its worst case, or nil if there is none.
func (m *Match) Sides() []Side {
	if m == nil || m.Forced == nil {
		return nil
	}
	f, name := m.Forced, "this network"
	if m.Mode == result.NetRecorded {
		name = "as recorded"
	}
	return []Side{
		{name, m.r.TicksOverBudget, m.r.Ticks, m.r.Tick},
		{"forced depth " + strconv.Itoa(f.Depth), f.TicksOverBudget, f.Ticks, f.Tick},
	}
}

// Fact is a line about a run.
type Fact struct {
	Label, Text string
	Brief       bool // the terminal has room for it
}

// Facts lists what the network did.
func (m Match) Facts() []Fact {
	facts := []Fact{{"rollbacks", m.rollbacks(), true}}
	if m.Mode == result.NetRecorded {
		return facts
	}
	facts = append(facts, Fact{"pauses", m.pauses(), true})
	if m.Client != nil {
		facts = append(facts, clientFacts(m.Client)...)
	} else {
		facts = append(facts, Fact{"advantage", m.advantage(), true}, Fact{"delay", wording.Count(m.Delay, "frame") + " of input delay", m.Mode == result.NetLockstep})
	}
	p := m.Packets
	return append(facts,
		Fact{Label: "packets", Text: fmt.Sprintf("%d sent to this side, %d lost (%s), %d reordered", p.Sent, p.Lost, format.ShareOf(p.Lost, p.Sent), p.Reordered)},
		Fact{Label: "duration", Text: wording.Duration(m.Duration) + " of play"})
}

// Cause is one reason for rollbacks.
type Cause struct {
	Name  string
	Count int
}

// Causes lists the reasons in the order in which they are shown.
func Causes(c result.RollbackCauses) []Cause {
	return []Cause{{"misprediction", c.Misprediction}, {"buffer exhaustion", c.Exhaustion}, {"remote input", c.RemoteInput}}
}

func (m Match) rollbacks() string {
	r := m.r
	if r.Rollbacks == 0 {
		return "none"
	}
	text := fmt.Sprintf("%d (%s of ticks), resimulating %s", r.Rollbacks, format.ShareOf(r.Rollbacks, r.Ticks), wording.Count(r.ResimulatedFrames, "frame"))
	var why []string
	for _, c := range Causes(m.Causes) {
		if c.Count > 0 {
			why = append(why, fmt.Sprintf("%d for %s", c.Count, c.Name))
		}
	}
	// The causes are of the whole match, however much of it was measured.
	if len(why) == 0 || r.Crash != nil || r.Interrupted && r.FinalChecksum == "" {
		return text
	}
	return text + ": " + strings.Join(why, ", ")
}

func (m Match) pauses() string {
	text := "none"
	if n := m.r.NetPauses; n > 0 {
		text = wording.Count(n, "net pause")
		if rate := m.r.Settings.Rate; rate > 0 {
			period := 1e9 / rate
			if m.Client != nil { // it has a clock of its own
				period = float64(m.Client.SendPeriod.P50)
			}
			length := func(periods int) string { return wording.Duration(int64(float64(periods) * period)) }
			text += fmt.Sprintf(": the game stood still for %s in all, and at most %s at a time", length(n), length(m.LongestPause))
		}
	}
	if m.Disconnected {
		text += "; then it disconnected"
	}
	return text
}

func (m Match) advantage() string {
	frames := func(ns int64) string {
		return strings.NewReplacer("-0.0", "0.0", "+0.0", "0.0").Replace(fmt.Sprintf("%+.1f", float64(ns)*m.r.Settings.Rate/1e9))
	}
	text := fmt.Sprintf("%s frames (median), from %s to %s", frames(m.Advantage.P50), frames(m.Advantage.Min), frames(m.Advantage.Max))
	if m.Stretched > 0 {
		text += fmt.Sprintf("; time sync stretched %s by %s in all", wording.Count(m.Stretched, "frame"), wording.Duration(m.Stretch))
	}
	return text
}

// DepthBin counts the ticks of one depth, or of a few.
type DepthBin struct {
	Depths      string
	Ticks, Most int // Most is the largest count of a bin that rolls back
	Share       string
}

// Histogram keeps depth 0 apart, and joins the others into at most so many bins.
func (m Match) Histogram(most int) []DepthBin {
	var bins []DepthBin
	step, tallest := format.Stride(len(m.Depths)-1, most), 1
	for from, to := 0, 1; from < len(m.Depths); from, to = to, min(to+step, len(m.Depths)) {
		bin := DepthBin{Depths: strconv.Itoa(from)}
		if to-from > 1 {
			bin.Depths += "–" + strconv.Itoa(to-1)
		}
		for _, ticks := range m.Depths[from:to] {
			bin.Ticks += ticks
		}
		bin.Share = format.ShareOf(bin.Ticks, m.r.Ticks)
		if from > 0 {
			tallest = max(tallest, bin.Ticks)
		}
		bins = append(bins, bin)
	}
	for i := range bins {
		bins[i].Most = tallest
	}
	return bins
}

// depths is the histogram in a line.
func (m Match) depths() string {
	const most = 10
	var parts []string
	for _, bin := range m.Histogram(most) {
		if bin.Ticks == 0 {
			continue
		}
		ticks := strconv.Itoa(bin.Ticks)
		if len(parts) == 0 {
			ticks = wording.Count(bin.Ticks, "tick")
		}
		parts = append(parts, ticks+" at "+bin.Depths)
	}
	return strings.Join(parts, ", ")
}

// BriefFacts is what the terminal and Markdown say of r's network and effects.
func BriefFacts(r *result.Result) (facts []Fact) {
	if m := NewMatch(r); m != nil {
		facts = slices.DeleteFunc(m.Facts(), func(f Fact) bool { return !f.Brief })
		if r.Rollbacks > 0 {
			facts = slices.Insert(facts, 1, Fact{Label: "depths", Text: m.depths()})
		}
	}
	if r.Effects != nil {
		facts = append(facts, Fact{Label: "effects", Text: effectsText(r.Effects)})
	}
	return facts
}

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
			t.Field, wording.Count(t.Corrections, "correction"), format.Decimal(t.MeanError), format.Decimal(t.MaxError), format.Decimal(t.MaxJump), format.Decimal(t.MaxOffset)), true})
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

// effectsText gives the effects in a line, without the cases that never arose.
func effectsText(e *result.Effects) string {
	text := strconv.Itoa(e.Heard) + " heard"
	if e.Policy == result.EffectsConfirmed {
		text += " on confirmation"
	}
	if e.MaxDelay > 0 {
		text += fmt.Sprintf(", %.2f frames late on average and at most %d", e.MeanDelay, e.MaxDelay)
	} else if e.Heard > 0 {
		text += ", none late"
	}
	var cases []string
	add := func(n int, words string) {
		if n > 0 {
			cases = append(cases, words)
		}
	}
	add(e.Cancelled, strconv.Itoa(e.Cancelled)+" cancelled")
	add(e.Phantoms, wording.Count(e.Phantoms, "phantom"))
	add(e.StartedLate, strconv.Itoa(e.StartedLate)+" started late")
	add(e.Resumed, strconv.Itoa(e.Resumed)+" resumed")
	add(e.Moved, strconv.Itoa(e.Moved)+" moved")
	add(e.DoublesAvoided, wording.Count(e.DoublesAvoided, "double")+" avoided")
	return strings.TrimSuffix(text+"; "+strings.Join(cases, ", "), "; ")
}
