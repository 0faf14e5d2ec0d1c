package replay

import (
	"bytes"
	"cmp"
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

// rowOwners follows a column whose name suggests that it says whose row this is.
// It does so only if frames have a row for its first value and one for another.
type rowOwners struct {
	first  string
	frames []frameOwners
	shared int // frames that have both rows
	// The line that made the first such frame, and the other value there.
	line  int
	other string
}

type frameOwners struct{ first, other bool }

func (o *rowOwners) add(line, frame int, owner string) {
	if len(o.frames) == 0 {
		o.first = owner
	}
	if frame == len(o.frames) {
		o.frames = append(o.frames, frameOwners{})
	}
	f := &o.frames[frame]
	if f.first && f.other {
		return
	}
	if owner == o.first {
		f.first = true
	} else {
		f.other = true
	}
	if o.shared == 0 && owner != o.first {
		o.other = owner
	}
	if f.first && f.other {
		o.shared++
		o.line = cmp.Or(o.line, line)
	}
}

// checkOwners refuses a file in which most frames have rows of several owners.
func (c *csvReader) checkOwners(path string) error {
	o := c.owners
	if 2*o.shared <= len(o.frames) {
		return nil
	}
	return fmt.Errorf("%s:%d: %s is %.20q here and %.20q above, so the file has a row for each player: %s", path, o.line, c.name(c.whose), o.other, o.first, rowAPass)
}

// noteRowsOfPlayers notices the same where the signs are weaker: only some frames
// have several owners, or the one player's frames nearly all come twice or more
// in a row, and with other inputs.
func (c *csvReader) noteRowsOfPlayers() {
	if c.Players > 1 {
		return
	}
	if c.owners.shared > 0 {
		c.noticef("line %d repeats a frame with another %s, which is read as a rollback: if the file has a row for each player, %s", c.owners.line, c.name(c.whose), rowAPass)
		return
	}
	repeats, differ := 0, false
	for pass := 1; pass < len(c.Passes); pass++ {
		// The rows of one pass would agree on the confirmed frame.
		if p, above := c.Passes[pass], c.Passes[pass-1]; p.Frame == above.Frame && sameConfirmed(p, above) {
			repeats++
			differ = differ || !bytes.Equal(c.inputs[(pass-1)*c.InputSize:][:c.InputSize], c.inputs[pass*c.InputSize:][:c.InputSize])
		}
	}
	// Two players give one repeat in two rows, or just under if the file is cut.
	if differ && c.Frames() >= patternFrames && repeats >= len(c.Passes)/2 {
		c.noticef("each frame has several rows, which are read as one player's rollbacks: if the file has a row for each player, %s", rowAPass)
	}
}
