package replay

import (
	"bytes"
	"fmt"
	"strings"
)

// A file can parse and still mean something else. This file notices inputs that
// may not be hex, and rows that may each hold one player.

const (
	rowAPass = "put all players of a pass in one row, as in frame,p1,p2"

	// patternFrames is how many frames must repeat before it is more than chance.
	patternFrames = 8
)

// bareDigits is what the inputs without 0x have shown so far.
type bareDigits struct {
	seen        bool
	notPrefixed bool // some input is not 0b and binary digits
	highest     byte // digit, in lower case
}

func (b *bareDigits) add(digits string) {
	b.seen = true
	if !b.notPrefixed {
		b.notPrefixed = len(digits) <= len("0b") || !strings.EqualFold(digits[:2], "0b") || strings.Trim(digits[2:], "01") != ""
	}
	for i := range len(digits) {
		b.highest = max(b.highest, digits[i]|0x20)
	}
}

func (c *csvReader) noteBareInputs() {
	const (
		asHex = "some inputs lack 0x: reading them as hex"
		cure  = "log them as hex, with 0x"
	)
	switch b := c.bare; {
	case !b.seen:
	case !b.notPrefixed:
		c.noticef("%s, but they all start with 0b and look binary, which would make this reading wrong: %s", asHex, cure)
	case b.highest == '1':
		c.noticef("%s, but they have only the digits 0 and 1: if they are binary or decimal, this reading is wrong; %s", asHex, cure)
	case b.highest > '1' && b.highest <= '9':
		c.noticef("%s, but none has a letter: if they are decimal, this reading is wrong; %s", asHex, cure)
	default:
		c.noticef(asHex)
	}
}

// checkOnePlayer refuses a file whose one column of inputs is shared by the
// players that another column names.
func (c *csvReader) checkOnePlayer(cells []string) error {
	if c.whose == noColumn || c.Players > 1 {
		return nil
	}
	player := cellAt(cells, c.whose)
	if len(c.Passes) == 0 {
		c.firstPlayer = player
	}
	if player != c.firstPlayer {
		return fmt.Errorf("%s is %.20q here and %.20q above, so the file has a row for each player: %s", c.name(c.whose), player, c.firstPlayer, rowAPass)
	}
	return nil
}

// noteRowsOfPlayers notices the same where no column says so: the one player's
// frames nearly all come twice or more in a row, and with other inputs.
func (c *csvReader) noteRowsOfPlayers() {
	if c.Players > 1 {
		return
	}
	repeats, differ := 0, false
	for pass := 1; pass < len(c.Passes); pass++ {
		if c.Passes[pass].Frame == c.Passes[pass-1].Frame {
			repeats++
			differ = differ || !bytes.Equal(c.inputs[(pass-1)*c.InputSize:][:c.InputSize], c.inputs[pass*c.InputSize:][:c.InputSize])
		}
	}
	// Two players give one repeat in two rows, or just under if the file is cut.
	if differ && c.Frames() >= patternFrames && repeats >= len(c.Passes)/2 {
		c.noticef("each frame has several rows, which are read as one player's rollbacks: if the file has a row for each player, %s", rowAPass)
	}
}
