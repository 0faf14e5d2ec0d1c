package cli

import (
	"errors"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/workloads"
)

func printed(t *testing.T, a App, args ...string) string {
	t.Helper()
	var out strings.Builder
	a.Stdout, a.Stderr = &out, &out
	if exit := a.Run(t.Context(), args); exit != exitPass {
		t.Fatalf("%q: exit %d\n%s", args, exit, &out)
	}
	return out.String()
}

func ours() App { return App{Program: "rbbench", Workloads: workloads.All()} }

// theirs is a user's program.
func theirs() App {
	return App{Program: "tug", Command: []string{"go", "run", "."}, Workloads: []game.Workload{{
		Name: "rope", New: func(game.Setup) (game.Game, error) { return nil, nil },
		Params: []game.Param{{Name: "knots", Default: "3", Min: 1, Max: 9}, {Name: "grip", Default: "firm", Choices: []string{"firm", "loose"}}},
	}}}
}

func TestEveryExampleParses(t *testing.T) {
	a := ours()
	var examples []string
	for _, cmd := range append(a.commands(), a.rootCommand()) {
		if cmd.Example == "" {
			t.Errorf("%s has no examples", cmd.Name())
		}
		examples = slices.AppendSeq(examples, strings.Lines(strings.TrimSpace(cmd.Example)))
	}
	for _, example := range examples {
		words := strings.Fields(strings.ReplaceAll(example, "'", ""))
		if end := slices.IndexFunc(words, func(word string) bool { return word == "#" || word == "|" || word == ">" }); end >= 0 {
			words = words[:end]
		}
		if words[0] == "help" {
			printed(t, a, words...)
			continue
		}
		cmd, rest, err := a.rootCommand().Find(words)
		if err != nil || !cmd.HasParent() {
			t.Fatalf("%q names no command", example)
		}
		flags := cmd.Flags()
		if err := errors.Join(checkDashes(flags, rest), cmd.ParseFlags(rest), cmd.ValidateArgs(flags.Args())); err != nil {
			t.Errorf("%q: %v", example, err)
		}
		w, err := a.Workloads.Named(flags.Arg(0)).Open()
		if err == nil && flags.NArg() > 0 && !slices.Contains(exampleWorkloads, w.Name) {
			t.Errorf("%q would be shown by programs that lack %s", example, w.Name)
		}
		if at := slices.Index(words, "--set"); at >= 0 {
			name, _, _ := strings.Cut(words[at+1], "=")
			if !slices.ContainsFunc(w.Params, func(p game.Param) bool { return p.Name == name }) {
				t.Errorf("%q sets a parameter that %q lacks", example, w.Name)
			}
		}
	}
}

func TestHelpListsEachFlagOnceInEightyColumns(t *testing.T) {
	a := ours()
	all := printed(t, a, "--help")
	for _, c := range a.commands() {
		text := printed(t, a, c.Name(), "--help")
		all += text
		c.Flags().VisitAll(func(f *pflag.Flag) {
			entries := strings.NewReplacer("-"+f.Shorthand+", ", "", "[=", " ").Replace(text)
			if n := strings.Count(entries, "\n  --"+f.Name+" "); (n == 1) == f.Hidden || n > 1 {
				t.Errorf("%s lists --%s %d times", c.Name(), f.Name, n)
			}
		})
	}
	for line := range strings.Lines(all) {
		if len(line) > 80+len("\n") || strings.Contains(line, "true|false") {
			t.Errorf("the help has the line %q", line)
		}
	}
}

func TestHelpSpeaksOfTheUsersProgram(t *testing.T) {
	text := printed(t, theirs(), "run", "--help")
	if !strings.Contains(text, "\n  go run . run --net wifi\n") || !strings.Contains(text, "rope (the default)") || strings.Contains(text, "fighter") {
		t.Error(text)
	}
}

func TestVersion(t *testing.T) {
	commit := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}}
	const madeUp = "v0.0.0-20260102030405-0123456789ab+dirty"
	for want, info := range map[string]*debug.BuildInfo{
		"rbbench (devel)":                      {},
		"rbbench v1.2.0":                       {Main: debug.Module{Path: machine.Module, Version: "v1.2.0"}},
		"rbbench v1.2.0 (commit 0123456789ab)": {Main: debug.Module{Path: machine.Module, Version: "v1.2.0"}, Settings: commit},
		"rbbench " + madeUp:                    {Main: debug.Module{Path: machine.Module, Version: madeUp}, Settings: commit},
		"tug v3.0.0 (commit 0123456789ab)\nrbbench v1.2.0": {
			Main: debug.Module{Path: "tug", Version: "v3.0.0"}, Settings: commit, Deps: []*debug.Module{{Path: machine.Module, Version: "v1.2.0"}},
		},
		"tug (devel)\nrbbench (devel) from ../rbbench": {
			Deps: []*debug.Module{{Path: machine.Module, Version: "v1.2.0", Replace: &debug.Module{Path: "../rbbench"}}},
		},
	} {
		if got := versionText("tug", info); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
