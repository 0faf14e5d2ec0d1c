package controls

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/game"
)

// Syntax is a control on one line, as --control takes it and a result stores it.
const Syntax = "NAME:KIND@BYTE[.BIT][:TYPE][:Nbits][:fromN][:menu][=MIN..MAX or =CHOICE,CHOICE]"

// Format writes a control as Parse reads it.
func Format(c game.Control) string {
	text := fmt.Sprintf("%s:%s@%d", c.Name, c.Kind, c.Byte)
	if c.Bit != 0 || c.Kind == game.Button && c.Type == "" {
		text += "." + strconv.Itoa(c.Bit)
	}
	if c.Type != "" {
		text += ":" + string(c.Type)
	}
	if c.Bits != 0 {
		text += fmt.Sprintf(":%dbits", c.Bits)
	}
	if c.Kind == game.Choice && c.Min != 0 {
		text += ":from" + decimal(c.Min)
	}
	if c.Menu {
		text += ":menu"
	}
	if c.Kind == game.Choice {
		text += "=" + strings.Join(c.Choices, ",")
	} else if c.Min != 0 || c.Max != 0 {
		text += "=" + decimal(c.Min) + ".." + decimal(c.Max)
	}
	return text
}

// FormatAll is Format for a whole description.
func FormatAll(described []game.Control) (texts []string) {
	for _, c := range described {
		texts = append(texts, Format(c))
	}
	return texts
}

// Parse reads a control in the form of Syntax. New checks what it says.
func Parse(text string) (c game.Control, err error) {
	head, rest, placed := strings.Cut(text, "@")
	colon := strings.LastIndex(head, ":")
	if !placed || colon < 0 {
		return c, errors.New("want NAME:KIND@BYTE and any details, such as jump:button@0.3, aim:range@4:f32=0..1920 or weapon:choice@8=fist,bow")
	}
	c.Name, c.Kind = strings.TrimSpace(head[:colon]), game.ControlKind(fold(head[colon+1:]))
	rest, values, hasValues := strings.Cut(rest, "=")
	words := strings.Split(rest, ":")
	byteText, bitText, hasBit := strings.Cut(fold(words[0]), ".")
	if c.Byte, err = strconv.Atoi(byteText); err == nil && hasBit {
		c.Bit, err = strconv.Atoi(bitText)
	}
	if err != nil {
		return c, fmt.Errorf("its place is %.40q: want a byte such as 4, or a byte and a bit such as 0.3", words[0])
	}
	for _, word := range words[1:] {
		if !readDetail(&c, fold(word)) {
			return c, fmt.Errorf("it has %.40q: want a type (%s), a width such as 3bits, a choice's first value such as from1, or menu", word, strings.Join(Types, ", "))
		}
	}
	if hasValues {
		err = readValues(&c, values)
	}
	return c, err
}

func fold(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

// readDetail takes in one of the words that follow the place, and reports whether it is one.
func readDetail(c *game.Control, word string) bool {
	var err error
	if bits, is := strings.CutSuffix(strings.TrimSuffix(word, "s"), "bit"); is {
		c.Bits, err = strconv.Atoi(bits)
	} else if first, is := strings.CutPrefix(word, "from"); is && c.Kind == game.Choice {
		c.Min, err = strconv.ParseFloat(first, 64)
	} else if slices.Contains(Types, word) {
		c.Type = game.NumberType(word)
	} else {
		c.Menu = true
		return word == "menu"
	}
	return err == nil
}

func readValues(c *game.Control, values string) error {
	if c.Kind == game.Choice {
		for choice := range strings.SplitSeq(values, ",") {
			c.Choices = append(c.Choices, strings.TrimSpace(choice))
		}
		return nil
	}
	low, high, _ := strings.Cut(values, "..")
	var lowErr, highErr error
	c.Min, lowErr = strconv.ParseFloat(fold(low), 64)
	c.Max, highErr = strconv.ParseFloat(fold(high), 64)
	if lowErr != nil || highErr != nil {
		return fmt.Errorf("its bounds are %.40q: want MIN..MAX, such as -1..1", values)
	}
	return nil
}

// decimal writes a number exactly, with an exponent only if it is extreme.
func decimal(x float64) string {
	if size := math.Abs(x); size == 0 || size > 1e-6 && size < 1e15 {
		return strconv.FormatFloat(x, 'f', -1, 64)
	}
	return strconv.FormatFloat(x, 'g', -1, 64)
}
