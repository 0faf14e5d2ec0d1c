package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	maxVariants  = 64
	defaultSweep = "0..12" // of rollback
)

// Sweep takes flags of which one may have several values.
type Sweep struct {
	Flags *Layer // receives those with one value
	axes  []axis
}

// axis is a setting with several values.
type axis struct {
	key    string
	values []string
	set    func(l *Layer, value string) error
}

// Set is like [Layer.Set], but text may hold several values.
func (s *Sweep) Set(key Key, text string) error {
	if key.Name == netKey {
		return s.setNet(key, text)
	}
	// A comma may be part of a single value.
	single := key.set(new(Draft), text) == nil
	if key.Kind == kindFile {
		_, err := os.Stat(text)
		single = err == nil
	}
	return s.add(key.Name, text, single, func(l *Layer, value string) error { return l.Set(key, value) })
}

// SetParameter is like [Layer.SetParameter], but text may hold several values.
func (s *Sweep) SetParameter(name, text string) error {
	return s.add(parameterKey(name), text, text == "", func(l *Layer, value string) error {
		l.SetParameter(name, value)
		return nil
	})
}

func (s *Sweep) add(key, text string, single bool, set func(*Layer, string) error) (err error) {
	s.axes = slices.DeleteFunc(s.axes, func(a axis) bool { return a.key == key }) // the last flag wins
	values := []string{text}
	if !single {
		if values, err = parseValues(text); err != nil {
			return err
		}
	}
	if len(values) == 1 {
		return set(s.Flags, values[0])
	}
	return s.addAxis(axis{key, values, set})
}

func (s *Sweep) addAxis(a axis) error {
	for _, value := range a.values {
		if err := a.set(new(Layer), value); err != nil {
			return fmt.Errorf("%.40s: %w", value, err)
		}
	}
	s.axes = append(s.axes, a)
	return nil
}

func severalAxes(a, b string) error {
	return fmt.Errorf("both %s and %s have several values, and a sweep varies one setting: give the other a single value", a, b)
}

// Variants returns the swept key, its values, and the flags for each value.
func (s *Sweep) Variants() (key string, values []string, flags []Layer, err error) {
	if len(s.axes) == 0 {
		if _, given := s.Flags.places["rollback"]; given {
			return "", nil, nil, errors.New("nothing to sweep: give one flag several values, as in --rollback 0..10 or --workers 1,2,4")
		}
		if err := s.Set(Keys[slices.IndexFunc(Keys, func(k Key) bool { return k.Name == "rollback" })], defaultSweep); err != nil {
			return "", nil, nil, err
		}
	}
	if len(s.axes) > 1 {
		return "", nil, nil, severalAxes(s.axes[0].key, s.axes[1].key)
	}
	a := s.axes[0]
	for _, value := range a.values {
		l := *s.Flags
		l.values, l.parameters, l.places = slices.Clone(l.values), slices.Clone(l.parameters), maps.Clone(l.places)
		if err := a.set(&l, value); err != nil {
			return "", nil, nil, err
		}
		flags = append(flags, l)
	}
	return a.key, a.values, flags, nil
}

var (
	wholeRange = regexp.MustCompile(`^(-?\d{1,15}) *\.\. *(-?\d{1,15})(?: *: *(\d{1,15}))?$`)
	likeARange = regexp.MustCompile(`^-?\.?\d[^/\\]*\.\.|^\.\.\d`)
)

// parseValues expands a list of values and ranges, without repeats.
func parseValues(text string) ([]string, error) { return expand(strings.Split(text, ","), parseRange) }

func expand(items []string, parseRange func(string) ([]string, error)) ([]string, error) {
	var values []string
	for _, item := range items {
		item = strings.TrimSpace(item)
		more := []string{item}
		if item == "" {
			return nil, errors.New("a value is empty: want a list such as 1,2,4 or a range such as 0..10")
		} else if likeARange.MatchString(item) {
			var err error
			if more, err = parseRange(item); err != nil {
				return nil, err
			}
		}
		for _, value := range more {
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		if len(values) > maxVariants {
			return nil, fmt.Errorf("a sweep takes at most %d values: list fewer, or give a larger step, as in 100..500:100", maxVariants)
		}
	}
	return values, nil
}

// parseRange stops one value beyond the limit.
func parseRange(text string) (values []string, err error) {
	m := wholeRange.FindStringSubmatch(text)
	if m == nil {
		return nil, fmt.Errorf("%.40q is not a range: want whole numbers, as in 0..10 or 100..500:100", text)
	}
	number := func(digits string) int64 {
		n, _ := strconv.ParseInt(digits, 10, 64) // the pattern has checked them
		return n
	}
	from, to, step := number(m[1]), number(m[2]), number(m[3])
	switch {
	case from > to:
		return nil, fmt.Errorf("%s runs backwards: write %d..%d", text, to, from)
	case m[3] == "":
		step = defaultStep(to - from)
	case step == 0:
		return nil, fmt.Errorf("%s has a step of 0: want 1 or more", text)
	}
	for _, n := range steps(from, to, step, m[3] == "") {
		values = append(values, strconv.FormatInt(n, 10))
	}
	return values, nil
}

// steps counts from one bound to the other. closed adds the last where the
// steps would miss it.
func steps(from, to, step int64, closed bool) (values []int64) {
	for n := from; n <= to && len(values) <= maxVariants; n += step {
		values = append(values, n)
	}
	if closed && (to-from)%step != 0 {
		values = append(values, to)
	}
	return values
}

// defaultStep is 1 if the limit allows, or else a round step.
func defaultStep(span int64) int64 {
	if span < maxVariants {
		return 1
	}
	return roundStep(span)
}

// roundStep cuts the span into at most ten.
func roundStep(span int64) int64 {
	for power := int64(1); ; power *= 10 {
		for _, k := range []int64{1, 2, 5} {
			if span <= 10*k*power {
				return k * power
			}
		}
	}
}
