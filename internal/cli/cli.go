// Package cli is the command line: flags, progress, output and exit codes.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/catalog"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// The exit codes.
const (
	exitPass         = 0
	exitFail         = 1
	exitUsage        = 2
	exitInconclusive = 3
)

// App is one program built on rbbench.
type App struct {
	Program        string   // its name in messages
	Command        []string // the words that start it again; Program if there are none
	Workloads      catalog.Catalog
	Stdout, Stderr io.Writer

	Out    string               // the default of -o, if not rbbench-out
	Judged func(*result.Result) // if set, is given the result that decided a gate
}

// command is one verb of the command line.
type command struct {
	name     string
	operands string // as the usage line shows them
	min, max int    // how many operands; a max of -1 is any number
	summary  string
	examples []string // each may end in " # " and its purpose
	// define declares the flags, and returns what to do once they are parsed.
	define func(a *App, flags *pflag.FlagSet) action
}

type action func(ctx context.Context, operands []string) (exit int, err error)

func commands() []command {
	return []command{
		runCommand, gateCommand, verifyCommand, soakCommand, sweepCommand, initCommand,
		pauseCommand, reportCommand, inspectCommand, listCommand, completionCommand(), versionCommand,
	}
}

// Run carries out a command line, without the program's name, and returns the
// exit code. The end of ctx is an interrupt.
func (a *App) Run(ctx context.Context, args []string) int {
	exit, err := a.dispatch(ctx, args)
	if err == nil {
		return exit
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintf(a.Stderr, "%s: interrupted\n", a.Program)
		return exitInconclusive
	}
	fmt.Fprintf(a.Stderr, "%s: %v\n", a.Program, err)
	if crash, ok := errors.AsType[*child.Crash](err); ok {
		if crash.Stack != "" {
			fmt.Fprintln(a.Stderr, crash.Stack)
		}
		return exitFail
	}
	return exitUsage
}

func (a *App) dispatch(ctx context.Context, args []string) (int, error) {
	if err := a.Workloads.Check(); err != nil {
		return 0, err
	}
	switch {
	case len(args) == 0:
		a.usage(a.Stderr)
		return exitUsage, nil
	case isCompletionRequest(args):
		return exitPass, a.complete(args)
	case args[0] == "--version" || args[0] == "-version":
		args = []string{versionCommand.name}
	case args[0] == "help" && len(args) > 1 && !isHelp(args[1]):
		args = []string{args[1], "--help"}
	case isHelp(args[0]):
		a.usage(a.Stdout)
		return exitPass, nil
	}
	var names []string
	for _, c := range commands() {
		if names = append(names, c.name); c.name == args[0] {
			return a.invoke(ctx, c, args[1:])
		}
	}
	return 0, fmt.Errorf("no command %q: %s", args[0], wording.Hint(args[0], names))
}

func isHelp(arg string) bool { return slices.Contains([]string{"help", "--help", "-help", "-h"}, arg) }

// flagsOf declares a command's flags afresh.
func (a *App) flagsOf(c command) (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SortFlags, flags.Usage = false, func() {}
	flags.SetOutput(io.Discard)
	return flags, c.define(a, flags)
}

// parse reads a command's arguments. The error is pflag.ErrHelp if they ask for that.
func (a *App) parse(c command, flags *pflag.FlagSet, args []string) error {
	if err := checkDashes(flags, args); err != nil {
		return err
	}
	err := flags.Parse(args)
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
		if name, found := wording.Closest(unknown.GetSpecifiedName(), names); found {
			return fmt.Errorf("%w: did you mean --%s?", err, name) //nolint:staticcheck // a question ends in its mark
		}
		return fmt.Errorf("%w: see %s %s --help", err, a.called(), c.name)
	} else if err != nil {
		return err
	}
	if n := flags.NArg(); n < c.min || c.max >= 0 && n > c.max {
		return fmt.Errorf("got %q: want %s", strings.Join(append([]string{c.name}, flags.Args()...), " "), a.synopsis(c))
	}
	return nil
}

func (a *App) invoke(ctx context.Context, c command, args []string) (int, error) {
	flags, act := a.flagsOf(c)
	switch err := a.parse(c, flags, args); {
	case errors.Is(err, pflag.ErrHelp):
		a.help(c, flags)
		return exitPass, nil
	case err != nil:
		return 0, err
	}
	return act(ctx, flags.Args())
}

// checkDashes refuses a long flag with one dash, as Go's own tools take them:
// -out=x would otherwise name the folder "ut=x".
func checkDashes(flags *pflag.FlagSet, args []string) error {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		flag, _, _ := strings.Cut(arg, "=")
		if name, dashed := strings.CutPrefix(flag, "-"); dashed && flags.Lookup(name) != nil {
			return fmt.Errorf("%s needs two dashes: write --%s", flag, name)
		}
	}
	return nil
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
