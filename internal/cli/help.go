package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/cli/config"
	"github.com/rbbench/rbbench/internal/wording"
)

// flagGroup is a heading of a command's help, and the flags under it.
type flagGroup struct {
	title string
	names []string
}

// flagGroups are in the order of the help. A flag that is in none is peculiar
// to its command, and leads the first.
var flagGroups = []flagGroup{
	{"Common flags", []string{"rollback", "ticks", "budget", "net", "inputs", "set", "workers", "result", "out", "json", "help"}},
	{"Comparing with another build", []string{"base", "base-ref", "base-build", "threshold", "max-time"}},
	{"More budgets", []string{
		"budget-p99", "budget-restore", "budget-save", "budget-critical-path", "budget-snapshot", "budget-allocs", "budget-alloc-bytes", "limit", "inconclusive",
	}},
	{"Config file", []string{"config", "scenario"}},
	{"The game and its load", []string{"seed", "control", "content", "command-dir", "rate", "paced", "compete"}},
	{"Saves and effects", []string{"save", "save-midpoint", "save-last", "snapshot", "snapshot-type", "effects"}},
	{"Desyncs and hangs", []string{"ignore", "skip", "no-verify", "timeout"}},
	{"Profiles", []string{"pause", "incidents"}},
}

const (
	fewFlags      = 8  // so many need no headings
	summaryColumn = 14 // where a command's summary starts
	usageColumn   = 28 // where a flag's description starts, unless the terminal is narrow
	narrowMargin  = 12 // in which case it starts this far left of the middle
)

var plainWord = regexp.MustCompile(`^[\w./\\@+-]+$`)

// displayName is how the help writes the program: as it was started, unless that
// would bury the examples.
func (a *App) displayName() string {
	if len(a.Command) == 0 || slices.ContainsFunc(a.Command, func(word string) bool { return filepath.IsAbs(word) || !plainWord.MatchString(word) }) {
		return a.Program
	}
	return strings.Join(a.Command, " ")
}

// printHelp takes the place of cobra's help, which neither wraps nor groups flags.
func (a *App) printHelp(cmd *cobra.Command, _ []string) {
	if !cmd.HasParent() || cmd.Name() == "help" {
		a.printProgramHelp(a.Stdout, cmd.Root())
		return
	}
	w, width := a.Stdout, textWidth(a.Stdout)
	fmt.Fprintf(w, "Usage: %s\n\n", cmd.UseLine())
	fmt.Fprint(w, wrap("", strings.ToUpper(cmd.Short[:1])+cmd.Short[1:]+".", 0, width))
	if strings.Contains(cmd.Use, "WORKLOAD") {
		fmt.Fprint(w, "\n", wrap("", a.workloadHelp(), 0, width))
	}
	a.printExamples(w, cmd)
	for _, group := range groupFlags(cmd.Flags()) {
		fmt.Fprintf(w, "\n%s:\n", group.title)
		for _, name := range group.names {
			fmt.Fprint(w, flagHelp(cmd.Flag(name), width))
		}
	}
}

func (a *App) printProgramHelp(w io.Writer, root *cobra.Command) {
	width := textWidth(w)
	fmt.Fprint(w, wrap("", a.Program+" forces the worst case of rollback netcode on a game, and finds what makes it slow.", 0, width))
	fmt.Fprintf(w, "\nUsage: %s COMMAND [WORKLOAD] [flags] [-- PROGRAM ARGS…]\n\nCommands:\n", a.displayName())
	for _, cmd := range a.commands() { // root.Commands would sort them
		fmt.Fprint(w, wrap("  "+cmd.Name(), cmd.Short, summaryColumn, width))
	}
	a.printExamples(w, root)
	fmt.Fprint(w, "\n", wrap("", a.workloadHelp(), 0, width))
	fmt.Fprint(w, "\n", wrap("", "Exit codes: 0 pass, 1 the game failed, 2 bad usage or input, 3 inconclusive.", 0, width))
}

func (a *App) workloadHelp() string {
	const mostNames = 8
	var choices []string
	for _, w := range a.Workloads {
		choices = append(choices, w.Name)
	}
	if len(choices) > 0 {
		choices[0] += " (the default)"
	}
	if len(choices) > mostNames {
		choices = append(choices[:mostNames], `another name from "list"`)
	}
	return "WORKLOAD is " + strings.Join(append(choices, "a model .toml, a game's shared library or a libretro core."), ", ") +
		" A game that is its own program is named by its command, last, after --."
}

// exampleWorkloads are those that examples name. A user's program has none of them.
var exampleWorkloads = []string{"fighter", "physics"}

func (a *App) printExamples(w io.Writer, cmd *cobra.Command) {
	isMissingWorkload := func(word string) bool {
		return slices.Contains(exampleWorkloads, word) && !slices.ContainsFunc(a.Workloads, func(w game.Workload) bool { return w.Name == word })
	}
	fmt.Fprint(w, "\nExamples:\n")
	for example := range strings.Lines(strings.TrimSpace(cmd.Example)) {
		line, purpose, _ := strings.Cut(wording.Example(strings.TrimSpace(example)), " # ")
		if slices.ContainsFunc(strings.Fields(line), isMissingWorkload) {
			continue
		}
		fmt.Fprintf(w, "  %s %s\n", a.displayName(), line)
		if purpose != "" {
			fmt.Fprint(w, wrap("", purpose, descriptionStart, textWidth(w)))
		}
	}
}

// groupFlags sorts the flags that are not hidden under their headings.
func groupFlags(flags *pflag.FlagSet) []flagGroup {
	var ungrouped []string
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			ungrouped = append(ungrouped, f.Name)
		}
	})
	groups := []flagGroup{{title: "Flags"}}
	if len(ungrouped) > fewFlags {
		groups = nil
		for _, g := range flagGroups {
			g.names = slices.DeleteFunc(slices.Clone(g.names), func(name string) bool { return !slices.Contains(ungrouped, name) })
			ungrouped = slices.DeleteFunc(ungrouped, func(name string) bool { return slices.Contains(g.names, name) })
			groups = append(groups, g)
		}
	}
	groups[0].names = append(ungrouped, groups[0].names...)
	return slices.DeleteFunc(groups, func(g flagGroup) bool { return len(g.names) == 0 })
}

func isSwitch(f *pflag.Flag) bool { return f.Value.Type() == config.KindBool }

// flagHelp describes a flag. A long one has a line to itself.
func flagHelp(f *pflag.Flag, width int) string {
	kind, usage := pflag.UnquoteUsage(f)
	lead := "  --" + f.Name
	if f.Shorthand != "" {
		lead = "  -" + f.Shorthand + ", --" + f.Name
	}
	switch {
	case isSwitch(f):
	case f.NoOptDefVal != "":
		lead += "[=" + kind + "]"
	default:
		lead += " " + kind
	}
	if byDefault := cmp.Or(f.DefValue, f.NoOptDefVal); !isSwitch(f) && byDefault != "" && byDefault != "[]" && !strings.Contains(usage, "(default") {
		usage += " (default " + byDefault + ")"
	}
	column := min(usageColumn, width/2-narrowMargin)
	if len(lead)+2 > column {
		return lead + "\n" + wrap("", usage, column, width)
	}
	return wrap(lead, usage, column, width)
}
