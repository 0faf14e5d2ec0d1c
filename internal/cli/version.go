package cli

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/pflag"
)

const module = "github.com/rbbench/rbbench"

var versionCommand = command{
	name:     "version",
	summary:  "print the version, as --version does",
	examples: []string{"version"},
	define: func(a *App, _ *pflag.FlagSet) action {
		return func(context.Context, []string) (int, error) {
			info, ok := debug.ReadBuildInfo()
			if !ok {
				info = new(debug.BuildInfo)
			}
			_, err := fmt.Fprintln(a.Stdout, versionText(a.Program, info), runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
			return exitPass, err
		}
	},
}

// versionText names the version of rbbench, after that of a user's program. The
// commit is the main module's.
func versionText(program string, info *debug.BuildInfo) string {
	own := moduleVersion(&info.Main)
	for _, s := range info.Settings {
		// A version that Go made up has the commit in it already.
		if short := fmt.Sprintf("%.12s", s.Value); s.Key == "vcs.revision" && !strings.Contains(own, short) {
			own += " (commit " + short + ")"
		}
	}
	for _, m := range info.Deps {
		if m.Path == module {
			return program + " " + own + "\nrbbench " + moduleVersion(m)
		}
	}
	return "rbbench " + own
}

func moduleVersion(m *debug.Module) string {
	if m.Replace != nil {
		return moduleVersion(m.Replace) + " from " + m.Replace.Path
	}
	return cmp.Or(m.Version, "(devel)")
}
