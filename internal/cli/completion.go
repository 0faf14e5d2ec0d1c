package cli

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/wording"
)

var shells = []string{"bash", "zsh", "fish", "powershell"}

// scriptableName is a name that the scripts can put into those of their functions.
var scriptableName = regexp.MustCompile(`^\w[\w.-]*$`)

// completionCommand is a function since it refers to every command, itself too.
func completionCommand() command {
	return command{
		name: "completion", operands: "SHELL", min: 1, max: 1,
		summary: "print a completion script for bash, zsh, fish or powershell",
		examples: []string{
			"completion bash > completion.bash # then source that file from ~/.bashrc; it needs the bash-completion package",
			"completion zsh > completion.zsh # then source that file from ~/.zshrc, after compinit",
			"completion fish | source # for good, put this line in ~/.config/fish/config.fish",
			"completion powershell | Out-String | Invoke-Expression # for good, put this line in $PROFILE",
		},
		define: func(a *App, _ *pflag.FlagSet) action {
			return func(_ context.Context, operands []string) (int, error) {
				if !scriptableName.MatchString(a.Program) {
					return 0, fmt.Errorf("a completion script cannot hold the name %q: rename the program with ASCII letters, digits, dots and dashes", a.Program)
				}
				script, err := a.script(operands[0])
				if err == nil {
					_, err = io.WriteString(a.Stdout, script)
				}
				return exitPass, err
			}
		},
	}
}

func (a *App) script(shell string) (_ string, err error) {
	var text strings.Builder
	switch root := a.completer(); strings.ToLower(shell) {
	case "bash":
		err = root.GenBashCompletionV2(&text, true)
	case "zsh":
		err = root.GenZshCompletion(&text)
	case "fish":
		err = root.GenFishCompletion(&text, true)
	case "powershell", "pwsh":
		err = root.GenPowerShellCompletionWithDesc(&text)
	default:
		err = fmt.Errorf("no shell %q: %s", shell, wording.Hint(shell, shells))
	}
	return flagPrefix.Replace(text.String()), err
}

// flagPrefix mends the zsh and fish scripts. They take everything from any dash
// to the last = for a flag, and so garble --set=a=b and --set my-name=b.
var flagPrefix = strings.NewReplacer("=~ '-.*='", "=~ '^-[^=]*='", "-- '-.*='", "-- '^-[^=]*='")

// isCompletionRequest reports whether a script is asking what can follow a line.
func isCompletionRequest(args []string) bool {
	return args[0] == cobra.ShellCompRequestCmd || args[0] == cobra.ShellCompNoDescRequestCmd
}

func (a *App) complete(args []string) error {
	root := a.completer()
	root.SetArgs(args)
	root.SetOut(a.Stdout)
	root.SetErr(io.Discard)
	return root.Execute()
}

// completer mirrors the commands for cobra, which has the shells' scripts and
// answers them. Its flags take any text, so a mistake earlier in the line does
// not end completion.
func (a *App) completer() *cobra.Command {
	root := &cobra.Command{Use: a.Program, CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true}}
	root.Flags().Bool("version", false, "print the version")
	for _, c := range commands() {
		mirror := &cobra.Command{Use: c.name, Short: c.summary, Run: func(*cobra.Command, []string) {}}
		mirror.ValidArgsFunction = func(_ *cobra.Command, operands []string, word string) ([]string, cobra.ShellCompDirective) {
			return a.operandOffer(c, operands).answer(word)
		}
		flags, _ := a.flagsOf(c)
		flags.VisitAll(func(f *pflag.Flag) {
			if !f.Hidden {
				a.mirrorFlag(mirror, f)
			}
		})
		root.AddCommand(mirror)
	}
	return root
}

func (a *App) mirrorFlag(mirror *cobra.Command, f *pflag.Flag) {
	kind, usage := pflag.UnquoteUsage(f)
	switch flags := mirror.Flags(); {
	case isSwitch(f):
		flags.BoolP(f.Name, f.Shorthand, false, usage)
		return
	case slices.Contains([]string{"set", "limit", "scenario"}, f.Name): // offered again once given
		flags.StringArrayP(f.Name, f.Shorthand, nil, usage)
	default:
		flags.StringP(f.Name, f.Shorthand, "", usage)
	}
	mirror.Flags().Lookup(f.Name).NoOptDefVal = f.NoOptDefVal
	// It fails only for a flag that is missing or has one already.
	_ = mirror.RegisterFlagCompletionFunc(f.Name, func(_ *cobra.Command, operands []string, word string) ([]string, cobra.ShellCompDirective) {
		return a.valueOffer(partialLine{mirror.Flags(), operands}, f.Name, kind, word).answer(word)
	})
}

// answer keeps the candidates that word begins, and tells the shell how to go on.
func (o offer) answer(word string) (lines []string, directive cobra.ShellCompDirective) {
	if o.folders {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	open := false
	for _, c := range o.candidates {
		if strings.HasPrefix(c.text, word) && oneLine(c.text) == c.text {
			lines = append(lines, strings.TrimSuffix(c.text+"\t"+oneLine(c.description), "\t"))
			open = open || strings.HasSuffix(c.text, "=") || strings.HasSuffix(c.text, ".")
		}
	}
	if len(lines) > 0 || !o.files {
		directive |= cobra.ShellCompDirectiveNoFileComp
	}
	if open {
		directive |= cobra.ShellCompDirectiveNoSpace
	}
	return lines, directive
}
