package tomlfile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rbbench/rbbench/internal/textfile"
)

var (
	commaNumber = regexp.MustCompile(`^[^=]+=\s*[0-9]+,[0-9]+\s*(#.*)?$`)
	bareText    = regexp.MustCompile(`^([\w.-]+)\s*=\s*([\pL\pN./][^"'#=\[\]{}\\]{0,60}?)\s*(#.*)?$`)
	colonPair   = regexp.MustCompile(`^[\w.-]+\s*:`)
)

// syntaxError gives the decoder's complaint a place and a cure.
func syntaxError(path string, text []byte, err error) error {
	placed, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return fmt.Errorf("%s: %w", path, err)
	}
	number, _ := placed.Position()
	line := strings.TrimSpace(strings.Split(string(text), "\n")[number-1])
	return fmt.Errorf("%s:%d: %w", path, number, explain(strings.TrimPrefix(err.Error(), "toml: "), line))
}

// explain finds the cure for a complaint, from the look of the line.
func explain(complaint, line string) error {
	beforeComment, _, _ := strings.Cut(line, "#")
	bare := bareText.FindStringSubmatch(line)
	switch {
	case strings.Contains(complaint, "already"), strings.Contains(complaint, "should be a table"):
		return fmt.Errorf("%s: give it only once", complaint)
	case strings.Contains(complaint, "nested more than"):
		return errTooDeep
	case strings.Contains(beforeComment, textfile.Undecoded):
		return textfile.ErrUndecoded
	case strings.ContainsAny(line, "“”‘’„"):
		return errors.New(`curly quotes are not TOML: use straight ones (")`)
	case strings.ContainsAny(line, "\u00a0\u202f\u200b\ufeff"):
		return errors.New("the line holds a no-break or invisible space: retype it with plain spaces")
	case commaNumber.MatchString(line):
		return errors.New("the number has a comma: use a point for decimals, and nothing between thousands")
	case bare != nil && (strings.EqualFold(bare[2], "true") || strings.EqualFold(bare[2], "false")):
		return fmt.Errorf("%s is not TOML: write %s = %s", bare[2], bare[1], strings.ToLower(bare[2]))
	case bare != nil && strings.Trim(bare[2], "0123456789._ ") != "":
		return fmt.Errorf("text needs quotes: write %s = %q", bare[1], bare[2])
	case colonPair.MatchString(line):
		return errors.New("a colon is not TOML: write key = value")
	case strings.Contains(complaint, "escape"):
		return fmt.Errorf(`%s: put text that holds backslashes in single quotes, as in 'C:\games'`, complaint)
	}
	return fmt.Errorf(`%s: want TOML such as key = "value", [table] or # comment, with quotes and brackets closed`, complaint)
}
