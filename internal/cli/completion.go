package cli

import (
	"fmt"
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

func (a *App) completionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "completion SHELL", Args: operandCount(1, 1), DisableFlagsInUseLine: true,
		Short: "print a completion script for bash, zsh, fish or powershell",
		Example: `
			completion bash > completion.bash # then source that file from ~/.bashrc; it needs the bash-completion package
			completion zsh > completion.zsh # then source that file from ~/.zshrc, after compinit
			completion fish | source # for good, put this line in ~/.config/fish/config.fish
			completion powershell | Out-String | Invoke-Expression # for good, put this line in $PROFILE`,
		RunE: a.printCompletionScript,
	}
}

func (a *App) printCompletionScript(cmd *cobra.Command, operands []string) (err error) {
	if !scriptableName.MatchString(a.Program) {
		return fmt.Errorf("a completion script cannot hold the name %q: rename the program with ASCII letters, digits, dots and dashes", a.Program)
	}
	var script strings.Builder
	switch shell := operands[0]; strings.ToLower(shell) {
	case "bash":
		err = cmd.Root().GenBashCompletionV2(&script, true)
	case "zsh":
		err = cmd.Root().GenZshCompletion(&script)
	case "fish":
		err = cmd.Root().GenFishCompletion(&script, true)
	case "powershell", "pwsh":
		err = cmd.Root().GenPowerShellCompletionWithDesc(&script)
	default:
		err = fmt.Errorf("no shell %q: %s", shell, wording.Hint(shell, shells))
	}
	if err == nil {
		_, err = flagPrefixFix.WriteString(a.Stdout, script.String())
	}
	return err
}

// flagPrefixFix mends the zsh and fish scripts. They take everything from any dash
// to the last = for a flag, and so garble --set=a=b and --set my-name=b.
var flagPrefixFix = strings.NewReplacer("=~ '-.*='", "=~ '^-[^=]*='", "-- '-.*='", "-- '^-[^=]*='")

// prepareCompletion readies the commands when a script asks what can follow a
// line. It does so only then, since cobra keeps flags' completions for good.
func (a *App) prepareCompletion(request *cobra.Command, line []string) {
	if request.Name() != cobra.ShellCompRequestCmd {
		return
	}
	for _, cmd := range request.Root().Commands() {
		if strings.Contains(cmd.Use, "-- COMMAND") && slices.Contains(line[:len(line)-1], "--") {
			cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault) // a program's words may be any files
		} else if cmd.ValidArgsFunction == nil { // help has its own
			cmd.ValidArgsFunction = a.completeOperand
		}
		cmd.Flags().SortFlags = true
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			var kind string
			kind, f.Usage = pflag.UnquoteUsage(f)
			if v, ok := f.Value.(*value); ok {
				// A mistake earlier in the line must not end completion.
				v.set = func(string) error { return nil }
				if f.Name == "set" || f.Name == "limit" {
					v.kind = "stringArray" // which cobra offers again once given
				}
			}
			// It fails only for a flag that is missing or has one already.
			_ = cmd.RegisterFlagCompletionFunc(f.Name, a.completeValue(f.Name, kind))
		})
	}
}
