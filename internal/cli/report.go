package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

var reportCommand = command{
	name: "report", operands: "DIR...", min: 1, max: -1,
	summary:  "render stored results again, or merge the shards of a soak",
	examples: []string{"report rbbench-out", "report shard-1 shard-2 -o merged"},
	define: func(a *App, flags *pflag.FlagSet) action {
		asJSON := flags.Bool("json", false, "print the result as JSON; several go in a list named results")
		var out string
		flags.VarP(path(&out, "DIR"), "out", "o", "write the merged soak into this folder (default "+mergedDir+")")
		return func(_ context.Context, operands []string) (int, error) {
			if found, err := a.reportSoaks(operands, out, *asJSON); found || err != nil {
				return exitPass, err
			}
			var dirs []string
			for _, operand := range operands {
				if dir, found := sweepDir(operand); found && len(operands) == 1 {
					return exitPass, a.reportSweep(dir, *asJSON)
				} else if found {
					return 0, fmt.Errorf("%s holds a sweep, which is rendered by itself: name it alone", operand)
				}
				found, _ := storedDirs(operand)
				dirs = append(dirs, found...)
			}
			var all struct {
				Results []*result.Result `json:"results"`
			}
			for _, dir := range dirs {
				res, err := result.Load(dir)
				if err != nil {
					return 0, err
				}
				all.Results = append(all.Results, res)
			}
			for i, res := range all.Results {
				if err := report.Write(dirs[i], res); err != nil {
					return 0, err
				}
				if *asJSON && len(dirs) > 1 {
					continue
				}
				if i > 0 {
					fmt.Fprintln(a.Stdout)
				}
				if err := a.show(res, dirs[i], *asJSON); err != nil {
					return 0, err
				}
			}
			if *asJSON && len(dirs) > 1 {
				return exitPass, printJSON(a.Stdout, all)
			}
			return exitPass, nil
		}
	},
}

// resultDir forgives naming result.json in place of its folder.
func resultDir(path string) string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.Base(path) == "result.json" {
		return filepath.Dir(path)
	}
	return path
}
