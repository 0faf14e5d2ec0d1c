package network

import (
	"strings"
	"testing"
)

func TestSpecsReadBackAsTheyAreWritten(t *testing.T) {
	for text, want := range map[string]string{
		"rtt=200ms,jitter=20ms,loss=2%,drift=0.5%":  "rtt=200ms,jitter=20ms,loss=2%,drift=0.5%",
		" RTT = 0.2 s ; Loss=0.07 %,, sync=false, ": "rtt=200ms,loss=0.07%,sync=off",
		"LAN":                              "rtt=2ms,jitter=500us",
		"rtt=50ms,lan":                     "rtt=50ms,jitter=500us",
		"lan,jitter=0,lockstep,delay=auto": "mode=lockstep,rtt=2ms",
		"on=any,redundancy=2,feedback=on,slow=1.5":   "rtt=0s,redundancy=2,on=any,feedback=on,slow=1.5",
		"delay=0,drift=-1%,burst=2.5,disconnect=90s": "rtt=0s,burst=2.5,drift=-1%,delay=0,disconnect=1m30s",
	} {
		s, err := Parse(text)
		if err != nil || s.String() != want {
			t.Errorf("%q: %v, %v; want %s", text, s, err, want)
		} else if again, err := Parse(want); err != nil || *again != *s {
			t.Errorf("%q reads back as %+v, %v", want, again, err)
		}
	}
}

func TestABadSpecNamesTheKeyAndTheCure(t *testing.T) {
	for text, want := range map[string]string{
		"":                 "want lan, wifi, intercontinental, or keys",
		"wlfi":             `did you mean "wifi"`,
		"satellite":        "want lan, wifi",
		"lan,wifi":         "compare them with sweep",
		"rtt=200":          `rtt is "200"`,
		"rtt=1h":           "want a time from 0s to 10s",
		"rtt":              "rtt has no value",
		"200ms":            "as in rtt=200ms",
		"drift=0,5%":       "decimals with a point",
		"loss=2":           "with its sign",
		"loss=NaN%":        "from 0% to 100%",
		"jiter=1ms":        `did you mean "jitter"`,
		"=3":               "is not a key",
		"delay=-1":         "from 0 to 600, or auto",
		"sync=maybe":       "want off or on",
		"slow=2":           "feedback=on",
		"lockstep,on=any":  "on has no meaning with mode=lockstep",
		"loss=90%,burst=2": "raise burst or lower loss",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", text, err, want)
		}
	}
}

func TestASpecThatStartsFromAPresetIsNamedAfterIt(t *testing.T) {
	for text, want := range map[string]string{
		"lan": "lan", "wifi": "wifi", "intercontinental": "intercontinental",
		"wifi,loss=10%":          "wifi,loss=10%",
		"client,wifi,rtt=60ms":   "wifi,mode=client,rtt=60ms",
		"rtt=90ms,jitter=25ms":   "rtt=90ms,jitter=25ms",
		"rtt=200ms,jitter=500us": "rtt=200ms,jitter=500us",
	} {
		s, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := Abbreviate(s.String()); got != want {
			t.Errorf("%s is shown as %s, want %s", text, got, want)
		}
	}
	if later := "rtt=1ms,warp=9"; Abbreviate(later) != later {
		t.Errorf("a later version's spec is shown as %s", Abbreviate(later))
	}
}
