package replay

import (
	"bytes"
	"encoding/csv"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/textfile"
)

// errHexChecksums restarts the reading: whether a checksum without 0x is hex
// or decimal is a fact of the whole column, which one letter in it settles.
var errHexChecksums = errors.New("the checksums are hex")

var errSecondRecording = errors.New("a second recording starts here: " + oneMatchAFile)

type csvReader struct {
	builder
	*header
	checksumBase int
	// checksumWidth is the length that all checksums so far share, or -1.
	checksumWidth int
	afterHeader   bool // the row before was the header again
	bare          bareDigits
	owners        rowOwners
	steps         []stepBack // those that may not be rollbacks
	latestStep    stepBack
	deepest       int // step back so far
}

// readCSV reads the rows under a header. zeroPadded says that zeros followed the text.
func readCSV(path string, text []byte, h *header, zeroPadded bool) (*Recording, error) {
	r, err := readRows(path, text[h.offset:], h, 10)
	if errors.Is(err, errHexChecksums) {
		r, err = readRows(path, text[h.offset:], h, 16)
	}
	switch {
	case zeroPadded && err == nil:
		r.noticef("%s: using the %d frames before them", endsInZeros, r.Frames())
	case zeroPadded:
		return nil, fmt.Errorf("%w (%s)", err, endsInZeros)
	}
	return r, err
}

func readRows(path string, body []byte, h *header, checksumBase int) (*Recording, error) {
	c := csvReader{header: h, checksumBase: checksumBase}
	c.Recording = Recording{Format: "csv", Players: len(h.players), Notices: slices.Clone(h.notices)}
	for _, p := range h.players {
		c.Ports = append(c.Ports, p.port)
	}
	lines := 0
	for line := range bytes.Lines(body) {
		if len(line) > maxLineLength {
			return nil, fmt.Errorf("%s:%d: the line is longer than %d KiB: want one pass a line", path, h.line+lines, maxLineLength>>10)
		}
		if line[0] == '#' {
			if m := sheetError.FindSubmatch(line); m != nil {
				return nil, fmt.Errorf("%s:%d: %.20q is a spreadsheet's error, not a number: correct the cell and save again", path, h.line+lines, m[1])
			}
		}
		lines++
	}
	rows := newRowReader(body, h.separator)
	for {
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		line := h.line - 1
		unended := int(rows.InputOffset()) == len(body) && !bytes.HasSuffix(body, []byte("\n"))
		if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
			line += syntax.StartLine
			unended = unended && syntax.StartLine == lines
			err = errors.New("a quote is out of place or never closed: remove the quotes")
		} else if err == nil {
			first, _ := rows.FieldPos(0)
			line += first
			for i, cell := range cells {
				cells[i] = strings.TrimSpace(cell)
			}
		}
		if unended && len(c.Passes) > 0 && (err != nil || c.isCut(cells)) {
			c.noticef("line %d is cut short: using the %d frames that are whole", line, c.Frames())
			break
		}
		if err == nil {
			err = c.row(line, cells)
		}
		if _, outOfOrder := errors.AsType[orderError](err); outOfOrder {
			// The cause may be further up.
			if err := c.checkOneMatch(path); err != nil {
				return nil, err
			}
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, line, err)
		}
		if len(c.Passes) == sampledPasses {
			c.reserve(lines, len(body))
		}
	}
	if len(c.Passes) == 0 {
		return nil, fmt.Errorf("%s: has a header but no rows: want a row for each pass, such as 0,0x0000,0x0000", path)
	}
	if err := c.checkOneMatch(path); err != nil {
		return nil, err
	}
	c.noteBareInputs()
	c.noteRowsOfPlayers()
	return c.finish(), nil
}

// checkOneMatch refuses rows that are not one match's passes, a pass to a row.
func (c *csvReader) checkOneMatch(path string) error {
	if err := c.checkOwners(path); err != nil {
		return err
	}
	return c.checkSteps(path)
}

// sampledPasses is how many good rows a file shows before memory is set aside
// for the rest, so that a wrong file fails without allocating.
const sampledPasses = 1000

func (c *csvReader) reserve(lines, size int) {
	more := max(min(lines, size/(2*c.stride()), maxPasses)-len(c.Passes), 0)
	c.Passes = slices.Grow(c.Passes, more)
	c.inputs = slices.Grow(c.inputs, more*c.stride())
}

// isCut reports whether a last line that has no line end is only the start of
// a row, as a game that crashed while recording leaves it.
func (c *csvReader) isCut(cells []string) bool {
	if len(withoutEmptyEnd(cells)) == 0 {
		return false
	}
	column := len(cells) - 1
	cell := cells[column]
	if c.frame > column {
		return true
	}
	for _, p := range c.players {
		if p.column > column {
			return true
		}
		if digits, _ := cutHexPrefix(cell); p.column == column && len(digits) < 2*c.InputSize {
			return digits == "" || isHex(digits)
		}
	}
	switch column {
	case c.frame:
		frame, _ := parseFrame(cell)
		return frame != c.order.previous+1 && len(cell) < len(strconv.FormatInt(c.order.previous, 10))
	case c.checksum:
		return cell != "" && len(cell) < c.checksumWidth || strings.EqualFold(cell, "0x")
	case c.confirmed:
		frame, ok := parseFrame(cell)
		return cell == "-" || ok && c.last().HasConfirmed && frame < c.order.first+int64(c.last().Confirmed)
	}
	return false
}

