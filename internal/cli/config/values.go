package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
	"github.com/rbbench/rbbench/result"
)

// Whole reads a whole number in a range.
func Whole(into *int, text string, least, most int) (err error) {
	if *into, err = strconv.Atoi(text); err != nil || *into < least || *into > most {
		return fmt.Errorf("want a whole number from %d to %d", least, most)
	}
	return nil
}

// Time reads a duration above zero.
func Time(into *time.Duration, text string) (err error) {
	if *into, err = tomlfile.ParseDuration(text); err == nil && *into == 0 {
		return errors.New("want a time above zero")
	}
	return err
}

func choice(into *string, text string, choices ...string) error {
	if *into = strings.ToLower(text); !slices.Contains(choices, *into) {
		return fmt.Errorf("want one of %s", strings.Join(choices, ", "))
	}
	return nil
}

// list splits text at commas, and drops empty items.
func list(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func boolean(into *bool, text string) (err error) {
	if *into, err = strconv.ParseBool(text); err != nil {
		return errors.New("want true or false")
	}
	return nil
}

func competitors(into *[]result.Competitor, text string) error {
	const most = 64
	*into = nil
	for item := range strings.SplitSeq(text, ",") {
		name, work, found := strings.Cut(item, "=")
		if name = strings.TrimSpace(name); !found || name == "" || len(*into) == most {
			return fmt.Errorf("want up to %d threads, each with its work in a period, such as render=6ms,audio=1ms", most)
		}
		var d time.Duration
		if err := Time(&d, strings.TrimSpace(work)); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		*into = append(*into, result.Competitor{Name: name, Work: int64(d)})
	}
	return nil
}

// percentage reads "3%" as 0.03. A bare number could be either of those.
func percentage(into *float64, text string) error {
	number, marked := strings.CutSuffix(text, "%")
	v, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	switch {
	case strings.Contains(number, ","):
		return errors.New(`it has a comma: write decimals with a point, as in "0.5%"`)
	case err != nil || !(v >= 0 && v <= 1000):
		return errors.New(`want a percentage from 0 to 1000, such as "3%"`)
	case !marked && v != 0:
		return fmt.Errorf(`a bare number could be a percentage or a fraction: write "%.6g%%" or "%.6g%%"`, v, v*100)
	}
	*into = v / 100
	return nil
}
