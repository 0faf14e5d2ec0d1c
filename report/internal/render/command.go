package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rbbench/rbbench/result"
)

// pauseCommand is the command that loops a tick again, for a shell on goos.
func pauseCommand(goos, program, dir string, tick int) string {
	return commandLine(goos, named(program), pauseArguments(dir, tick))
}

// reproduceCommand is the command that finds d again, from the result in dir.
func reproduceCommand(goos, program, dir string, d *result.Desync) string {
	return commandLine(goos, named(program), reproduceArguments(dir, d))
}

func named(program string) []string { return []string{cmp.Or(program, "rbbench")} }

func pauseArguments(dir string, tick int) []string {
	if strings.HasPrefix(dir, "-") {
		dir = "./" + dir // or it would read as a flag
	}
	return []string{"pause", dir, "--tick", strconv.Itoa(tick)}
}

func reproduceArguments(dir string, d *result.Desync) []string {
	args := slices.Clone(d.Reproduce)
	if d.Recording != "" {
		args = append(args, "--inputs", filepath.Join(dir, d.Recording))
	}
	return append(args, "-o", filepath.Join(dir, "reproduced"))
}

// commandLine writes the words that start a program and its arguments for a
// shell on goos.
func commandLine(goos string, start, args []string) string {
	words := slices.Concat(start, args)
	for i, word := range words {
		words[i] = shellWord(goos, word)
	}
	return strings.Join(words, " ")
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
		return `"` + printable(s) + `"` // both cmd and PowerShell read this
	case goos == "windows":
		return "'" + strings.ReplaceAll(printable(s), "'", "''") + "'"
	case printable(s) == s:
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
