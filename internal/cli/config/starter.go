package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// leastHeadroom keeps the budget of a short time clear of the machine's jitter.
const leastHeadroom = 100 * time.Microsecond

// Starter returns the text of a config file, to be saved at path, that repeats
// the run of res under budgets that it passes. It leaves out the parameters
// that have the defaults of w.
func Starter(path string, res *result.Result, w game.Workload) (_ string, err error) {
	var b strings.Builder
	s := res.Settings
	named, err := starterGame(path, s)
	if err != nil {
		return "", err
	}
	fmt.Fprintf(&b, "# Read by run and gate. Flags beat this file, and its paths count from its folder.\nformat = %d\n\n%s\n", format, named)
	for _, key := range Keys {
		if key.stored == nil || key.stored(s) == "" {
			continue
		}
		text := key.stored(s)
		if key.Name == "rollback" && text == "0" && w.NoRollback && s.Net == "" {
			continue // written down, it would keep verify and soak from rolling back
		}
		if key.Kind == kindFile {
			if text, err = relative(path, text); err != nil {
				return "", fmt.Errorf("%w: name it with --%s", err, key.Name)
			}
		}
		if !bareValue.MatchString(text) || key.Kind == kindFile {
			text = quote(text)
		}
		fmt.Fprintf(&b, "%-24s # %s\n", key.Name+" = "+text, key.Usage)
	}
	starterControls(&b, s)
	b.WriteString("\n# The workload's parameters.\n[set]\n")
	for _, p := range s.Params {
		if !slices.ContainsFunc(w.Params, func(d game.Param) bool { return d.Name == p.Name && d.Default == p.Value }) {
			fmt.Fprintf(&b, "%s = %s\n", quoteKey(p.Name), quote(p.Value))
		}
	}
	starterBudgets(&b, res)
	b.WriteString(`
# With scenarios, gate runs each one. They inherit all of the above.
# [[scenario]]
# name = "usual"
#
# [[scenario]]
# name = "shallow"
# rollback = 2
# budget.tick.p99 = "8ms"
`)
	return b.String(), nil
}

// starterGame is the line that names the game.
func starterGame(path string, s result.Settings) (_ string, err error) {
	if len(s.Command) > 0 {
		words, err := source.WordsFrom(filepath.Dir(path), source.Command{Args: s.Command, Dir: s.CommandDir})
		if err != nil {
			return "", err
		}
		return "command = " + quoteAll(words) + " # runs in this file's folder", nil
	}
	if source.Named(s.Source).File() {
		if s.Source, err = relative(path, s.Source); err != nil {
			return "", fmt.Errorf("%w: run init in the folder that the result was measured from", err)
		}
	}
	return "workload = " + quote(s.Source), nil
}

// starterControls keeps a description that the game does not give by itself.
func starterControls(b *strings.Builder, s result.Settings) {
	if !s.ControlsGiven {
		return
	}
	b.WriteString("\n# A player's input, each control as --control takes it.\ncontrol = [\n")
	for _, text := range s.Controls {
		fmt.Fprintf(b, "  %s,\n", quote(text))
	}
	b.WriteString("]\n")
}

func starterBudgets(b *strings.Builder, res *result.Result) {
	line := func(key, value, comment string) { fmt.Fprintf(b, "%-32s # %s\n", key+" = "+value, comment) }
	median := func(key string, ns int64) {
		line(key+".p50", timeLimit(ns), "measured "+wording.Duration(ns))
	}
	// A budget on what the run has no figure for could never pass.
	measured := func(quantity string) bool {
		j, err := budget.Judge(res, []budget.Budget{{Quantity: quantity, Limit: math.MaxInt64}})
		return err == nil && j.Verdict == result.Pass
	}
	b.WriteString(`
# Limits on one tick: max, p99, p95, p90, p50 or mean. A bare limit is the max,
# and "off" lifts one. Times hold only on machines as fast as the one that
# measured them; sizes and counts hold anywhere.
[budget]
`)
	// Leave out the spikes that were the machine's, but not a slowness that lasts.
	period, longest := Period(res.Settings.Rate), max(res.Tick.P50, result.Summarize(budget.EvidenceOf(res, budget.Tick).High()).Max)
	if longest+longest/4 <= period {
		line("tick.max", quote(time.Duration(period).String()), "one tick; measured "+wording.Duration(longest))
	} else {
		line("tick.max", timeLimit(longest), fmt.Sprintf("measured %s: bring this down to one tick, %s", wording.Duration(longest), wording.Duration(period)))
	}
	median("tick", res.Tick.P50)
	if measured(budget.Restore) {
		median("restore", res.Restore.P50)
	}
	if measured(budget.Save) {
		median("save", res.Save.P50)
	}
	if size := res.SnapshotBytes.Max; size > 0 && measured(budget.SnapshotBytes) {
		line(budget.SnapshotBytes, strconv.FormatInt(roundUp(size+size/4), 10), "measured "+wording.Bytes(size))
	}
	if measured(budget.Allocs) {
		most := result.Summarize(budget.EvidenceOf(res, budget.Allocs).High()).Max
		line(budget.Allocs, strconv.FormatInt(roundUp(2*most), 10), fmt.Sprint("measured ", most))
	} else {
		line("# "+budget.Allocs, "0", "not counted in this run")
	}
	tasks := slices.SortedStableFunc(slices.Values(res.Tasks), func(a, b result.Task) int { return cmp.Compare(b.Time.P50, a.Time.P50) })
	for _, task := range tasks[:min(len(tasks), 5)] {
		median("# task."+quoteKey(task.Name), task.Time.P50)
	}
}

func timeLimit(measured int64) string {
	return quoteTime(roundUp(measured + max(measured, int64(leastHeadroom))))
}

// roundUp keeps two significant digits.
func roundUp(n int64) int64 {
	step := int64(math.Pow10(max(0, len(strconv.FormatInt(n, 10))-2)))
	return (n + step - 1) / step * step
}

// relative returns the way from the config file to a file that must exist.
func relative(config, path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("cannot find %s, which the run used", path)
	}
	from, err := filepath.Abs(filepath.Dir(config))
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	if rel, err := filepath.Rel(from, path); err == nil { // there is none to another drive
		path = rel
	}
	return filepath.ToSlash(path), nil
}

var (
	bareKey   = regexp.MustCompile(`^[\w-]+$`)
	bareValue = regexp.MustCompile(`^(true|false|\d{1,18}(\.\d+)?)$`)
)

// quote writes a TOML string, whose escapes include JSON's.
func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always can be
	return strings.ReplaceAll(string(quoted), "\x7f", `\u007f`)
}

func quoteKey(key string) string {
	if bareKey.MatchString(key) {
		return key
	}
	return quote(key)
}

func quoteAll(texts []string) string {
	quoted := slices.Clone(texts)
	for i, text := range quoted {
		quoted[i] = quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

func quoteTime(ns int64) string {
	return quote(strings.Replace(time.Duration(ns).String(), "µ", "u", 1))
}
