package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/cli/config"
)

// flagGroup is a heading of a command's help, and the flags under it.
type flagGroup struct {
	title string
	names []string
}

// flagGroups are in the order of the help. A flag that is in none is peculiar
// to its command, and leads the first.
var flagGroups = []flagGroup{
	{"Common flags", []string{"rollback", "ticks", "budget", "net", "inputs", "set", "workers", "result", "out", "json"}},
	{"Comparing with another build", []string{"base", "base-ref", "base-build", "threshold", "max-time"}},
	{"More budgets", []string{
		"budget-p99", "budget-restore", "budget-save", "budget-critical-path", "budget-snapshot", "budget-allocs", "budget-alloc-bytes", "limit",
	}},
	{"Config file", []string{"config", "scenario"}},
	{"The game and its load", []string{"seed", "content", "rate", "paced", "compete"}},
	{"Saves and effects", []string{"save", "save-midpoint", "save-last", "effects"}},
	{"Desyncs and hangs", []string{"ignore", "skip", "no-verify", "timeout"}},
	{"Profiles", []string{"pause", "incidents"}},
}

const (
	// fewFlags need no headings.
	fewFlags = 8
	// usageStart is the column of a flag's description.
	usageStart = 28
)

var plainCommand = regexp.MustCompile(`^[\w./\\@+-]+$`)

// called is how the help writes the program: as it was started, unless that
// would bury the examples.
func (a *App) called() string {
	if len(a.Command) == 0 || slices.ContainsFunc(a.Command, func(word string) bool { return filepath.IsAbs(word) || !plainCommand.MatchString(word) }) {
		return a.Program
	}
	return strings.Join(a.Command, " ")
}

func (a *App) synopsis(c command) string {
	words := []string{a.called(), c.name, c.operands}
	if flags, _ := a.flagsOf(c); flags.HasFlags() {
		words = append(words, "[flags]")
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// firstExamples open the program's help.
var firstExamples = []string{
	"run # measure the first workload; then open rbbench-out/report.html",
	"gate --base-ref origin/main # fail if this build is slower than that commit's",
	"help run # every flag of a command, with examples",
}

func (a *App) usage(w io.Writer) {
	width := textWidth(w)
	fmt.Fprint(w, wrap("", a.Program+" forces the worst case of rollback netcode on a game, and finds what makes it slow.", 0, width))
	fmt.Fprintf(w, "\nUsage: %s COMMAND [WORKLOAD] [flags]\n\nCommands:\n", a.called())
	for _, c := range commands() {
		const column = 14
		fmt.Fprint(w, wrap(fmt.Sprintf("%-*s", column, "  "+c.name), c.summary, column, width))
	}
	a.printExamples(w, firstExamples)
	fmt.Fprint(w, "\n", a.workloadHelp(width))
	fmt.Fprint(w, "\n", wrap("", "Exit codes: 0 pass, 1 the game failed, 2 bad usage or input, 3 inconclusive.", 0, width))
}

func (a *App) workloadHelp(width int) string {
	const files, most = "a model .toml, a game's shared library or a libretro core.", 8
	if len(a.Workloads) == 0 {
		return wrap("", "WORKLOAD is "+files, 0, width)
	}
	var names []string
	for _, w := range a.Workloads[:min(len(a.Workloads), most)] {
		names = append(names, w.Name)
	}
	if names[0] += " (the default)"; len(a.Workloads) > most {
		names = append(names, `another name from "list"`)
	}
	return wrap("", "WORKLOAD is "+strings.Join(names, ", ")+", "+files, 0, width)
}

func (a *App) help(c command, flags *pflag.FlagSet) {
	w, width := a.Stdout, textWidth(a.Stdout)
	fmt.Fprintf(w, "Usage: %s\n\n", a.synopsis(c))
	fmt.Fprint(w, wrap("", strings.ToUpper(c.summary[:1])+c.summary[1:]+".", 0, width))
	if strings.Contains(c.operands, "WORKLOAD") {
		fmt.Fprint(w, "\n", a.workloadHelp(width))
	}
	a.printExamples(w, c.examples)
	for _, group := range groupFlags(flags) {
		fmt.Fprintf(w, "\n%s:\n", group.title)
		for _, name := range group.names {
			fmt.Fprint(w, flagHelp(flags.Lookup(name), width))
		}
	}
}

// builtIn are the workloads that examples name. A user's program has none of them.
var builtIn = []string{"fighter", "physics"}

func (a *App) printExamples(w io.Writer, examples []string) {
	fmt.Fprint(w, "\nExamples:\n")
	for _, example := range examples {
		line, purpose, _ := strings.Cut(example, " # ")
		if slices.ContainsFunc(strings.Fields(line), func(word string) bool {
			return slices.Contains(builtIn, word) && !slices.ContainsFunc(a.Workloads, func(w game.Workload) bool { return w.Name == word })
		}) {
			continue
		}
		fmt.Fprintf(w, "  %s %s\n", a.called(), line)
		if purpose != "" {
			fmt.Fprint(w, wrap(strings.Repeat(" ", descriptionStart), purpose, descriptionStart, textWidth(w)))
		}
	}
}

// groupFlags sorts the flags that are not hidden under their headings.
func groupFlags(flags *pflag.FlagSet) []flagGroup {
	var rest []string
	flags.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			rest = append(rest, f.Name)
		}
	})
	groups := []flagGroup{{title: "Flags"}}
	if len(rest) > fewFlags {
		groups = nil
		for _, g := range flagGroups {
			g.names = slices.DeleteFunc(slices.Clone(g.names), func(name string) bool { return !slices.Contains(rest, name) })
			rest = slices.DeleteFunc(rest, func(name string) bool { return slices.Contains(g.names, name) })
			groups = append(groups, g)
		}
	}
	groups[0].names = append(rest, groups[0].names...)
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
	if usual := cmp.Or(f.DefValue, f.NoOptDefVal); !isSwitch(f) && usual != "" && usual != "[]" && !strings.Contains(usage, "(default") {
		usage += " (default " + usual + ")"
	}
	column, above := min(usageStart, width/2-12), ""
	if len(lead)+2 > column {
		above, lead = lead+"\n", ""
	}
	return above + wrap(fmt.Sprintf("%-*s", column, lead), usage, column, width)
}
