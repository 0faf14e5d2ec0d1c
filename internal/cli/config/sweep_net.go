package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
	"github.com/rbbench/rbbench/result"
)

const netKey = "net"

// netItem is a key of a spec with its values or, with no key, its presets or a mode.
type netItem struct {
	key    string
	values []string
}

func (it netItem) with(value string) string {
	if it.key == "" {
		return value
	}
	return it.key + "=" + value
}

// setNet takes a spec that may name several presets, or give one key several
// values: "lan,wifi" or "wifi,rtt=50ms..300ms".
func (s *Sweep) setNet(key Key, text string) error {
	s.axes = slices.DeleteFunc(s.axes, func(a axis) bool { return a.key == netKey || strings.HasPrefix(a.key, netKey+".") })
	items, swept := netItems(text), -1
	for i := range items {
		it := &items[i]
		values, err := expand(it.values, parseMeasuredRange)
		if err != nil {
			return fmt.Errorf("%s: %w", it.name(), err)
		}
		it.values = values
		if len(values) > 1 && swept >= 0 {
			return severalAxes(items[swept].name(), it.name())
		} else if len(values) > 1 {
			swept = i
		}
	}
	set := func(l *Layer, value string) error {
		var spec []string
		for i, it := range items {
			switch {
			case i != swept:
				spec = append(spec, it.with(it.values[0]))
			case it.key == "" && value == off:
				return l.Set(key, off) // the other keys are for the presets beside it
			default:
				spec = append(spec, it.with(value))
			}
		}
		return l.Set(key, strings.Join(spec, ","))
	}
	if swept < 0 {
		return set(s.Flags, "")
	}
	it := items[swept]
	if slices.ContainsFunc(items[swept+1:], func(later netItem) bool { return it.key != "" && later.key == it.key }) {
		return fmt.Errorf("%s is given again after its values, which would undo them: leave the second out", it.key)
	}
	return s.addAxis(axis{it.name(), it.values, set})
}

// name is what a sweep over the item is called.
func (it netItem) name() string { return strings.TrimSuffix(netKey+"."+it.key, ".") }

// netItems splits a spec. A bare word is a preset, a mode, or a further value of
// the key before it.
func netItems(text string) (items []netItem) {
	for _, word := range list(strings.ReplaceAll(text, ";", ",")) {
		key, value, isKey := strings.Cut(word, "=")
		if isKey {
			items = append(items, netItem{strings.ToLower(strings.TrimSpace(key)), []string{strings.TrimSpace(value)}})
			continue
		}
		last := len(items) - 1
		spec, err := network.Parse(word)
		joins := -1
		switch afterKey := last >= 0 && items[last].key != ""; {
		case afterKey && (err != nil || items[last].key == "mode" && spec.Mode != result.NetRollback):
			joins = last
		case !isMode(word):
			joins = slices.IndexFunc(items, func(it netItem) bool { return it.key == "" && !isMode(it.values[0]) })
		}
		if joins < 0 || items[joins].key == "" {
			word = strings.ToLower(word) // a key's value may be a name that keeps its case
		}
		if joins < 0 {
			items = append(items, netItem{"", []string{word}})
		} else {
			items[joins].values = append(items[joins].values, word)
		}
	}
	return items
}

func isMode(word string) bool {
	return strings.EqualFold(word, string(result.NetLockstep)) || strings.EqualFold(word, string(result.NetClient))
}

const measurePattern = ` *(-?(?:\d{1,9}(?:\.\d{1,9})?|\.\d{1,9})) *([a-zµμ%]*) *`

var measuredRange = regexp.MustCompile(`^` + measurePattern + `\.\.` + measurePattern + `(?::` + measurePattern + `)?$`)

// grains is how many of a measured range's smallest steps make one unit.
const grains = 1_000_000

// parseMeasuredRange expands a range of times, percentages or numbers. It writes
// them all in one unit, and stops one value beyond the limit.
func parseMeasuredRange(text string) (values []string, err error) {
	m := measuredRange.FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return nil, fmt.Errorf("%.40q is not a range: want one such as 0ms..400ms:50ms, 0%%..10%% or 0..6", text)
	}
	unit, err := commonUnit(m[2], m[4], m[6])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", text, err)
	}
	var bounds [3]int64
	for i := range bounds {
		digits, own := m[2*i+1], m[2*i+2]
		n, _ := strconv.ParseFloat(digits, 64) // the pattern has checked them
		if own != "" && own != unit {
			n *= unitLength(own) / unitLength(unit)
		}
		if math.Abs(n) > 1e9 {
			return nil, fmt.Errorf("%s%s is too large", digits, own)
		}
		bounds[i] = int64(math.Round(n * grains))
	}
	from, to, step := bounds[0], bounds[1], bounds[2]
	stepped := m[5] != ""
	switch {
	case from > to:
		return nil, fmt.Errorf("%s runs backwards: write %s..%s", text, m[3]+m[4], m[1]+m[2])
	case stepped && step <= 0:
		return nil, fmt.Errorf("%s never ends: want a step above 0", text)
	case !stepped && unit == "" && from%grains == 0 && to%grains == 0:
		step = grains * defaultStep((to-from)/grains)
	case !stepped:
		step = roundStep(to - from)
	}
	for _, n := range steps(from, to, step, !stepped) {
		values = append(values, strconv.FormatFloat(float64(n)/grains, 'f', -1, 64)+unit)
	}
	return values, nil
}

// commonUnit picks the unit of a range's values: the one that it has, or the
// shortest of its units of time. A bare number takes that too.
func commonUnit(units ...string) (string, error) {
	common := ""
	for _, unit := range units {
		switch {
		case unit == "" || unit == common:
		case unit != "%" && unitLength(unit) == 0:
			return "", fmt.Errorf("%q is not a unit: want us, ms, s or %%", unit)
		case common != "" && (unit == "%" || common == "%"):
			return "", errors.New("it mixes a time and a percentage: use one kind")
		case common == "" || unitLength(unit) < unitLength(common):
			common = unit
		}
	}
	return common, nil
}

// unitLength is in nanoseconds, and 0 for anything but a unit of time.
func unitLength(unit string) float64 {
	d, err := tomlfile.ParseDuration("1" + unit)
	if err != nil {
		return 0
	}
	return float64(d)
}