func cellAt(cells []string, column int) string {
	if column == noColumn || column >= len(cells) {
		return ""
	}
	return cells[column]
}

func (c *csvReader) row(line int, cells []string) error {
	cells = withoutEmptyEnd(cells)
	if len(cells) == 0 {
		return nil
	}
	frame, ok := parseFrame(cellAt(cells, c.frame))
	switch {
	case !ok && slices.EqualFunc(cells, withoutEmptyEnd(c.names), sameName):
		c.afterHeader = true
		return nil
	case !ok && len(c.Passes) > 0 && isHeader(cells):
		return errSecondRecording
	case !ok:
		return c.badCell(cells, c.frame, "a whole number in plain digits; start a line with # to have it skipped")
	case len(cells) > c.width:
		return fmt.Errorf("the row has %d cells, not %d: name every column in the header", len(cells), c.width)
	case c.afterHeader && len(c.Passes) > 0 && !c.continues(frame):
		return errSecondRecording
	}
	c.afterHeader = false
	c.noteStep(line, frame)
	if err := c.readInputs(cells, frame); err != nil {
		return err
	}
	if c.whose != noColumn {
		c.owners.add(line, c.last().Frame, cellAt(cells, c.whose))
	}
	if cell := cellAt(cells, c.confirmed); cell != "" {
		confirmed, ok := parseFrame(cell)
		if !ok || confirmed < -maxFrameNumber || confirmed > maxFrameNumber {
			return c.badCell(cells, c.confirmed, "the number of the latest confirmed frame, or nothing")
		}
		c.confirm(confirmed)
	}
	return c.readChecksum(cells)
}

func isHeader(cells []string) bool { return newHeader(0, 0, 0).nameColumns(cells) == nil }

func sameName(a, b string) bool { return columnName(a) == columnName(b) }

// continues reports whether frame goes on with the match, as it does after a
// header that a log repeats now and then.
func (c *csvReader) continues(frame int64) bool {
	previous := c.order.previous
	return frame == previous || frame == previous+1 || frame > c.order.first && frame < previous && previous-frame < doubtfulDepth
}

func (c *csvReader) readInputs(cells []string, frame int64) error {
	if c.InputSize == 0 {
		column := c.players[0].column
		digits, _ := cutHexPrefix(cellAt(cells, column))
		c.InputSize = len(digits) / 2
		if c.InputSize > maxInputSize {
			return fmt.Errorf("%s has %d bytes: want at most %d a player", c.name(column), c.InputSize, maxInputSize)
		}
	}
	inputs, err := c.addPass(frame)
	if err != nil {
		return err
	}
	for i, p := range c.players {
		digits, prefixed := cutHexPrefix(cellAt(cells, p.column))
		if !prefixed {
			c.bare.add(digits)
		}
		switch {
		case !isHex(digits):
			return c.badCell(cells, p.column, "hex bytes such as 0x01ff")
		case !prefixed && (len(digits)%2 != 0 || len(digits) != 2*c.InputSize):
			return c.badCell(cells, p.column, "hex, not decimal or binary: two digits for each byte, and as many in every input, such as 0x01ff")
		case len(digits)%2 != 0:
			return c.badCell(cells, p.column, "two hex digits for each byte, with leading zeros, such as 0x01ff")
		case len(digits) != 2*c.InputSize && c.names == nil && len(c.Passes) == 1:
			return c.badCell(cells, p.column, fmt.Sprintf("%d hex digits like the first input; if the column holds something else, add a header such as frame,p1,p2,checksum", 2*c.InputSize))
		case len(digits) != 2*c.InputSize:
			return c.badCell(cells, p.column, fmt.Sprintf("%d hex digits like the first input; keep leading zeros", 2*c.InputSize))
		}
		if _, err := hex.Decode(inputs[i*c.InputSize:], []byte(digits)); err != nil {
			return err
		}
	}
	return nil
}

func (c *csvReader) readChecksum(cells []string) error {
	cell := cellAt(cells, c.checksum)
	if cell == "" {
		return nil
	}
	sum, ok := parseChecksum(cell, c.checksumBase)
	if !ok {
		if _, isHex := parseChecksum(cell, 16); isHex {
			return errHexChecksums
		}
		return c.badCell(cells, c.checksum, "up to 64 bits in hex, such as 0x9f2c01ab")
	}
	if c.checksumWidth == 0 {
		c.checksumWidth = len(cell)
	} else if c.checksumWidth != len(cell) {
		c.checksumWidth = -1
	}
	c.last().Checksum, c.last().HasChecksum = sum, true
	return nil
}

func (c *csvReader) badCell(cells []string, column int, want string) error {
	cell := cellAt(cells, column)
	switch {
	case cell == "":
		return fmt.Errorf("%s is missing: want %s", c.name(column), want)
	case strings.Contains(cell, textfile.Undecoded):
		return textfile.ErrUndecoded
	}
	return fmt.Errorf("%s is %.40q: want %s", c.name(column), cell, want)
}
