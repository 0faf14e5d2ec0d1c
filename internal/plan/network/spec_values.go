package network

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
)

// value reads and writes one key of a spec.
type value struct {
	set  func(text string) error
	text func() string
}

func word[T ~string](into *T, choices ...T) value {
	return value{func(text string) error {
		*into = T(text)
		if slices.Contains(choices, *into) {
			return nil
		}
		var names []string
		for _, c := range choices {
			names = append(names, string(c))
		}
		return errors.New("want one of " + strings.Join(names, ", "))
	}, func() string { return string(*into) }}
}

// either reads one of two words. Where they are off and on, false and true do too.
func either(into *bool, no, yes string) value {
	return value{func(text string) error {
		if b, err := strconv.ParseBool(text); err == nil && yes == "on" {
			*into = b
			return nil
		}
		if text != no && text != yes {
			return fmt.Errorf("want %s or %s", no, yes)
		}
		*into = text == yes
		return nil
	}, func() string {
		if *into {
			return yes
		}
		return no
	}}
}

func duration(into *time.Duration, least, most time.Duration) value {
	return value{func(text string) (err error) {
		*into, err = tomlfile.ParseDuration(text)
		if err == nil && (*into < least || *into > most) {
			return fmt.Errorf("want a time from %s to %s", least, most)
		}
		return err
	}, func() string { return strings.Replace(into.String(), "µ", "u", 1) }}
}

// whole reads a number or, if special is not empty, that word for -1.
func whole(into *int, least, most int, special string) value {
	return value{func(text string) (err error) {
		if special != "" && text == special {
			*into = -1
			return nil
		}
		*into, err = strconv.Atoi(text)
		if err != nil || *into < least || *into > most {
			return errors.New(strings.TrimSuffix(fmt.Sprintf("want a whole number from %d to %d, or %s", least, most, special), ", or "))
		}
		return nil
	}, func() string {
		if *into < 0 {
			return special
		}
		return strconv.Itoa(*into)
	}}
}

func number(into *float64, least, most float64) value {
	return value{func(text string) (err error) {
		*into, err = strconv.ParseFloat(text, 64)
		if err != nil || !(*into >= least && *into <= most) {
			return fmt.Errorf("want a number from %g to %g", least, most)
		}
		return nil
	}, func() string { return strconv.FormatFloat(*into, 'f', -1, 64) }}
}

// percentage reads "2%" as 0.02.
func percentage(into *float64, least, most float64) value {
	const grain = 1e6 // so that a spec's text reads back as the same spec
	return value{func(text string) error {
		percent, err := tomlfile.ParsePercent(text, least, most)
		*into = math.Round(percent*grain) / (100 * grain)
		return err
	}, func() string { return strconv.FormatFloat(math.Round(*into*100*grain)/grain, 'f', -1, 64) + "%" }}
}
