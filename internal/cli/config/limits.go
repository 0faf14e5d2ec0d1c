package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
	"github.com/rbbench/rbbench/internal/wording"
)

var (
	quantities = []string{
		budget.Tick, budget.Restore, budget.Save, budget.CriticalPath, budget.SnapshotBytes, budget.Allocs, budget.AllocBytes,
		"task", "zone", "part",
	}
	statistics = []string{"max", "p99", "p95", "p90", "p50", "mean"}
	aspects    = []string{"save", "restore", "bytes"}
)

// limit sets a budget or lifts it. Lifting with no Stat lifts every statistic.
type limit struct {
	budget.Budget
	off bool
}

// SetBudget sets the budget with a dotted name, such as "task.particles.p99",
// or lifts it if text is "off".
func (l *Layer) SetBudget(name, text string) error {
	parsed, err := parseLimit([]string{name}, text)
	if err == nil {
		l.addLimit(parsed, "")
	}
	return err
}

func (l *Layer) addLimit(parsed limit, place string) {
	l.limits = append(l.limits, parsed)
	l.place("budget "+parsed.Name(), place)
}

func parseLimit(key []string, text string) (l limit, err error) {
	if l.Budget, err = parseBudgetKey(key); err != nil {
		return l, err
	}
	text = strings.TrimSpace(text)
	switch q := l.Quantity; {
	case strings.EqualFold(text, off):
		l.off = true
	case q == budget.Allocs:
		if l.Limit, err = strconv.ParseInt(text, 10, 64); err != nil || l.Limit < 0 {
			err = fmt.Errorf(`%.40q is not a count: want a whole number from 0, or "off"`, text)
		}
	case q == budget.AllocBytes, q == budget.SnapshotBytes, strings.HasPrefix(q, "part.") && strings.HasSuffix(q, ".bytes"):
		l.Limit, err = tomlfile.ParseSize(text)
	default:
		var d time.Duration
		if d, err = tomlfile.ParseDuration(text); err == nil && d == 0 {
			err = errors.New(`want a time above zero, or "off"`)
		}
		l.Limit = int64(d)
	}
	if err != nil {
		err = fmt.Errorf("budget %.80s: %w", strings.Join(key, "."), err)
	}
	return l, err
}

// parseBudgetKey reads the words of a key. The dots in a name need no quotes,
// unless its last word is that of a statistic.
func parseBudgetKey(key []string) (b budget.Budget, err error) {
	words := slices.Concat(strings.Split(key[0], "."), key[1:])
	kind, rest := fold(words[0]), words[1:]
	if !slices.Contains(quantities, kind) {
		return b, fmt.Errorf("unknown budget %.60q: %s", words[0], budgetHint(words[0]))
	}
	named := kind == "task" || kind == "zone" || kind == "part"
	if n := len(rest); n > 0 && (n > 1 || !named) && slices.Contains(statistics, fold(rest[n-1])) {
		b.Stat, rest = fold(rest[n-1]), rest[:n-1]
	}
	name := strings.Join(rest, ".")
	switch {
	case !named && len(rest) > 0:
		return b, fmt.Errorf("budget %s has no statistic %.60q: %s", kind, name, wording.Hint(name, statistics))
	case named && name == "":
		return b, fmt.Errorf("budget %s needs a name: write %[1]s.NAME", kind)
	case kind == "part":
		dot := strings.LastIndex(name, ".")
		aspect := fold(name[dot+1:])
		if dot < 1 || !slices.Contains(aspects, aspect) {
			return b, fmt.Errorf("budget part.%.60s does not say what it limits: want part.NAME.save, .restore or .bytes, and then a statistic if any", name)
		}
		name = name[:dot+1] + aspect
	}
	b.Quantity = kind
	if named {
		b.Quantity += "." + name
	}
	return b, nil
}

func budgetHint(word string) string {
	if slices.Contains(statistics, fold(word)) {
		return "write tick." + fold(word)
	}
	if _, near := wording.Closest(word, quantities); !near && slices.Contains(keyNames(), fold(word)) {
		return "move it above the [budget] heading"
	}
	return wording.Hint(word, quantities)
}

// fold forgives letter case, and a flag's dashes.
func fold(key string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
}

// merge lays one layer's limits over the budgets so far.
func (d *Draft) merge(limits []limit) {
	for _, l := range limits {
		if l.off && l.Stat == "" {
			d.Budgets = slices.DeleteFunc(d.Budgets, func(b budget.Budget) bool { return b.Quantity == l.Quantity })
		}
	}
	for _, l := range limits {
		d.Budgeted, d.tickGiven = true, d.tickGiven || l.Name() == settings.LongestTick
		d.Budgets = slices.DeleteFunc(d.Budgets, func(b budget.Budget) bool { return b.Name() == l.Name() })
		if !l.off {
			d.Budgets = append(d.Budgets, l.Budget)
		}
	}
}
