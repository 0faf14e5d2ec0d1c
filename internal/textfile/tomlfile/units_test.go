package tomlfile

import (
	"strings"
	"testing"
	"time"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"16.6ms": 16_600_000, "20us": 20_000, "20µs": 20_000, "20μs": 20_000, " 1.5 MS ": 1_500_000,
		"1.5\u00a0ms": 1_500_000, "2 msec": 2_000_000, "0": 0, "1m30s": 90 * time.Second,
	} {
		if got, err := ParseDuration(text); got != want || err != nil {
			t.Errorf("ParseDuration(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"off": "not a duration", "": "not a duration", "-1m3s": "not a duration", "9999999999h": "not a duration",
		"16.6": `write "16.6ms"`, "16,6 ms": `write "16.6ms"`, "1,500us": `"1.500us" or "1500us"`, "-1ms": "negative",
	} {
		if _, err := ParseDuration(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseDuration(%q): got %v, want %q", text, err, want)
		}
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{
		"1MiB": 1 << 20, "64 KB": 64_000, "1.5mb": 1_500_000, "4096": 4096, "010": 10, "0.1KiB": 102, "0": 0,
	} {
		if got, err := ParseSize(text); got != want || err != nil {
			t.Errorf("ParseSize(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	for text, want := range map[string]string{
		"": "not a size", "1 parsec": "not a size", "1.2.3MB": "not a size", "1.5": "whole number", "-1": "negative",
		"1,5MiB": `write "1.5MiB"`, "64k": `"64KiB" or "64KB"`, "99999999TiB": "too large",
	} {
		if _, err := ParseSize(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParseSize(%q): got %v, want %q", text, err, want)
		}
	}
}

func TestParsePercent(t *testing.T) {
	for text, want := range map[string]float64{"3%": 3, "0.5 %": 0.5, "0": 0, "-50%": -50, "100%": 100} {
		if got, err := ParsePercent(text, -50, 100); got != want || err != nil {
			t.Errorf("ParsePercent(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	const bounds = "from -50% to 100%"
	for text, want := range map[string]string{
		"": bounds, "-51%": bounds, "101%": bounds, "NaN%": bounds, "0,5%": "with a point", "0.03": `write "0.03%" or "3%"`, "50": `write "50%", with`,
	} {
		if _, err := ParsePercent(text, -50, 100); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("ParsePercent(%q): got %v, want %q", text, err, want)
		}
	}
}
