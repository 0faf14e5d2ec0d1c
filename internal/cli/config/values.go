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
func Whole(into *int, text string, least, most int) error {
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return fmt.Errorf("want a whole number from %d to %d", least, most)
	}
	*into = n
	return nil
}

// Time reads a duration above zero.
func Time(into *time.Duration, text string) (err error) {
	*into, err = tomlfile.ParseDuration(text)
	if err == nil && *into == 0 {
		return errors.New("want a time above zero")
	}
	return err
}

func choice(into *string, text string, choices ...string) error {
	*into = strings.ToLower(text)
	if !slices.Contains(choices, *into) {
		return fmt.Errorf("want one of %s", strings.Join(choices, ", "))
	}
	return nil
}

// list splits text at commas, and drops empty items.
func list(text string) (items []string) {
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item != "" {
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
		name = strings.TrimSpace(name)
		if !found || name == "" || len(*into) == most {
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

// percentage reads "3%" as 0.03.
func percentage(into *float64, text string) error {
	percent, err := tomlfile.ParsePercent(text, 0, 1000)
	*into = percent / 100
	return err
}
