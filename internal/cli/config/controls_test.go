package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/source"
)

// describedBy resolves a scenario of a file for a game with one control of its own.
func describedBy(t *testing.T, text, scenario string, flags Layer) (string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), DefaultPath)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	f, err := Load(path)
	if err != nil {
		return "", err
	}
	w := game.Workload{Name: "w", Players: 1, InputSize: 8, Controls: []game.Control{{Name: "own", Kind: game.Axis}}}
	d := f.Draft(scenario, flags)
	s, err := d.Resolve(t.Context(), source.Catalog{w}.Named("w"), w, ForTiming)
	return strings.Join(controls.FormatAll(s.Workload.Controls), " "), err
}

func TestALaterDescriptionReplacesAnEarlierOneWhole(t *testing.T) {
	const text = "\ufeff[[Control]]\r\nName = 'aim'\r\nkind = 'Range'\r\ntype = 'F32'\r\nmin = -1.5\r\nmax = 2\r\n" + `
[[scenario]]
name = "inherits"
[[scenario]]
name = "tables"
[[scenario.control]]
name = "a"
kind = "button"
menu = true
[[scenario]]
name = "lines"
control = ["a:axis@1", { name = "w", kind = "choice", bits = 2, choices = ["x", "y"] }]
[[scenario]]
name = "none"
control = []
`
	for scenario, want := range map[string]string{
		"inherits": "aim:range@0:f32=-1.5..2", "tables": "a:button@0.0:menu", "lines": "a:axis@1 w:choice@0:2bits=x,y", "none": "own:axis@0",
	} {
		if got, err := describedBy(t, text, scenario, Layer{}); got != want || err != nil {
			t.Errorf("%s: got %q, %v", scenario, got, err)
		}
	}
	var flags Layer
	if err := flags.AddControl("pad"); err != nil {
		t.Fatal(err)
	}
	if got, err := describedBy(t, text, "lines", flags); err != nil || !strings.HasPrefix(got, "A:button@1.0 ") || !strings.Contains(got, "Start:button@1.4:menu") {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAMistakeInAControlHasItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"[control]\nname = 'a'":                     ":1: control is a single table: want tables, each headed [[control]]",
		"[[control]]\nname = 'a'\nbyt = 1":          `:3: unknown key "byt" in control: did you mean "byte"?`,
		"[[control]]\nname = 'a'\nmin = nan":        ":3: min is NaN",
		"[[control]]\nname = 'a'\nchoices = 'x'":    ":3: choices is no list",
		"\n[[control]]\nname = 'a'":                 `:2: control "a" has the kind ""`,
		"control = [\n'a:axis@0',\n'jump']":         `:3: control "jump": want NAME:KIND@BYTE`,
		"control = [\n'a:axis@0',\n'b:button@0.7']": `:3: control "b" overlaps "a"`,
	} {
		if _, err := describedBy(t, text, "", Layer{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}
