package replay

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
)

// This file reads or refuses CSV that has no header in rbbench's words.

// frame returns the number in the line's first cell, if it could be a row.
func (l textLine) frame(separator rune) (int64, bool) {
	cells := l.cells(separator)
	if l.isComment() || len(cells) < 2 {
		return 0, false
	}
	return parseFrame(cells[0])
}

// resembles reports whether the line has two of a good row's three marks: its
// width, a frame number, and an input like one of its own.
func (l textLine) resembles(row []string, separator rune) bool {
	cells := l.cells(separator)
	_, numbered := l.frame(separator)
	hasInput := false
	for column := 1; column < min(len(cells), len(row)); column++ {
		digits, prefixed := cutHexPrefix(cells[column])
		_, wantPrefix := cutHexPrefix(row[column])
		hasInput = hasInput || isHex(digits) && prefixed == wantPrefix && len(cells[column]) == len(row[column])
	}
	return len(cells) == len(row) && (numbered || hasInput) || numbered && hasInput
}

// startsRows reports whether the last of lines shows that the rows have begun.
// Inputs with 0x do. Without it, a title could read the same, so the row before
// must have this frame or the previous one.
func startsRows(lines []textLine, separator rune) bool {
	last := lines[len(lines)-1]
	frame, ok := last.frame(separator)
	if !ok {
		return false
	}
	inputs := last.cells(separator)[1:]
	bare := false
	for _, cell := range inputs {
		digits, prefixed := cutHexPrefix(cell)
		ok = ok && isHex(digits) && (prefixed || len(digits)%2 == 0 && len(cell) == len(inputs[0]))
		bare = bare || !prefixed
	}
	if bare && ok {
		if len(lines) == 1 {
			return false
		}
		above := lines[len(lines)-2]
		previous, isRow := above.frame(separator)
		ok = isRow && len(above.cells(separator)) == 1+len(inputs) && (frame == previous || frame == previous+1)
	}
	return ok && len(inputs) <= maxPlayers
}

// assumeHeader takes the columns for the frame and the players, in a file whose
// rows have begun by the last of lines.
func assumeHeader(path string, lines []textLine, separator rune) (*header, error) {
	row := lines[len(lines)-1].cells(separator)
	width := len(row)
	// A faulty row above the first good one is no title.
	first := slices.IndexFunc(lines, func(l textLine) bool { return l.resembles(row, separator) })
	h := newHeader(separator, lines[first].number, lines[first].offset)
	h.frame, h.width = 0, width
	for column := 1; column < width; column++ {
		h.players = append(h.players, playerColumn{port: column, column: column})
	}
	columns := fmt.Sprintf("the frame and the inputs of %s", wording.Count(len(h.players), "player"))
	if first == 0 || len(lines[first-1].cells(separator)) != width {
		h.notices = []string{fmt.Sprintf("the file has no header: taking its columns for %s; if one holds something else, add a header such as frame,p1,p2,checksum", columns)}
		return h, nil
	}
	above := lines[first-1]
	names := above.cells(separator)
	// Any title has as many words as some file has columns.
	if (separator != ' ' || roleOf(names[0]) == "frame") && !onlyFrameAndInputs(names) {
		return nil, fmt.Errorf("%s:%d: %w", path, above.number, renameColumns(names))
	}
	h.notices = []string{fmt.Sprintf("line %d, %.80q, is not a header that rbbench knows: taking the columns for %s; name them frame, p1, p2 and so on, confirmed and checksum",
		above.number, strings.Join(names, string(separator)), columns)}
	return h, nil
}

// onlyFrameAndInputs reports whether no name speaks against assuming them.
func onlyFrameAndInputs(names []string) bool {
	first := roleOf(names[0])
	return (first == "" || first == "frame") && !slices.ContainsFunc(names[1:], func(name string) bool { return roleOf(name) != "" })
}

// renameColumns is the error for a header in other words than rbbench's.
func renameColumns(names []string) error {
	if slices.ContainsFunc(names, func(name string) bool { return roleOf(name) == rolePlayer }) {
		return errors.New("the file seems to have a row for each player: " + rowAPass)
	}
	var renames []string
	lacksFrame, lacksPlayers := true, true
	for _, name := range names {
		switch role := roleOf(name); {
		case playerName.MatchString(columnName(name)):
			lacksPlayers = false
		case columnName(name) == "frame":
			lacksFrame = false
		case role != "" && role != roleOther && role != columnName(name) && len(renames) < listedColumns:
			renames = append(renames, fmt.Sprintf("%.40q to %s", name, role))
		}
	}
	problem := "no column holds inputs"
	if lacksFrame {
		problem = `no column is named "frame"`
	}
	if lacksPlayers {
		renames = append(renames, "each player's column to p1, p2 and so on")
	}
	if len(renames) == 0 {
		return fmt.Errorf("%s: want the number of the frame simulated, in a header such as frame,p1,p2", problem)
	}
	return fmt.Errorf("%s: rename %s, as in frame,p1,p2,checksum", problem, strings.Join(renames, "; "))
}

// explainNoHeader is the error for a file in which neither a header nor plain rows were found.
func explainNoHeader(path string, lines []textLine) error {
	for i, line := range lines {
		for _, separator := range separators {
			cells := line.cells(separator)
			_, numbered := line.frame(separator)
			hasHex := slices.ContainsFunc(cells, func(cell string) bool {
				digits, prefixed := cutHexPrefix(cell)
				return prefixed && isHex(digits)
			})
			if line.isComment() || len(cells) < 2 || !hasHex && (!numbered || separator == ' ') {
				continue
			}
			if i > 0 && len(lines[i-1].cells(separator)) == len(cells) {
				return fmt.Errorf("%s:%d: %w", path, lines[i-1].number, renameColumns(lines[i-1].cells(separator)))
			}
			return fmt.Errorf("%s:%d: the file has no header, and this row is not just a frame and each player's hex bytes: add a header such as frame,p1,p2, and keep all players of a pass in one row", path, line.number)
		}
	}
	return fmt.Errorf("%s: is not a recording: %s", path, wantRecording)
}
