package ignore

import (
	"slices"
	"strings"
	"testing"
)

func TestRulesLeaveOutWhatTheyName(t *testing.T) {
	r, err := Parse([]string{"stats", "units[*].glow", "world[1:0x3]", "log[2:]"})
	if err != nil {
		t.Fatal(err)
	}
	var kept []string
	for name, value := range r.Kept([]byte("stats.fps = 1\nstats = 2\nstatsheet = a=b\r\nunits[3].glow.r = 4\nunits[3].glowing=5\n\n")) {
		kept = append(kept, string(name)+"/"+string(value))
	}
	if want := []string{"statsheet/a=b", "units[3].glowing/5"}; !slices.Equal(kept, want) {
		t.Errorf("kept %q, want %q", kept, want)
	}
	data := []byte("abcd")
	for part, want := range map[string]string{"world": "a\x00\x00d", "log": "ab", "other": "abcd"} {
		if got := string(r.Mask(part, data)); got != want || string(data) != "abcd" {
			t.Errorf("%s: got %q from %q, want %q", part, got, data, want)
		}
	}
	if err := r.Check([]string{"word", "log"}, true); err == nil || !strings.Contains(err.Error(), "word") {
		t.Errorf("got %v, want the part suggested", err)
	}
}

func TestBadRulesAreRefused(t *testing.T) {
	for _, rule := range []string{"", "*", "state[4:2]", "state[a:9]", "state[-1:]"} {
		if _, err := Parse([]string{rule}); err == nil {
			t.Errorf("%q was accepted", rule)
		}
	}
}
