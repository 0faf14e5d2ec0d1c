package replay

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
)

// This file reads or refuses CSV that has no header in rbbench's words.

var (
	// label matches the word that opens a title such as seed,0x1234.
	label = regexp.MustCompile(`^\pL[\pL _:]{2,}$`)
	// noNumber matches the words that programs print for a number that they lack.
	noNumber = regexp.MustCompile(`(?i)^(nan|inf|infinity|null|nil|none|undefined)$`)
)

func lacksHexPrefix(cell string) bool {
	_, prefixed := cutHexPrefix(cell)
	return !prefixed
}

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
	if len(cells) > 0 && label.MatchString(cells[0]) && !noNumber.MatchString(cells[0]) {
		return false
	}
	frame, numbered := l.frame(separator)
	rowFrame, _ := parseFrame(row[0])
	leadsUp := numbered && frame <= rowFrame && frame >= rowFrame-maxTitleLines // as a year does not
	hasInput := false
	for column := 1; column < min(len(cells), len(row)); column++ {
		digits, prefixed := cutHexPrefix(cells[column])
		_, wantPrefix := cutHexPrefix(row[column])
		hasInput = hasInput || isHex(digits) && prefixed == wantPrefix && len(cells[column]) == len(row[column])
	}
	return len(cells) == len(row) && (leadsUp || hasInput) || numbered && hasInput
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

// firstRows is the top of a file, down to a line that shows that rows have begun.
type firstRows struct {
	lines     []textLine
	separator rune
	nearMiss  error // for a line above that was almost a header
}

// header takes the columns for the frame and the players.
func (f firstRows) header(path string, text []byte) (*header, error) {
	if f.nearMiss != nil {
		return nil, f.nearMiss
	}
	lines, separator := f.lines, f.separator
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
	if first == 0 || !couldNameColumns(lines[first-1].cells(separator), width) {
		h.notices = []string{fmt.Sprintf("the file has no header: taking its columns for %s; if one holds something else, add a header such as frame,p1,p2,checksum", columns)}
		return h, nil
	}
	above := lines[first-1]
	names := above.cells(separator)
	// Any title has as many words as some file has columns.
	if (separator != ' ' || roleOf(names[0]) == "frame") && !onlyFrameAndInputs(names, countsUp(text[h.offset:], separator)) {
		return nil, fmt.Errorf("%s:%d: %w", path, above.number, renameColumns(names))
	}
	h.whose = columnWithRole(names, rolePlayer)
	h.notices = []string{fmt.Sprintf("line %d, %.80q, is not a header that rbbench knows: taking the columns for %s; name them frame, p1, p2 and so on, confirmed and checksum",
		above.number, strings.Join(names, string(separator)), columns)}
	return h, nil
}

// couldNameColumns tells a header from a title, which has values among its words.
func couldNameColumns(cells []string, width int) bool {
	isValue := func(cell string) bool { return cell != "" && '0' <= cell[0] && cell[0] <= '9' }
	return len(cells) == width && (roleOf(cells[0]) == "frame" || !slices.ContainsFunc(cells, isValue))
}

// countsUp reports whether the first cell goes up by one, the first time that it changes.
func countsUp(rows []byte, separator rune) bool {
	var numbers []int64
	for raw := range bytes.Lines(rows) {
		if number, ok := (textLine{text: raw}).frame(separator); ok {
			numbers = append(numbers, number)
		}
		if len(numbers) == patternFrames {
			break
		}
	}
	numbers = slices.Compact(numbers)
	return len(numbers) > 1 && numbers[1] == numbers[0]+1
}

// onlyFrameAndInputs reports whether no name speaks against assuming them. A
// first column that counts up is the frame, whatever it is called. A name such
// as "client" suits inputs too, so that is left to the rows.
func onlyFrameAndInputs(names []string, countsUp bool) bool {
	first := roleOf(names[0])
	return (first == "" || first == "frame" || first == roleOther && countsUp) && !slices.ContainsFunc(names[1:], func(name string) bool {
		role := roleOf(name)
		return role != "" && role != rolePlayer && (role != roleOther || first == "frame")
	})
}

// renameColumns is the error for a header in other words than rbbench's.
func renameColumns(names []string) error {
	var renames []string
	lacksFrame, lacksPlayers := true, true
	for _, name := range names {
		switch role := roleOf(name); {
		case playerName.MatchString(columnName(name)):
			lacksPlayers = false
		case columnName(name) == "frame":
			lacksFrame = false
		case role != "" && role != roleOther && role != rolePlayer && role != columnName(name) && len(renames) < listedColumns:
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
	cure := fmt.Sprintf("rename %s, as in frame,p1,p2,checksum", strings.Join(renames, "; "))
	if columnWithRole(names, rolePlayer) != noColumn {
		cure += "; if the file has a row for each player, " + rowAPass
	}
	return fmt.Errorf("%s: %s", problem, cure)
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
