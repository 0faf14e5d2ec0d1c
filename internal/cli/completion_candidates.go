package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/plan/network"
	"github.com/rbbench/rbbench/internal/settings"
)

// answer keeps the candidates that start with word, and tells the shell how to go on.
// A candidate is in cobra's form: its text, then any description after a tab.
func answer(word string, candidates []string) (kept []string, directive cobra.ShellCompDirective) {
	directive = cobra.ShellCompDirectiveNoFileComp
	for _, candidate := range candidates {
		text, _, _ := strings.Cut(candidate, "\t")
		if text == "" || !strings.HasPrefix(text, word) || oneLine(text) != text {
			continue
		}
		kept = append(kept, candidate)
		if strings.HasSuffix(text, "=") || strings.HasSuffix(text, ".") {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
	}
	return kept, directive
}

// surround puts each word between a prefix and a suffix.
func surround(prefix string, words []string, suffix string) (candidates []string) {
	for _, word := range words {
		candidates = append(candidates, prefix+word+suffix)
	}
	return candidates
}

// finishedItems is a comma-separated list without the item being typed.
func finishedItems(list string) string { return list[:strings.LastIndexByte(list, ',')+1] }

// completeOperand goes by the words of the command's usage line.
func (a *App) completeOperand(cmd *cobra.Command, operands []string, word string) ([]string, cobra.ShellCompDirective) {
	cmd.Flags().Init(cmd.Name(), pflag.ContinueOnError) // forgets the "--" that cobra tries at the end of the line
	switch first := len(operands) == 0; {
	case cmd.ValidateArgs(append(operands, word)) != nil: // it takes no more
		return nil, cobra.ShellCompDirectiveNoFileComp
	case strings.Contains(cmd.Use, "SHELL"):
		return answer(word, shells)
	case first && strings.Contains(cmd.Use, "WORKLOAD"):
		var names []string
		for _, w := range a.Workloads {
			names = append(names, cobra.CompletionWithDesc(w.Name, oneLine(w.Description)))
		}
		if kept, directive := answer(word, names); len(kept) > 0 {
			return kept, directive
		}
	case strings.Contains(cmd.Use, "DIR") && (first || !strings.Contains(cmd.Use, "LIBRARY")):
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	return nil, cobra.ShellCompDirectiveDefault // any file
}

// completeValue goes by the flag's name, or else by kind, which is what its help calls its value.
func (a *App) completeValue(flag, kind string) cobra.CompletionFunc {
	switch kind {
	case "DIR":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	case "FILE", "PATH":
		return cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	}
	return func(cmd *cobra.Command, operands []string, word string) ([]string, cobra.ShellCompDirective) {
		var candidates []string
		switch listed := finishedItems(word); {
		case flag == "set":
			candidates = parameterCandidates(a.workloadOf(cmd, operands), word)
		case flag == "scenario":
			for _, run := range a.runsOf(cmd, nil) {
				candidates = append(candidates, run.Scenario)
			}
		case flag == "net":
			candidates = surround(listed, network.Presets(), "")
			if word != "" { // at first the presets alone, which the rest would bury
				candidates = slices.Concat(candidates, surround(listed, []string{"lockstep", "client"}, ""), surround(listed, network.Keys(), "="))
			}
		case flag == "skip":
			candidates = surround(listed, settings.Checks, "")
		case flag == "limit":
			budgets := []string{budget.Tick, budget.Restore, budget.Save, budget.CriticalPath, budget.SnapshotBytes, budget.Allocs, budget.AllocBytes}
			candidates = append(surround("", budgets, "="), "task.", "zone.", "part.")
		case word == "" && (flag == "budget" || strings.HasPrefix(kind, "N|")):
			// A number is wanted, and the shell would put in the one word that may replace it.
		case flag == "budget":
			candidates = []string{"off"}
		case strings.Contains(kind, "|"): // its choices are in lower case, as in N|recorded
			choices := slices.DeleteFunc(strings.Split(kind, "|"), func(choice string) bool { return choice != strings.ToLower(choice) })
			candidates = surround(listed, choices, "")
		}
		return answer(word, candidates)
	}
}

func parameterCandidates(w game.Workload, word string) (candidates []string) {
	name, values, named := strings.Cut(word, "=")
	for _, p := range w.Params {
		switch {
		case !named:
			candidates = append(candidates, cobra.CompletionWithDesc(p.Name+"=", oneLine(p.Description)))
		case p.Name == name && len(p.Choices) > 0:
			return surround(name+"="+finishedItems(values), p.Choices, "")
		case p.Name == name && p.Default != "":
			return []string{name + "=" + p.Default}
		}
	}
	return candidates
}

// runsOf returns the runs of the line's config file, or none if that is bad.
func (a *App) runsOf(cmd *cobra.Command, scenarios []string) []config.Draft {
	file, err := config.Load(cmd.Flag("config").Value.String())
	if err != nil {
		return nil
	}
	runs, _ := file.Select(a.Workloads, scenarios, config.Layer{})
	return runs
}

// workloadOf returns the workload that the line would run, or else an empty one.
func (a *App) workloadOf(cmd *cobra.Command, operands []string) (w game.Workload) {
	name := ""
	scenarios, _ := cmd.Flags().GetStringArray("scenario")
	if len(operands) > 0 {
		name = operands[0]
	} else if runs := a.runsOf(cmd, scenarios); len(runs) > 0 {
		name = runs[0].Name
		// Loading a library or starting a program runs its code, which a key press
		// should do only to a library that the user typed.
		if runs[0].Game(a.Workloads).Native() {
			return w
		}
	}
	_, w, _ = a.Workloads.Named(name).Find(cmd.Context(), 0) // running the line will say what is wrong
	return w
}
