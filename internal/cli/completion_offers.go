package cli

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/source/native"
	"github.com/rbbench/rbbench/internal/verify"
)

// offer is what may stand in one place of a command line.
type offer struct {
	candidates []candidate
	files      bool // where no candidate fits
	folders    bool // and nothing else
}

type candidate struct{ text, description string }

func (o *offer) add(before string, words []string, after string) {
	for _, word := range words {
		o.candidates = append(o.candidates, candidate{text: before + word + after})
	}
}

// partialLine is a command line that is still being typed.
type partialLine struct {
	flags    *pflag.FlagSet
	operands []string
}

// operandOffer goes by the words of the command's usage line.
func (a *App) operandOffer(c command, operands []string) (o offer) {
	switch n := len(operands); {
	case c.max >= 0 && n >= c.max:
	case c.operands == "SHELL":
		o.add("", shells, "")
	case n == 0 && strings.Contains(c.operands, "WORKLOAD"):
		o.files = true
		for _, w := range a.Workloads {
			o.candidates = append(o.candidates, candidate{w.Name, w.Description})
		}
	case n > 0 && strings.Contains(c.operands, "LIBRARY"), !strings.Contains(c.operands, "DIR"):
		o.files = true
	default:
		o.folders = true
	}
	return o
}

// valueOffer goes by the flag, or else by what its help calls its value.
func (a *App) valueOffer(line partialLine, flag, kind, word string) (o offer) {
	listed := word[:strings.LastIndexByte(word, ',')+1] // the items before the one being typed
	switch {
	case flag == "set":
		return parameterOffer(a.workloadOf(line), word)
	case flag == "scenario":
		for _, run := range a.runsOf(line, nil) {
			if run.Scenario != "" {
				o.add("", []string{run.Scenario}, "")
			}
		}
	case flag == "net":
		return netOffer(listed, word)
	case flag == "skip":
		o.add(listed, verify.Checks, "")
	case flag == "limit":
		o.add("", []string{
			budget.Tick, budget.Restore, budget.Save, budget.CriticalPath, budget.SnapshotBytes, budget.Allocs, budget.AllocBytes,
		}, "=")
		o.add("", []string{"task", "zone", "part"}, ".")
	case word == "" && (flag == "budget" || strings.HasPrefix(kind, "N|")):
		// A number is wanted, and the shell would put in the one word that may replace it.
	case flag == "budget":
		o.add("", []string{"off"}, "")
	case kind == "DIR":
		o.folders = true
	case kind == "FILE" || kind == "PATH":
		o.files = true
	default: // its choices are in lower case, as in N|recorded
		o.add(listed, slices.DeleteFunc(strings.Split(kind, "|"), func(choice string) bool { return choice != strings.ToLower(choice) }), "")
	}
	return o
}

// netOffer starts with the presets alone, and has the keys once there is more to go on.
func netOffer(listed, word string) (o offer) {
	o.add(listed, network.Presets(), "")
	if word != "" {
		o.add(listed, []string{"lockstep", "client"}, "")
		o.add(listed, network.Keys(), "=")
	}
	return o
}

func parameterOffer(w game.Workload, word string) (o offer) {
	name, values, named := strings.Cut(word, "=")
	for _, p := range w.Params {
		switch listed := values[:strings.LastIndexByte(values, ',')+1]; {
		case !named:
			o.candidates = append(o.candidates, candidate{p.Name + "=", p.Description})
		case p.Name != name:
		case len(p.Choices) > 0:
			o.add(name+"="+listed, p.Choices, "")
		case p.Default != "":
			o.add(name+"=", []string{p.Default}, "")
		}
	}
	return o
}

// runsOf returns the runs of the line's config file, or none if that is bad.
func (a *App) runsOf(line partialLine, scenarios []string) []config.Run {
	path, _ := line.flags.GetString("config")
	file, err := config.Load(path)
	if err != nil {
		return nil
	}
	runs, _ := file.Select(a.Workloads, scenarios, config.Layer{})
	return runs
}

// workloadOf returns the workload that the line would run, or else an empty one.
func (a *App) workloadOf(line partialLine) (w game.Workload) {
	source := ""
	scenarios, _ := line.flags.GetStringArray("scenario")
	if len(line.operands) > 0 {
		source = line.operands[0]
	} else if runs := a.runsOf(line, scenarios); len(runs) > 0 {
		// Loading a library runs its code, which a key press should do only to
		// one that the user typed.
		if source = runs[0].Source; native.IsLibrary(source) {
			return w
		}
	}
	w, _ = child.Find(a.Workloads, source) // running the line will say what is wrong
	return w
}
