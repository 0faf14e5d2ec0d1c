package config

import (
	"strings"
	"testing"
)

func TestSweepValues(t *testing.T) {
	for text, want := range map[string]string{
		"0..3": "0 1 2 3", " 1, 2 ,4,2": "1 2 4", "0..2,8": "0 1 2 8", "-1..1": "-1 0 1", "../a.csv,b": "../a.csv b",
		"100..500:150": "100 250 400", "100..500": "100 150 200 250 300 350 400 450 500", "0..75": "0 10 20 30 40 50 60 70 75",
	} {
		if got, err := parseValues(text); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, %v, want %s", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"5..1": "write 1..5", "1..5:0": "step of 0", "1,,2": "empty", "1..": "not a range", "0.5..2": "not a range", "0..99999999999:1": "at most 64",
	} {
		if _, err := parseValues(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}
