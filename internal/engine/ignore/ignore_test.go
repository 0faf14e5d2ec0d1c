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
	for _, rule := range []string{"", "*", "state[4:2]", "state[a:9]", "state[-1:]", "state[0::]", "state[0::0]", "state[0::4:5]", "state[0::4:0]", "state[0::4:1:1]", "state[::sorted]"} {
		if _, err := Parse([]string{rule}); err == nil {
			t.Errorf("%q was accepted", rule)
		}
	}
}

func TestStridesAndUnorderedBytes(t *testing.T) {
	for rule, want := range map[string]string{
		"s[1::3]": "h.fe.cb.", "s[1:5:3]": "h.fe.cba", "s[0::4:3]": "...e...a", "s[2:7:4:2]": "hg..dc.a",
		"s[0::unordered]": "abcdefgh", "s[2:5:unordered]": "hgdefcba", "s[9::2]": "hgfedcba",
	} {
		r, err := Parse([]string{rule})
		if err != nil {
			t.Fatal(err)
		}
		data, scratch := []byte("hgfedcba"), []byte(nil)
		if got := strings.ReplaceAll(string(r.Canonical("s", data, &scratch)), "\x00", "."); got != want || string(data) != "hgfedcba" {
			t.Errorf("%s: got %q from %q, want %q", rule, got, data, want)
		}
		if allocs := testing.AllocsPerRun(3, func() { r.Canonical("s", data, &scratch) }); allocs > 0 {
			t.Errorf("%s: %v allocations", rule, allocs)
		}
		if got := r.ranges[0].String(); got != rule || Plain(rule) {
			t.Errorf("%s is written as %s, or taken for a plain range", rule, got)
		}
	}
}
