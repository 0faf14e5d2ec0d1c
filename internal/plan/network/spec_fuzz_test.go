package network

import "testing"

// FuzzParse checks that a spec reads back as it is written, since a result
// stores that text.
func FuzzParse(f *testing.F) {
	for _, text := range []string{
		"rtt=200ms,jitter=20ms,loss=2%,drift=0.5%", " RTT = 0.2 s ; Loss=0.07 %,, sync=false, ", "wifi,loss=10%",
		"lan,lockstep,delay=auto", "on=any,redundancy=2,feedback=on,slow=1.5", "burst=2.5,disconnect=90s",
		"client,correction=smooth,smoothing=8,track=players[0].x",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse(text)
		if err != nil {
			return
		}
		if again, err := Parse(s.String()); err != nil || again.String() != s.String() {
			t.Fatalf("%q is written as %q, which reads as %v, %v", text, s, again, err)
		}
	})
}
