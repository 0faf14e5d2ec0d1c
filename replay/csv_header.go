package replay

import (
	"bytes"
	"encoding/csv"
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
	listedColumns = 8 // in messages
	noColumn      = -1
)

var (
	separators = []rune{',', ';', '\t', '|', ' '}
	playerName = regexp.MustCompile(`^(?:p|player)([0-9]{1,4})$`)
)

// The roles of columns that a recording has no place for.
const (
	rolePlayer = "player" // whose row this is
	roleOther  = "other"
)

// roles lists what engines call their columns. It shapes messages, and stops a
// column from being assumed to hold inputs. No column is read by these names.
var roles = []struct {
	role  string
	names *regexp.Regexp
}{
	{"confirmed", regexp.MustCompile(`confirm|^(last)?ack(ed)?(frame|tick)?$`)},
	{"checksum", regexp.MustCompile(`crc|hash|che?c?k|csum|digest|fletcher|adler|fnv|xxh|md5|^sum$|^sha[0-9]*$`)},
	{roleOther, regexp.MustCompile(`time|clock|elapsed|^date$|seconds|millis|micros|nanos|seed|^(ms|us|ns|ts|dt|rng|ping|rtt)$`)},
	{"frame", regexp.MustCompile(`^(sim|game|current)?(frame|tick|step|turn)s?(id|index|idx|no|nr|num|number|count)?$|^f$`)},
	{rolePlayer, regexp.MustCompile(`^(player|port|slot|seat|side|peer|client|handle|pid|who)(id|index|idx|no|nr|num|number|handle)?$`)},
}

// roleOf returns what a column's name suggests that it holds, or "".
func roleOf(cell string) string {
	name := columnName(cell)
	for _, r := range roles {
		if r.names.MatchString(name) {
			return r.role
		}
	}
	return ""
}

// columnWithRole returns the first column whose name suggests role, or noColumn.
func columnWithRole(names []string, role string) int {
	return slices.IndexFunc(names, func(name string) bool { return roleOf(name) == role })
}

// header says where a CSV's rows start, and what their cells mean.
type header struct {
	separator rune
	line      int      // from 1
	offset    int      // of that line
	names     []string // nil in a file that has no header

	width                      int
	frame, confirmed, checksum int
	whose                      int            // the column that may say whose row this is
	players                    []playerColumn // by port
	notices                    []string
}

type playerColumn struct{ port, column int }

func newHeader(separator rune, line, offset int) *header {
	return &header{separator: separator, line: line, offset: offset, frame: noColumn, confirmed: noColumn, checksum: noColumn, whose: noColumn}
}

func newRowReader(text []byte, separator rune) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.Comment = separator, '#'
	r.FieldsPerRecord, r.ReuseRecord = -1, true
	// With a tab this would swallow empty cells.
	r.TrimLeadingSpace = separator != '\t'
	return r
}

// textLine is one of the lines at the top of a file.
type textLine struct {
	number, offset int
	text           []byte
}

func (l textLine) isComment() bool { return l.text[0] == '#' }

// split returns the line's cells, or none if its quotes are wrong. A header that
// is commented out, as numpy writes it, still counts.
func (l textLine) split(separator rune) []string {
	cells, err := newRowReader(bytes.TrimLeft(l.text, "# "), separator).Read()
	if err != nil {
		return nil
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}

func (l textLine) cells(separator rune) []string { return withoutEmptyEnd(l.split(separator)) }

// findHeader passes over title lines, up to the header or the first row.
func findHeader(path string, text []byte) (*header, error) {
	var nearMiss error
	var lines []textLine
	var bare *firstRows // without 0x, so titles if a header or surer rows follow soon
	number, offset := 0, 0
	for raw := range bytes.Lines(text) {
		number++
		line := textLine{number, offset, raw}
		offset += len(raw)
		if len(bytes.TrimSpace(raw)) == 0 {
			continue
		}
		if len(lines) == maxTitleLines || len(raw) > maxLineLength || bare != nil && len(lines) == len(bare.lines)+patternFrames {
			break
		}
		lines = append(lines, line)
		for _, separator := range separators {
			switch rows := (firstRows{lines, separator, nearMiss}); {
			case !startsRows(lines, separator):
			case !slices.ContainsFunc(line.cells(separator)[1:], lacksHexPrefix):
				return rows.header(path, text)
			case bare == nil:
				bare = &rows
			}
			h, cells := newHeader(separator, number+1, offset), line.split(separator)
			_, numbered := line.frame(separator)
			switch err := h.nameColumns(cells); {
			case err == nil:
				if bare != nil && bare.separator == separator {
					h.notices = append(h.notices, fmt.Sprintf("the lines above the header in line %d are skipped as titles: if they are rows, move the header above them", number))
				}
				return h, nil
			case numbered: // a row, perhaps with a cell such as P1
			case len(h.players) > 0 || h.frame != noColumn && separator != ' ' && (len(cells) > 1 || nearMiss == nil):
				nearMiss = fmt.Errorf("%s:%d: %w", path, number, err)
			}
		}
	}
	if bare != nil {
		return bare.header(path, text)
	}
	if nearMiss != nil {
		return nil, nearMiss
	}
	return nil, explainNoHeader(path, lines)
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1]) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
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
		if near, ok := wording.Closest("frame", unknown); ok && roleOf(near) == "" {
			return fmt.Errorf(`no column is named "frame": rename %.40q`, near)
		}
	}
	if h.frame == noColumn || len(h.players) == 0 {
		return renameColumns(cells)
	}
	if len(h.players) == 1 {
		h.whose = columnWithRole(cells, rolePlayer)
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
	for _, name := range names[:min(len(names), listedColumns)] {
		hint := "the known ones are frame, p1, p2 and so on, confirmed and checksum"
		if near, ok := wording.Closest(name, []string{"confirmed", "checksum"}); ok {
			hint = fmt.Sprintf("did you mean %q?", near)
		} else if role := roleOf(name); role == "confirmed" || role == "checksum" {
			hint = fmt.Sprintf("did you mean %q?", role)
		}
		h.notices = append(h.notices, fmt.Sprintf("column %.40q is ignored: %s", name, hint))
	}
	if len(names) > listedColumns {
		h.notices = append(h.notices, fmt.Sprintf("%d more columns are ignored", len(names)-listedColumns))
	}
}

// name is what an error calls a column.
func (h *header) name(column int) string {
	switch {
	case h.names != nil:
		return fmt.Sprintf("%.40s", h.names[column])
	case column == h.whose:
		return fmt.Sprintf("column %d", column+1)
	case column == h.frame:
		return "frame"
	}
	return "p" + strconv.Itoa(column)
}
