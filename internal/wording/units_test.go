package wording

import "testing"

func TestText(t *testing.T) {
	for _, c := range [][2]string{
		{Duration(0), "0 ns"},
		{Duration(999), "999 ns"},
		{Duration(110_000), "110 µs"},
		{Duration(999_600), "1 ms"},
		{Duration(7_904_000), "7.9 ms"},
		{Duration(9_999_000), "10 ms"},
		{Duration(21_640_000), "21.6 ms"},
		{Duration(-1_250_000), "-1.25 ms"},
		{Duration(3600e9), "3600 s"},
		{Bytes(1000), "1000 B"},
		{Bytes(1536), "1.5 KiB"},
		{Bytes(1<<20 - 1), "1 MiB"},
		{Count(0, "tick"), "0 ticks"},
		{Count(1, "tick"), "1 tick"},
		{Count(2, "pass"), "2 passes"},
		{Count(2, "replay"), "2 replays"},
		{Count(2, "ability"), "2 abilities"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
