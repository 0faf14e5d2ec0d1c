package network

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rbbench/rbbench/result"
)

// clientMatch has a window that does not get in the way.
func clientMatch(t failer, spec string, ticks int) Match {
	t.Helper()
	m := peerMatch(t, "client,"+spec, ticks)
	m.Window = 60
	return m
}

func withoutGame(t *testing.T, m Match) (Outcome, *result.Client) {
	t.Helper()
	o, err := Connect(m).Plan(Oracle{})
	if err != nil {
		t.Fatal(err)
	}
	return o, o.Network.Client
}

func columnOf(o Outcome, name string) []int64 {
	return o.Columns[slices.IndexFunc(o.Columns, func(c result.Column) bool { return c.Name == name })].Values
}

func TestASlowClientUnderrunsUnlessItsRateAdapts(t *testing.T) {
	for _, rtt := range []string{"2ms", "100ms", "300ms"} {
		play := func(send string) (Outcome, *result.Client) {
			m := clientMatch(t, "tick=34.5ms,wobble=0.5ms,rtt="+rtt+",send="+send, 1800)
			m.Rate = 1000.0 / 33
			return withoutGame(t, m)
		}
		o, c := play("fixed")
		// Each tick loses 1.5 ms of the three or four periods that it has to spare.
		if first := slices.Index(columnOf(o, result.ColumnUnderrun), 1); first < 60 || first > 95 || c.Resyncs == 0 || c.Fill.Min != 0 || c.LateInputs == 0 {
			t.Errorf("rtt=%s, fixed: the first underrun is at frame %d: %+v", rtt, first, c)
		}
		if p := c.SendPeriod; p.Min < int64(34*time.Millisecond) || p.Max > int64(35*time.Millisecond) {
			t.Errorf("rtt=%s, fixed: periods %+v", rtt, p)
		}
		if fills := columnOf(o, result.ColumnBufferFill); slices.Max(fills[200:]) < 3 {
			t.Errorf("rtt=%s, fixed: a resync does not bring the lead back: %v", rtt, fills)
		}
		_, c = play("adaptive")
		if c.Underruns+c.Resyncs > 0 || c.Fill.P50 != 4 || time.Duration(c.SendPeriod.Mean-c.ServerPeriod).Abs() > 50*time.Microsecond {
			t.Errorf("rtt=%s, adaptive: %+v", rtt, c)
		}
	}
}

func TestAFastClientOverrunsUnlessItsRateAdapts(t *testing.T) {
	if _, c := withoutGame(t, clientMatch(t, "rtt=50ms,drift=3%,send=fixed,redundancy=0", 1800)); c.Overruns == 0 || c.Underruns == 0 || c.Fill.Max != 24 {
		t.Errorf("fixed: %+v", c)
	}
	if _, c := withoutGame(t, clientMatch(t, "rtt=50ms,drift=3%,redundancy=0", 1800)); c.Overruns+c.Underruns > 0 || c.Fill.Max > 6 {
		t.Errorf("adaptive: %+v", c)
	}
}

func TestALateInputIsEmptyAndTheOthersAreNot(t *testing.T) {
	m := clientMatch(t, "rtt=100ms,loss=20%,redundancy=0", 600)
	s := Connect(m)
	o, c := withoutGame(t, m)
	for frame, underrun := range columnOf(o, result.ColumnUnderrun) {
		want := slices.Clone(m.Inputs.Frame(frame))
		if underrun == 1 {
			clear(want[:m.Inputs.Size])
		}
		if !bytes.Equal(s.Applied.Frame(frame), want) {
			t.Fatalf("frame %d: the server applied %v, want %v", frame, s.Applied.Frame(frame), want)
		}
	}
	if c.Underruns < 90 || c.Underruns > 150 {
		t.Errorf("%d underruns for a fifth of 600 packets lost", c.Underruns)
	}
}

func TestTheAdvisedWindowIsEnough(t *testing.T) {
	for rtt := 0; rtt <= 400; rtt += 25 {
		for _, jitter := range []int{0, 5, 20} {
			m := clientMatch(t, fmt.Sprintf("rtt=%dms,jitter=%dms", rtt, jitter), 1200)
			m.Window = m.ClientWindow()
			if o, c := withoutGame(t, m); o.Pauses+c.Underruns > 0 {
				t.Errorf("%s with a window of %d: %d pauses, %+v", m.Spec, m.Window, o.Pauses, c)
			}
		}
	}
	m := clientMatch(t, "rtt=200ms", 600)
	m.Window = 7
	if o, c := withoutGame(t, m); o.Pauses == 0 || c.Underruns == 0 {
		t.Errorf("a window below the round trip: %d pauses, %+v", o.Pauses, c)
	}
}

func TestAClientThatHearsNothingDisconnects(t *testing.T) {
	if o, _ := withoutGame(t, clientMatch(t, "loss=100%", 600)); !o.Network.Disconnected || o.Plans.Ticks != 60 {
		t.Errorf("%d ticks: %+v", o.Plans.Ticks, o.Network)
	}
}

func TestTheKeysOfAClient(t *testing.T) {
	const text = "mode=client,rtt=0s,lead=2,buffer=8,send=fixed,tick=34.5ms,wobble=500us,correction=smooth,smoothing=3,track=Players[0].X"
	if s, err := Parse(text); err != nil || s.String() != text {
		t.Errorf("%v, %v", s, err)
	}
	for text, want := range map[string]string{
		"lead=2":             "add mode=client",
		"client,lead=25":     "raise buffer or lower lead",
		"client,smoothing=3": "correction=smooth",
		"client,send=fast":   "want fixed or adaptive",
		"client,track=":      "a number in the game's dump",
		"client,delay=2":     "no meaning with mode=client",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}
