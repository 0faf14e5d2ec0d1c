package controls

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
)

// Written is a description that a user wrote, in a file or as flags.
type Written struct {
	Controls []game.Control
	places   []string // "path:line" for each, or the flag
}

// padWord stands for all the controls of the built-in pad.
const padWord = "pad"

// Add takes in a flag's control.
func (w *Written) Add(text string) error { return w.addLine(text, "--control") }

func (w *Written) addLine(text, place string) error {
	if fold(text) == padWord {
		w.add(place, padControls...)
		return nil
	}
	c, err := Parse(text)
	if err == nil {
		w.add(place, c)
	}
	return err
}

func (w *Written) add(place string, described ...game.Control) {
	for _, c := range described {
		w.Controls, w.places = append(w.Controls, c), append(w.places, place)
	}
}

// Read takes in a TOML list, whose items are tables, or lines in the form of Syntax.
func (w *Written) Read(list tomlfile.Node) error {
	var r tomlfile.Reader
	for _, n := range r.Tables(list) {
		if n.Kind != tomlfile.Value {
			w.add(n.Place, readTable(&r, n))
		} else if err := w.addLine(n.Text, n.Place); err != nil {
			r.Failf(n, "control %.80q: %w", n.Text, err)
		}
	}
	return r.Err
}

func readTable(r *tomlfile.Reader, table tomlfile.Node) game.Control {
	keys := r.Table(table, "name", "kind", "byte", "bit", "type", "bits", "min", "max", "choices", "menu")
	whole := func(key string) int { return r.Int(keys[key], 0, 0, math.MaxInt32) }
	bound := func(key string) float64 { return r.Number(keys[key], -math.MaxFloat64, math.MaxFloat64) }
	c := game.Control{
		Name: strings.TrimSpace(r.Text(keys["name"])), Kind: game.ControlKind(fold(r.Text(keys["kind"]))), Type: game.NumberType(fold(r.Text(keys["type"]))),
		Byte: whole("byte"), Bit: whole("bit"), Bits: whole("bits"), Min: bound("min"), Max: bound("max"), Menu: r.Bool(keys["menu"]),
	}
	if n := keys["choices"]; n.Kind != tomlfile.List && n.Kind != tomlfile.Missing {
		r.Failf(n, `choices is no list: want one such as ["fist", "bow"]`)
	}
	for _, n := range keys["choices"].Children {
		c.Choices = append(c.Choices, strings.TrimSpace(r.Text(n)))
	}
	return c
}

// Check is New's error, at the place where the control was written.
func (w *Written) Check(size int) error {
	_, err := New(w.Controls, size)
	if mistake, ok := errors.AsType[*Error](err); ok {
		return fmt.Errorf("%s: %w", w.places[mistake.Index], err)
	} else if err != nil {
		return fmt.Errorf("%s: %w", w.places[MaxControls], err)
	}
	return nil
}
