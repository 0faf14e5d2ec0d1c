package wording

import (
	"strings"
	"testing"
)

func TestClosest(t *testing.T) {
	choices := []string{"run", "rollback", "report", "tick-budget", "cost", "x"}
	for word, want := range map[string]string{
		"rnu": "run", "RUN": "run", "rolback": "rollback", "roll": "rollback", "reports": "report",
		"tick_budget": "tick-budget", "cots": "cost", "y": "", "physics": "", "": "",
		strings.Repeat("run", 1000): "",
	} {
		if got, ok := Closest(word, choices); got != want || ok != (want != "") {
			t.Errorf("Closest(%.20q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}

func TestHint(t *testing.T) {
	for choices, want := range map[string]string{
		"":                            "there are none to choose from",
		"run":                         "want run",
		"run gate":                    `did you mean "gate"?`,
		"a b c":                       "want one of a, b, c",
		"a b c d e f g h i j k l m n": "want one of a, b, c, d, e, f, g, h, i, j, k, l and 2 more",
	} {
		if got := Hint("gaet", strings.Fields(choices)); got != want {
			t.Errorf("Hint among %q = %q, want %q", choices, got, want)
		}
	}
}
