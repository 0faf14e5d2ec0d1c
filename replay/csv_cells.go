package replay

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	zeroFraction = regexp.MustCompile(`^([+-]?[0-9]+)[.,]0{1,2}$`)
	grouped      = regexp.MustCompile(`^-?[1-9][0-9]{0,2}(?:[.,'’\p{Zs}][0-9]{3})+$`)
	groupMark    = regexp.MustCompile(`[^0-9-]`)

	// sheetError matches a row that starts with #N/A, #REF! or the like, and so
	// would pass for a comment. In other languages its letters may not have decoded.
	sheetError = regexp.MustCompile(`^(#N/[A-Z]|#NV|#[\p{Lu}/0\x{fffd}]+[!?]|#{3,}) *[,;\t|]`)
)

// parseFrame also reads the "12.0" and "1,200" that spreadsheets make of whole
// numbers. Were "1.000" meant as 1, the check for gaps would refuse the file.
// Exponents are refused: rounded to 1.23E+03, frames would look like rollbacks.
func parseFrame(cell string) (int64, bool) {
	n, err := strconv.ParseInt(cell, 10, 64)
	if err == nil {
		return n, true
	}
	cell = strings.Replace(cell, "−", "-", 1)
	if m := zeroFraction.FindStringSubmatch(cell); m != nil {
		cell = m[1]
	}
	if grouped.MatchString(cell) {
		cell = groupMark.ReplaceAllString(cell, "")
	}
	n, err = strconv.ParseInt(cell, 10, 64)
	return n, err == nil
}

func cutHexPrefix(cell string) (digits string, prefixed bool) {
	if len(cell) >= 2 && cell[0] == '0' && (cell[1] == 'x' || cell[1] == 'X') {
		return cell[2:], true
	}
	return cell, false
}

func isHex(digits string) bool {
	for i := range len(digits) {
		if c := digits[i]; (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'f') {
			return false
		}
	}
	return digits != ""
}

// parseChecksum reads hex after 0x, and other numbers in the given base. A
// negative number is a signed hash, and keeps its bits.
func parseChecksum(cell string, base int) (uint64, bool) {
	digits, prefixed := cutHexPrefix(cell)
	if prefixed {
		base = 16
	} else if strings.HasPrefix(cell, "-") {
		n, err := strconv.ParseInt(cell, base, 64)
		return uint64(n), err == nil
	}
	n, err := strconv.ParseUint(digits, base, 64)
	return n, err == nil
}
