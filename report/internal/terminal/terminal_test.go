package terminal

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/fixture"
	"github.com/rbbench/rbbench/result"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func terminalText(t *testing.T, r *result.Result, o Options) string {
	t.Helper()
	var b strings.Builder
	if err := Result(&b, r, o); err != nil {
		t.Fatal(err)
	}
	return b.String()
}

func TestTerminalGolden(t *testing.T) {
	for _, name := range []string{"fail", "one-tick", "depth-0", "crash", "troubled", "compared", "verified", "desynced", "networked", "client", "shapes", "many-failures", "estimated", "snapshots"} {
		t.Run(name, func(t *testing.T) {
			got := filepath.ToSlash(terminalText(t, fixture.Examples[name](), Options{Dir: "out"}))
			path := filepath.Join("testdata", name+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if got != strings.ReplaceAll(string(want), "\r\n", "\n") {
				t.Errorf("got\n%s\nwant (go test -update rewrites it)\n%s", got, want)
			}
		})
	}
}

func TestTerminalAddsOnlyItsOwnControls(t *testing.T) {
	colors := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for name, example := range fixture.Examples {
		o := Options{Dir: fixture.Hostile, Program: fixture.Hostile}
		plain := terminalText(t, example(), o)
		if strings.ContainsAny(plain, "\x1b\u202e\t\r") {
			t.Errorf("%s: a control character got through:\n%q", name, plain)
		}
		o.Color = true
		if colored := terminalText(t, example(), o); colors.ReplaceAllString(colored, "") != plain || colored == plain && name != "zero" {
			t.Errorf("%s: colour should change the colours and nothing else:\n%q", name, colored)
		}
	}
}

func TestInertBytesAreReproducedOnlyFromAVerification(t *testing.T) {
	r := fixture.Desynced()
	r.Desync.Diagnosis = result.InertBytes
	for _, verification := range []*result.Verification{nil, {}} {
		r.Verification = verification
		if text := terminalText(t, r, Options{Dir: "out"}); strings.Contains(text, "\nreproduce ") != (verification != nil) {
			t.Errorf("with the verification %v, got\n%s", verification, text)
		}
	}
}
