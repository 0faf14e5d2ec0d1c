package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source"
)

// commandUse ends the usage line of a command that takes a program.
const commandUse = " [flags] [-- COMMAND ARGS…]"

// withProgram is withAction for a command that may be given a program after "--". It
// puts that in program, and gives action only the operands.
func (a *App) withProgram(cmd *cobra.Command, program *source.Command, action func(ctx context.Context, operands []string) (int, error)) *cobra.Command {
	cmd.Use += commandUse
	cmd.Flags().Var(nonEmptyValue(&program.Dir, "DIR"), "command-dir", "run the command after -- in this folder")
	count := cmd.Args
	cmd.Args = func(cmd *cobra.Command, words []string) error {
		operands, command := a.cutCommand(cmd, words, count)
		program.Args = command
		if err := a.checkCommand(cmd, command); err != nil {
			return err
		}
		if err := count(cmd, operands); err != nil {
			return cmp.Or(a.forgottenDashes(cmd, operands), err)
		}
		if len(operands) == 2 && !holds(resultDir(operands[0]), "result.json") {
			return a.forgottenDashes(cmd, operands)
		}
		return nil
	}
	return withAction(cmd, func(ctx context.Context, words []string) (int, error) {
		a.noteStrayFlag(cmd, program.Args)
		if dash := cmd.ArgsLenAtDash(); dash == 0 && strings.Join(words, "") == "" {
			a.progress().Notice("nothing follows --, so it names no game: a program's command goes there")
		}
		return action(ctx, words[:len(words)-len(program.Args)])
	})
}

// cutCommand parts the words after "--" from the operands, unless they are operands
// themselves: "--" has always let those start with a dash.
func (a *App) cutCommand(cmd *cobra.Command, words []string, count cobra.PositionalArgs) (operands, command []string) {
	dash := cmd.ArgsLenAtDash()
	if dash < 0 || dash == len(words) {
		return words, nil
	}
	operands, command = words[:dash], words[dash:]
	isResult := holds(resultDir(command[0]), "result.json")
	isOperand := len(command) == 1 && (command[0] == "" || a.isWorkload(command[0])) && !cmd.Flags().Changed("command-dir")
	if isOperand || isResult || count(cmd, operands) != nil && count(cmd, words) == nil {
		return words, nil
	}
	return operands, command
}

// isWorkload reports whether a word names a registered workload, a model or a library.
func (a *App) isWorkload(word string) bool {
	return source.Named(word).File() || slices.ContainsFunc(a.Workloads, func(w game.Workload) bool { return w.Name == word })
}

// checkCommand refuses words that were meant for rbbench.
func (a *App) checkCommand(cmd *cobra.Command, command []string) error {
	switch {
	case len(command) == 0:
		return nil
	case strings.HasPrefix(command[0], "-"):
		return fmt.Errorf("%s is no command: rbbench's flags go before the --", command[0])
	case a.isWorkload(command[0]) && strayFlag(cmd, command) != "" && source.AsCommand(command[0]) == "":
		return fmt.Errorf("%s is a workload, and all that follows -- is taken for a command: leave out the --", command[0])
	}
	return nil
}

// strayFlag returns the first of cmd's flags that comes only after the "--".
func strayFlag(cmd *cobra.Command, command []string) string {
	for _, word := range command {
		given, _, _ := strings.Cut(word, "=")
		flag := cmd.Flags().Lookup(strings.TrimPrefix(given, "--"))
		if given == "-o" {
			flag = cmd.Flags().ShorthandLookup("o")
		}
		if flag != nil && strings.HasPrefix(given, "-") && !flag.Changed {
			return given
		}
	}
	return ""
}

// noteStrayFlag only warns, since the program may have a flag of the same name.
func (a *App) noteStrayFlag(cmd *cobra.Command, command []string) {
	if flag := strayFlag(cmd, command); flag != "" {
		a.progress().Notice(flag + " follows --, so it goes to the program: if it is meant for rbbench, put it before the --")
	}
}

// forgottenDashes explains operands that look like a command, or is nil.
func (a *App) forgottenDashes(cmd *cobra.Command, operands []string) error {
	if len(operands) == 0 || !strings.HasSuffix(cmd.Use, commandUse) || a.isWorkload(operands[0]) {
		return nil
	}
	start := source.AsCommand(operands[0])
	if start == "" {
		return nil
	}
	line := strings.TrimSpace(start + " " + shellquote.Join(operands[1:]...))
	return fmt.Errorf("a program's command goes last, after --: try %s -- %s", cmd.CommandPath(), line)
}

// checkOneGame refuses a workload beside a command, and a folder for no command.
func checkOneGame(operands []string, program source.Command) error {
	switch {
	case len(operands) > 0 && len(program.Args) > 0:
		return fmt.Errorf("%s and the command after -- both name the game: give one", operands[0])
	case program.Dir != "" && len(program.Args) == 0:
		return errors.New("--command-dir needs a command: put one last, after --")
	}
	return nil
}
