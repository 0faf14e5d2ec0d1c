package view

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rbbench/rbbench/report/internal/format"
	"github.com/rbbench/rbbench/result"
)

// Shell writes commands that run the user's program.
type Shell struct {
	OS    string   // the GOOS that the shell runs on
	Start []string // the words that start the program
}

// NewShell starts program, or rbbench if that is empty.
func NewShell(goos, program string) *Shell { return &Shell{goos, []string{cmp.Or(program, "rbbench")}} }

// Command runs the program with args.
func (s Shell) Command(args ...string) string {
	words := slices.Concat(s.Start, args)
	for i, word := range words {
		words[i] = shellWord(s.OS, word)
	}
	return strings.Join(words, " ")
}

// Pause loops a tick of the result in dir again.
func (s Shell) Pause(dir string, tick int) string {
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir // or it would read as a flag
	}
	return s.Command("pause", dir, "--tick", strconv.Itoa(tick))
}

// Reproduce finds d again, from the result in dir.
func (s Shell) Reproduce(dir string, d *result.Desync) string {
	return s.replay(d.Reproduce, dir, d.Recording, filepath.Join(dir, "reproduced"))
}

// replay runs stored arguments on a recording in dir, if there is one.
func (s Shell) replay(args []string, dir, recording, out string) string {
	args = slices.Clone(args)
	if recording != "" {
		args = append(args, "--inputs", filepath.Join(dir, recording))
	}
	return s.Command(append(args, "-o", out)...)
}

// shellWord quotes s as one argument, if it needs it.
func shellWord(goos, s string) string {
	plain := "_-./:+"
	if goos == "windows" {
		plain += `\`
	}
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(plain, r)
	}
	switch {
	case s != "" && !strings.ContainsFunc(s, special):
		return s
	case goos == "windows" && !strings.ContainsAny(s, "$`\""):
		return `"` + format.Printable(s) + `"` // both cmd and PowerShell read this
	case goos == "windows":
		return "'" + strings.ReplaceAll(format.Printable(s), "'", "''") + "'"
	case format.Printable(s) == s:
		return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
	}
	// Only $'…' can name a control character without holding it.
	var b strings.Builder
	for _, c := range []byte(s) {
		if c < ' ' || c > '~' || c == '\'' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return "$'" + b.String() + "'"
}
