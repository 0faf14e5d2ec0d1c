package controls

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
)

func TestAMistakeNamesItsControlAndItsCure(t *testing.T) {
	for lines, want := range map[string]string{
		"jump":                              "want NAME:KIND@BYTE",
		"jump:button@x":                     `its place is "x"`,
		"jump:button@0:f16":                 `it has "f16": want a type`,
		"aim:range@0=1-5":                   "want MIN..MAX",
		":button@0":                         "control 1 has no name",
		"a\x1b:button@0":                    "a name that cannot be shown",
		strings.Repeat("n", 65) + ":axis@0": "at most 64 characters",
		"jump:buton@0":                      `control "jump" has the kind "buton": did you mean "button"?`,
		"jump:button@-1":                    "both count from 0",
		"jump:button@8":                     "past the end of an input of 8 bytes",
		"aim:range@5:f32":                   "past the end",
		"aim:range@9223372036854775807":     "past the end",
		"a:axis@0.9223372036854775807":      "past the end",
		"a:button@0;A:button@1":             `control "A" is described twice`,
		"a:axis@0:i16;b:button@1.2":         `control "b" overlaps "a" in bit 2 of byte 1`,
		"a:axis@0:9bits":                    "want 1 to 8 for the type i8",
		"a:axis@0:f32:8bits":                "leave the bits out",
		"a:range@0:f32=NaN..1":              "want finite numbers",
		"a:range@0:f64=0..Inf":              "want finite numbers",
		"a:range@0:f32=0..1e39":             "of f32 can hold",
		"a:range@0:f32=0.1..0.1000000001":   "too fine for an f32",
		"a:range@0=5..5":                    "a min below its max",
		"a:range@0=0..1920":                 "8 bits of u8 can hold 0 to 255",
		"a:axis@0:4bits=-8..8":              "4 bits of i8 can hold -8 to 7",
		"a:axis@0=-0.5..0.5":                "want whole numbers",
		"a:button@0=0..5":                   "a button is 0 or 1",
		"a:choice@0":                        "no choices",
		"a:choice@0=x,,y":                   "choice 2 with no name",
		"a:choice@0=x,x":                    `the choice "x" twice`,
		"a:choice@0:1bit=x,y,z":             "1 bit of u8 can hold 0 to 1",
	} {
		var w Written
		var err error
		for line := range strings.SplitSeq(lines, ";") {
			if err == nil {
				err = w.Add(line)
			}
		}
		if err == nil {
			err = w.Check(8)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", lines, err, want)
		}
	}
	if _, err := New(make([]game.Control, MaxControls+1), 4096); err == nil || !strings.Contains(err.Error(), "at most 1024") {
		t.Errorf("got %v", err)
	}
}

func TestValuesLieWhereAGameReadsThem(t *testing.T) {
	l := layoutOf(t, 8, "a:button@0.3", "b:axis@0.6:5bits", "c:range@2:u16", "d:range@4:f32=-2..2")
	input := make([]byte, 8)
	for i, v := range []float64{1, -3, 0x1234, math.Inf(1)} {
		l.Fields[i].Set(input, v)
	}
	if got := fmt.Sprintf("%x", input); got != "4807341200000040" {
		t.Errorf("got %s", got)
	}
	if input[1] |= 0x80; fmt.Sprint(l.Named(input)) != "[{a } {b -3} {c 4660} {d 2} {bytes 0x0080000000000000}]" {
		t.Errorf("got %v", l.Named(input))
	}
}

func TestThePadHasItsButtonsNames(t *testing.T) {
	input := game.Pad{Buttons: game.B | game.Start | game.Up, StickY: -60, CStickX: 3, Trigger: 255}.Bytes()
	if got := fmt.Sprint(Pad.Named(input[:])); got != "[{B } {Start } {Up } {StickY -60} {CStickX 3} {Trigger 255}]" {
		t.Errorf("got %s", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, line := range []string{"jump:button@0.3:menu", "aim:range@4:f32=0..1920", "w:choice@1.2:3bits:from1=fist,bow"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		c, err := Parse(line)
		l, mistake := New([]game.Control{c}, 16)
		if err != nil || mistake != nil {
			return
		}
		if again := layoutOf(t, 16, Format(c)); again.Fields[0].About() != l.Fields[0].About() {
			t.Errorf("%q is written as %q", line, Format(c))
		}
		for _, input := range frames(l, Play{Rate: 10, LeadIn: 20}, 0, 50) {
			if v := l.Fields[0].Get(input); !l.Fields[0].Allows(v) {
				t.Fatalf("%q holds %g", line, v)
			}
		}
	})
}
