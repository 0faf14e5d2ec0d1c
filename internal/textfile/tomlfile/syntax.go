package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

var (
	commaNumber = regexp.MustCompile(`^[^=]+=\s*[0-9]+,[0-9]+\s*(#.*)?$`)
	bareText    = regexp.MustCompile(`^([\w.-]+)\s*=\s*([\pL\pN./][^"'#=\[\]{}\\]{0,60}?)\s*(#.*)?$`)
	colonPair   = regexp.MustCompile(`^[\w.-]+\s*:`)
)

// syntaxError adds a cure to the parser's complaint, from the look of the line.
func (f *File) syntaxError(err error) error {
	var parseErr *unstable.ParserError
	if !errors.As(err, &parseErr) {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	// The highlight is a slice of the text, so the capacities give its offset.
	offset := min(max(cap(f.text)-cap(parseErr.Highlight), 0), len(f.text))
	start := bytes.LastIndexByte(f.text[:offset], '\n') + 1
	rest, _, _ := bytes.Cut(f.text[start:], []byte("\n"))
	line := strings.TrimSpace(string(rest))

	switch bare := bareText.FindStringSubmatch(line); {
	case strings.Contains(parseErr.Message, "nested more than"):
		return f.tooDeep(offset)
	case strings.ContainsAny(line, "“”‘’„"):
		return f.errorAt(offset, `curly quotes are not TOML: use straight ones (")`)
	case strings.ContainsAny(line, "\u00a0\u202f\u200b\ufeff"):
		return f.errorAt(offset, "the line holds a no-break or invisible space: retype it with plain spaces")
	case commaNumber.MatchString(line):
		return f.errorAt(offset, "the number has a comma: use a point for decimals, and nothing between thousands")
	case bare != nil && (strings.EqualFold(bare[2], "true") || strings.EqualFold(bare[2], "false")):
		return f.errorAt(offset, "%s is not TOML: write %s = %s", bare[2], bare[1], strings.ToLower(bare[2]))
	case bare != nil && strings.Trim(bare[2], "0123456789._ ") != "":
		return f.errorAt(offset, "text needs quotes: write %s = %q", bare[1], bare[2])
	case colonPair.MatchString(line):
		return f.errorAt(offset, "a colon is not TOML: write key = value")
	case strings.Contains(parseErr.Message, "escape"):
		return f.errorAt(offset, `%s: put text that holds backslashes in single quotes, as in 'C:\games'`, parseErr.Message)
	}
	return f.errorAt(offset, `%s: want TOML such as key = "value", [table] or # comment, with quotes and brackets closed`, parseErr.Message)
}

func (f *File) tooDeep(offset int) error {
	return f.errorAt(offset, "keys and lists nest more than %d deep: flatten them", maxNesting)
}
