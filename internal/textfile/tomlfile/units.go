package tomlfile

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// quantity is a number and a unit. The comma is matched so that it can be
// refused by name: "1,500ms" means different things in different countries.
var quantity = regexp.MustCompile(`^([+-]?)([0-9][0-9.,]*|\.[0-9]+)[\s\p{Zs}]*(\pL*)$`)

const maxQuantityLength = 64

// splitQuantity returns an empty number for text of another shape.
func splitQuantity(text string) (number, unit string, err error) {
	m := quantity.FindStringSubmatch(strings.TrimSpace(text))
	switch {
	case m == nil || len(text) > maxQuantityLength:
		return "", "", nil
	case m[1] == "-":
		return "", "", fmt.Errorf("%q is negative: want zero or more", text)
	case strings.Contains(m[2], ","):
		whole, fraction, _ := strings.Cut(m[2], ",")
		pointed, joined := whole+"."+fraction+m[3], strings.ReplaceAll(m[2], ",", "")+m[3]
		switch {
		case strings.ContainsAny(whole+fraction, ",."):
			return "", "", fmt.Errorf("%q has a comma: use a point for decimals, and nothing between thousands", text)
		case len(fraction) == 3:
			return "", "", fmt.Errorf("%q has a comma: write %q or %q", text, pointed, joined)
		}
		return "", "", fmt.Errorf("%q has a decimal comma: write %q", text, pointed)
	}
	return m[2], strings.ToLower(m[3]), nil
}

// ParseDuration reads a length of time such as "16.6ms", "20us", "20µs",
// "1.5 ms" or "1m30s". Only zero may go without a unit.
func ParseDuration(text string) (time.Duration, error) {
	number, unit, err := splitQuantity(text)
	if err != nil {
		return 0, err
	}
	plain := strings.TrimSpace(text)
	if number != "" {
		if unit == "" {
			if strings.Trim(number, "0.") == "" {
				return 0, nil
			}
			return 0, fmt.Errorf("%q has no unit: write %q or %q", text, number+"ms", number+"us")
		}
		switch unit {
		case "nsec", "usec", "µsec", "μsec", "msec", "sec":
			unit = strings.TrimSuffix(unit, "ec")
		case "min":
			unit = "m"
		}
		plain = number + unit
	}
	d, err := time.ParseDuration(plain)
	if err != nil || d < 0 {
		return 0, fmt.Errorf(`%.40q is not a duration: want a number and a unit (ns, us, ms, s, m, h), such as "16.6ms"`, text)
	}
	return d, nil
}

// ParsePercent reads "3%" as 3, within bounds. Only zero may go without the sign.
func ParsePercent(text string, least, most float64) (float64, error) {
	number, hasSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	switch {
	case strings.Contains(number, ","):
		return 0, errors.New(`it has a comma: write decimals with a point, as in "0.5%"`)
	case err != nil || math.IsNaN(percent) || percent < least || percent > most:
		return 0, fmt.Errorf(`want a percentage from %g%% to %g%%, such as "3%%"`, least, most)
	case !hasSign && percent != 0 && (percent*100 > most || percent*100 < least):
		return 0, fmt.Errorf(`write "%.6g%%", with its sign`, percent)
	case !hasSign && percent != 0:
		return 0, fmt.Errorf(`a bare number could be a percentage or a fraction: write "%.6g%%" or "%.6g%%", with its sign`, percent, percent*100)
	}
	return percent, nil
}

var sizeUnits = map[string]int64{
	"": 1, "b": 1, "byte": 1, "bytes": 1,
	"kb": 1e3, "mb": 1e6, "gb": 1e9, "tb": 1e12,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30, "tib": 1 << 40,
}

// ParseSize reads a number of bytes such as "4096", "1MiB", "64 KB" or
// "1.5mb". KB, MB, GB and TB are powers of 1000; KiB, MiB, GiB and TiB are
// powers of 1024. What is left of a byte is dropped.
func ParseSize(text string) (int64, error) {
	number, unit, err := splitQuantity(text)
	if err != nil {
		return 0, err
	}
	if _, ambiguous := sizeUnits[unit+"ib"]; ambiguous {
		prefix := number + strings.ToUpper(unit)
		return 0, fmt.Errorf("%q could count in 1024s or 1000s: write %q or %q", text, prefix+"iB", prefix+"B")
	}
	scale, known := sizeUnits[unit]
	value, ok := new(big.Rat).SetString(number)
	if !known || !ok {
		return 0, fmt.Errorf(`%.40q is not a size: want a number and a unit (B, KB, MB, GB, KiB, MiB, GiB), such as "1MiB"`, text)
	}
	if scale == 1 && strings.Contains(number, ".") {
		return 0, fmt.Errorf("%q is not a whole number of bytes: drop the point, or write %q", text, number+"MiB")
	}
	value.Mul(value, big.NewRat(scale, 1))
	n := new(big.Int).Quo(value.Num(), value.Denom())
	if !n.IsInt64() {
		return 0, fmt.Errorf("%q is too large: want at most %d bytes", text, int64(math.MaxInt64))
	}
	return n.Int64(), nil
}
