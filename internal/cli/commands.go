package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/wording"
)

// commands are in the order of the help. Each line of an Example is a command
// line without the program, and may end in " # " and its purpose.
func (a *App) commands() []*cobra.Command {
	return []*cobra.Command{
		a.runCommand(), a.gateCommand(), a.bisectCommand(), a.verifyCommand(), a.soakCommand(), a.huntCommand(), a.sweepCommand(), a.initCommand(), a.saveStateCommand(),
		a.pauseCommand(), a.reportCommand(), a.inspectCommand(), a.listCommand(), a.conformCommand(), a.completionCommand(), a.versionCommand(),
	}
}

// rootCommand builds the tree of commands. Flags keep their values, so a tree
// serves one command line.
func (a *App) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use: a.Program, Args: a.checkCommandName, Version: a.version(),
		Example: `
			run # measure the first workload; then open rbbench-out/report.html
			run -- node game.js # measure a game that is its own program
			gate --base-ref origin/main # fail if this build is slower than that commit's
			help run # every flag of a command, with examples`,
		Annotations:      map[string]string{cobra.CommandDisplayNameAnnotation: a.displayName()},
		PersistentPreRun: a.prepareCompletion,
		RunE: func(root *cobra.Command, _ []string) error {
			a.printProgramHelp(a.Stderr, root)
			return exitError(exitUsage)
		},
		SilenceUsage: true,
	}
	root.SetOut(a.Stdout)
	root.SetErr(io.Discard) // Run prints the errors
	root.SetHelpFunc(a.printHelp)
	root.SetFlagErrorFunc(a.explainFlagError)
	root.SetVersionTemplate("{{.Version}}\n")
	root.Flags().Bool("version", false, "print the version") // cobra's own would take -v too
	root.Flags().SetInterspersed(false)                      // so that a mistyped command is reported, and not its flags
	root.AddCommand(a.commands()...)
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = a.checkCommandName // cobra's own exits with 0 on an unknown one
	return root
}

func (a *App) execute(ctx context.Context, args []string) error {
	if err := a.Workloads.Check(); err != nil {
		return err
	}
	// On Windows, cobra would refuse to run when started from Explorer.
	cobra.MousetrapHelpText = ""
	// cobra adds pflag's global flags to every command. Those belong to the user's
	// program, and one with -o or -h would cause a panic.
	globalFlags := pflag.CommandLine
	pflag.CommandLine = pflag.NewFlagSet(a.Program, pflag.ContinueOnError)
	defer func() { pflag.CommandLine = globalFlags }()

	args = append([]string{}, args...) // given nil, cobra reads os.Args
	if len(args) > 0 && args[0] == "-version" {
		args[0] = "--version"
	}
	root := a.rootCommand()
	if cmd, rest, err := root.Find(args); err == nil && cmd != root {
		if err := checkDashes(cmd.Flags(), rest); err != nil {
			return err
		}
	}
	root.SetArgs(args)
	return root.ExecuteContext(ctx)
}

// withAction sets what cmd does once its flags are parsed.
func withAction(cmd *cobra.Command, action func(ctx context.Context, operands []string) (exit int, err error)) *cobra.Command {
	cmd.Flags().SortFlags = false
	cmd.RunE = func(cmd *cobra.Command, operands []string) error {
		exit, err := action(cmd.Context(), operands)
		if err == nil && exit != exitPass {
			return exitError(exit)
		}
		return err
	}
	return cmd
}

// operandCount is cobra.RangeArgs with an error that shows the usage line.
func operandCount(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, operands []string) error {
		if len(operands) < least || len(operands) > most {
			return fmt.Errorf("got %q: want %s", strings.Join(append([]string{cmd.Name()}, operands...), " "), cmd.UseLine())
		}
		return nil
	}
}

func (a *App) checkCommandName(_ *cobra.Command, words []string) error {
	var names []string
	for _, cmd := range a.commands() {
		names = append(names, cmd.Name())
	}
	if len(words) == 0 || words[0] == "help" || slices.Contains(names, words[0]) {
		return nil
	}
	return fmt.Errorf("no command %q: %s", words[0], wording.Hint(words[0], names))
}

// explainFlagError adds the cure to the error for an unknown flag.
func (a *App) explainFlagError(cmd *cobra.Command, err error) error {
	if cmd.Flags().Changed("help") { // as in -help, which pflag reads as -h -e -l -p
		return pflag.ErrHelp
	}
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return err
	}
	if forgotten := a.forgottenDashes(cmd, cmd.Flags().Args()); forgotten != nil {
		return fmt.Errorf("%w: %w …", err, forgotten)
	}
	var names []string
	cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	if name, found := wording.Closest(unknown.GetSpecifiedName(), names); found {
		return fmt.Errorf("%w: did you mean --%s?", err, name) //nolint:staticcheck // a question ends in its mark
	}
	return fmt.Errorf("%w: see %s --help", err, cmd.CommandPath())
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
