package config

import (
	"slices"
	"strings"
	"testing"
)

// sweptNets returns a sweep's key, then each label with its network.
func sweptNets(text string) (string, error) {
	s := &Sweep{Flags: new(Layer)}
	if err := s.Set(Keys[slices.IndexFunc(Keys, func(k Key) bool { return k.Name == netKey })], text); err != nil {
		return "", err
	}
	key, values, layers, err := s.Variants()
	for i, l := range layers {
		if key += " " + values[i]; layered("", l).Net != nil {
			key += "{" + layered("", l).Net.String() + "}"
		}
	}
	return key, err
}

func TestSweepOfANetwork(t *testing.T) {
	for text, want := range map[string]string{
		"rtt=0ms..100ms:50ms,jitter=10ms": "net.rtt 0ms{rtt=0s,jitter=10ms} 50ms{rtt=50ms,jitter=10ms} 100ms{rtt=100ms,jitter=10ms}",
		"lan,RTT=50MS..60ms:10ms":         "net.rtt 50ms{rtt=50ms,jitter=500us} 60ms{rtt=60ms,jitter=500us}",
		"rtt=5ms,9ms,lan":                 "net.rtt 5ms{rtt=5ms,jitter=500us} 9ms{rtt=9ms,jitter=500us}",
		"sync=on,off,lockstep":            "net.sync on{mode=lockstep,rtt=0s} off{mode=lockstep,rtt=0s,sync=off}",
		"mode=rollback,lockstep":          "net.mode rollback{rtt=0s} lockstep{mode=lockstep,rtt=0s}",
		"OFF,lan,rtt=1ms":                 "net off lan{rtt=1ms,jitter=500us}",
		"client,track=p.X,p.Y":            "net.track p.X{mode=client,rtt=0s,track=p.X} p.Y{mode=client,rtt=0s,track=p.Y}",
		"rtt=1ms..1ms":                    "rollback 0{rtt=1ms} 1{rtt=1ms}",
	} {
		if got, err := sweptNets(text); err != nil || !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %s, %v, want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"lan,wifi,rtt=1ms..2ms": "both net and net.rtt", "rtt=0..400": `"50" has no unit`, "rtt=9ms..1ms": "write 1ms..9ms", "rtt=1ms..5%": "mixes",
		"rtt=0ms..9ms:0ms": "step above 0", "rtt=0ms..9s:1ms": "at most 64", "rtt=1ms..": "not a range", "rtt=1..9fps": "not a unit", "": "empty",
		"lan,wify": `did you mean "wifi"`, "loss=50%..150%": "110%: loss is", "rtt=1ms,2ms,rtt=3ms": "given again", "rtt=1ns..999999999h": "too large",
	} {
		if _, err := sweptNets(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestMeasuredRanges(t *testing.T) {
	for text, want := range map[string]string{
		"0..400ms": "0ms 50ms 100ms 150ms 200ms 250ms 300ms 350ms 400ms", "500ms..1s:0.25s": "500ms 750ms 1000ms", "0..3": "0 1 2 3",
		"-0.1%..0.3%:0.1%": "-0.1% 0% 0.1% 0.2% 0.3%", "1..1.6:.3": "1 1.3 1.6", "0ms..110ms": "0ms 20ms 40ms 60ms 80ms 100ms 110ms",
	} {
		if got, err := parseMeasuredRange(text); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, %v, want %s", text, got, err, want)
		}
	}
}
