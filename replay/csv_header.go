package replay

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rbbench/rbbench/internal/textfile"
	"github.com/rbbench/rbbench/internal/wording"
)

const (
	maxTitleLines = 100
	maxLineLength = 256 << 10
	noColumn      = -1
)

var (
	separators = []rune{',', ';', '\t', '|', ' '}
	playerName = regexp.MustCompile(`^(?:p|player)([0-9]{1,4})$`)
)

// header says where a CSV's rows start, and what their cells mean.
type header struct {
	separator rune
	line      int      // from 1
	offset    int      // of that line
	names     []string // nil in a file that has no header

	width                      int
	frame, confirmed, checksum int
	players                    []playerColumn // by port
	notices                    []string
}

type playerColumn struct{ port, column int }

func newRowReader(text []byte, separator rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.Comment = separator, '#'
	r.FieldsPerRecord, r.ReuseRecord = -1, true
	// With a tab this would swallow empty cells.
	r.TrimLeadingSpace = separator != '\t'
	return r
}

// findHeader passes over title lines, up to the header or the first row.
func findHeader(path string, text []byte) (*header, error) {
	var nearMiss error
	line, offset, titles := 0, 0, 0
	for raw := range bytes.Lines(text) {
		line++
		start := offset
		offset += len(raw)
		if len(bytes.TrimSpace(raw)) == 0 {
			continue
		}
		titles++
		if titles > maxTitleLines || len(raw) > maxLineLength {
			break
		}
		for _, separator := range separators {
			// A header that is commented out, as numpy writes it, still counts.
			cells, err := newRowReader(bytes.TrimLeft(raw, "# "), separator).Read()
			if err != nil {
				continue
			}
			h := &header{separator: separator, line: line, offset: start, frame: noColumn, confirmed: noColumn, checksum: noColumn}
			if raw[0] != '#' && isRow(cells) {
				if nearMiss != nil {
					return nil, nearMiss
				}
				h.assumeColumns(cells)
				return h, nil
			}
			h.line, h.offset = line+1, offset
			switch err := h.nameColumns(cells); {
			case err == nil:
				return h, nil
			case len(h.players) > 0 || h.frame != noColumn && separator != ' ' && (len(cells) > 1 || nearMiss == nil):
				nearMiss = fmt.Errorf("%s:%d: %w", path, line, err)
			}
		}
	}
	if nearMiss != nil {
		return nil, nearMiss
	}
	return nil, fmt.Errorf("%s: is not a recording: %s", path, wantRecording)
}

// isRow reports whether cells can only be a frame and its inputs.
func isRow(cells []string) bool {
	cells = withoutEmptyEnd(cells)
	if len(cells) < 2 || len(cells) > 1+maxPlayers {
		return false
	}
	_, ok := parseFrame(strings.TrimSpace(cells[0]))
	for _, cell := range cells[1:] {
		digits, prefixed := cutHexPrefix(strings.TrimSpace(cell))
		ok = ok && prefixed && isHex(digits)
	}
	return ok
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func (h *header) assumeColumns(row []string) {
	h.frame, h.width = 0, len(withoutEmptyEnd(row))
	for column := 1; column < h.width; column++ {
		h.players = append(h.players, playerColumn{port: column, column: column})
	}
	h.notices = append(h.notices, fmt.Sprintf("the file has no header: taking its columns for the frame and the inputs of %d players", len(h.players)))
}

// columnName drops letter case and punctuation, so that "Player 1" is "player1".
func columnName(cell string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, cell)
}

func (h *header) nameColumns(cells []string) error {
	h.names, h.width = cells, len(cells)
	named := map[string]*int{"frame": &h.frame, "confirmed": &h.confirmed, "checksum": &h.checksum}
	var unknown []string
	for column, cell := range cells {
		name, twice := columnName(cell), false
		undecoded := strings.Contains(cell, textfile.Undecoded)
		h.names[column] = strings.TrimSpace(cell)
		switch player := playerName.FindStringSubmatch(name); {
		case player != nil:
			port, _ := strconv.Atoi(player[1]) // at most four digits
			twice = slices.ContainsFunc(h.players, func(p playerColumn) bool { return p.port == port })
			h.players = append(h.players, playerColumn{port, column})
		case named[name] != nil:
			twice = *named[name] != noColumn
			*named[name] = column
		case name != "" || undecoded:
			unknown = append(unknown, h.names[column])
			continue
		}
		switch {
		case undecoded: // it could be a space, or letters that make this another name
			return textfile.ErrUndecoded
		case len(h.players) > maxPlayers:
			return fmt.Errorf("more than %d players: drop some columns", maxPlayers)
		case twice:
			return fmt.Errorf("two columns are named %.40q: rename or drop one", h.names[column])
		}
	}
	if h.frame == noColumn {
		if near, ok := wording.Closest("frame", unknown); ok {
			return fmt.Errorf(`no column is named "frame": rename %.40q`, near)
		}
		return errors.New(`no column is named "frame": want a header such as frame,p1,p2`)
	}
	if len(h.players) == 0 {
		return errors.New("no column holds inputs: name one for each player, as in frame,p1,p2")
	}
	slices.SortFunc(h.players, func(a, b playerColumn) int { return a.port - b.port })
	if h.players[0].port == 0 {
		for i := range h.players {
			h.players[i].port++
		}
	}
	h.noteIgnored(unknown)
	return nil
}

func (h *header) noteIgnored(names []string) {
	const listed = 8
	for _, name := range names[:min(len(names), listed)] {
		hint := "the known ones are frame, p1, p2 and so on, confirmed and checksum"
		if near, ok := wording.Closest(name, []string{"confirmed", "checksum"}); ok {
			hint = fmt.Sprintf("did you mean %q?", near)
		}
		h.notices = append(h.notices, fmt.Sprintf("column %.40q is ignored: %s", name, hint))
	}
	if len(names) > listed {
		h.notices = append(h.notices, fmt.Sprintf("%d more columns are ignored", len(names)-listed))
	}
}

// name is what an error calls a column.
func (h *header) name(column int) string {
	switch {
	case h.names != nil:
		return fmt.Sprintf("%.40s", h.names[column])
	case column == h.frame:
		return "frame"
	}
	return "p" + strconv.Itoa(column)
}
