package command

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// quote writes s as one word for the shells of a GOOS.
func quote(goos, s string) string {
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
	case goos != "windows":
		return quoteUnix(s)
	case needsPowerShell(s):
		return quotePowerShell(s)
	}
	return `"` + s + `"` // both cmd and PowerShell read this
}

// unprintable reports whether a terminal might obey r, or a reader miss it.
func unprintable(r rune) bool { return r == utf8.RuneError || !unicode.IsGraphic(r) }

func quoteUnix(s string) string {
	if !strings.ContainsFunc(s, unprintable) {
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

// needsPowerShell reports whether double quotes would not keep s whole in both
// of Windows's shells. PowerShell takes curly quotes for straight ones, and
// under cmd a final backslash would escape the closing quote.
func needsPowerShell(s string) bool {
	return strings.ContainsAny(s, "$`\"“”„") || strings.ContainsFunc(s, unprintable) || strings.HasSuffix(s, `\`)
}

func quotePowerShell(s string) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case unprintable(r):
			fmt.Fprintf(&b, "'+[char]::ConvertFromUtf32(%d)+'", r)
		case strings.ContainsRune("'‘’‚‛", r):
			b.WriteString(string(r) + string(r))
		default:
			b.WriteRune(r)
		}
	}
	if strings.ContainsFunc(s, unprintable) {
		return "('" + b.String() + "')"
	}
	return "'" + b.String() + "'"
}
