package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

func (a *App) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "report DIR...", Args: operandCount(1, math.MaxInt),
		Short: "render a result again, show the trend of many, or merge the shards of a soak",
		Example: `
			report rbbench-out
			report history -o trend
			report monday tuesday --json
			report shard-1 shard-2 -o merged`,
	}
	flags := cmd.Flags()
	asJSON := flags.Bool("json", false, "print the result or the trend as JSON; a gate's scenarios go in a list named results")
	var out string
	flags.VarP(nonEmptyValue(&out, "DIR"), "out", "o", "the folder for a trend (default "+trendDir+") or a merged soak (default "+mergedDir+")")
	return withAction(cmd, func(ctx context.Context, operands []string) (int, error) {
		return exitPass, a.report(ctx, operands, out, *asJSON)
	})
}

func (a *App) report(ctx context.Context, operands []string, out string, asJSON bool) error {
	found := findResults(operands)
	// A soak that lies among results does not make the folder one of shards.
	among := slices.ContainsFunc(found.results, func(dir string) bool { return holds(dir, "result.json") })
	for _, operand := range operands {
		if soaks := soakDirs(operand, cmp.Or(out, mergedDir)); len(soaks) > 0 && (!among || holds(operand, "soak.json")) {
			return a.reportSoaks(operands, out, asJSON)
		}
	}
	for _, operand := range operands {
		if dir, sweep := sweepDir(operand); sweep && len(operands) > 1 {
			return fmt.Errorf("%s holds a sweep, which is rendered by itself: name it alone", operand)
		} else if sweep && out != "" {
			return inPlace(operand)
		} else if sweep {
			return a.reportSweep(dir, asJSON)
		}
	}

	only := resultDir(operands[0])
	if _, gate := readIndex(only); len(operands) == 1 && (gate || holds(only, "result.json")) {
		if out != "" {
			return inPlace(operands[0])
		}
		dirs, _ := storedDirs(operands[0])
		return a.renderAgain(dirs, asJSON)
	}
	if len(found.results) == 0 {
		return fmt.Errorf("%s holds no result of a run or a gate: name the folders that they wrote with -o, or one that holds those", operands[0])
	} else if len(found.results) == 1 && out == "" {
		return a.renderAgain(found.results, asJSON)
	}
	return a.reportTrend(ctx, found, out, asJSON)
}

func inPlace(operand string) error {
	return fmt.Errorf("%s is rendered where it lies, and -o is for a trend or merged soaks: leave -o out, or name more results", operand)
}

// renderAgain loads every result before it writes to any.
func (a *App) renderAgain(dirs []string, asJSON bool) error {
	var all struct {
		Results []*result.Result `json:"results"`
	}
	for _, dir := range dirs {
		res, err := result.Load(dir)
		if err != nil {
			return err
		}
		all.Results = append(all.Results, res)
	}
	for i, res := range all.Results {
		if err := report.Write(dirs[i], res); err != nil {
			return err
		}
		if asJSON && len(dirs) > 1 {
			continue
		}
		if i > 0 {
			fmt.Fprintln(a.Stdout)
		}
		if err := a.show(res, dirs[i], asJSON); err != nil {
			return err
		}
	}
	if asJSON && len(dirs) > 1 {
		return printJSON(a.Stdout, all)
	}
	return nil
}

// resultDir forgives naming result.json in place of its folder.
func resultDir(path string) string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && filepath.Base(path) == "result.json" {
		return filepath.Dir(path)
	}
	return path
}
