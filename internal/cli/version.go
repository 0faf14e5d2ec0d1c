package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/machine"
)

func (a *App) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use: "version", Args: operandCount(0, 0), DisableFlagsInUseLine: true,
		Short:   "print the version, as --version does",
		Example: "version",
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(a.Stdout, cmd.Root().Version)
			return err
		},
	}
}

func (a *App) version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = new(debug.BuildInfo)
	}
	return fmt.Sprintf("%s %s %s/%s", versionText(a.Program, info), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// versionText names the version of rbbench, after that of a user's program. The
// commit is the main module's.
func versionText(program string, info *debug.BuildInfo) string {
	mainVersion := moduleVersion(&info.Main)
	for _, s := range info.Settings {
		// A pseudo-version has the commit in it already.
		if commit := fmt.Sprintf("%.12s", s.Value); s.Key == "vcs.revision" && !strings.Contains(mainVersion, commit) {
			mainVersion += " (commit " + commit + ")"
		}
	}
	for _, m := range info.Deps {
		if m.Path == machine.Module {
			return program + " " + mainVersion + "\nrbbench " + moduleVersion(m)
		}
	}
	return "rbbench " + mainVersion
}

func moduleVersion(m *debug.Module) string {
	if m.Replace != nil {
		return moduleVersion(m.Replace) + " from " + m.Replace.Path
	}
	return cmp.Or(m.Version, "(devel)")
}
