package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/soak"
	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

func (a *App) reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "report DIR...", Args: operandCount(1, math.MaxInt),
		Short: "render a result again, show the trend of many, or merge the shards of a soak or a hunt",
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
		switch dir := folderOf(operand, "sweep.json"); {
		case !holds(dir, "sweep.json") || dir == operand && (holds(dir, "result.json") || holds(dir, store.IndexFile)):
		case len(operands) > 1:
			return fmt.Errorf("%s holds a sweep, which is rendered by itself: name it alone", operand)
		case out != "":
			return inPlace(operand)
		default:
			return renderOne(a, dir, store.Sweep, asJSON, result.LoadSweep, report.WriteSweep, report.Printer.Sweep)
		}
	}
	only := resultDir(operands[0])
	if _, gate := store.ReadIndex(only); len(operands) == 1 && (gate || holds(only, "result.json")) {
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
		if err == nil {
			err = store.CheckReport(dir, store.KindOf(res))
		}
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
		if err := show(a, res, dirs[i], asJSON, report.Printer.Result); err != nil {
			return err
		}
	}
	if asJSON && len(dirs) > 1 {
		return printJSON(a.Stdout, all)
	}
	return nil
}

// renderOne renders the sweep or the soak in dir again.
func renderOne[T any](a *App, dir string, kind *store.Kind, asJSON bool, load func(string) (*T, error), write func(string, *T) error, summary func(report.Printer, io.Writer, *T) error) error {
	stored, err := load(dir)
	if err == nil {
		err = store.CheckReport(dir, kind)
	}
	if err == nil {
		err = write(dir, stored)
	}
	if err != nil {
		return err
	}
	return show(a, stored, dir, asJSON, summary)
}

// mergedDir is where shards are merged without -o. It is not the default of
// soak, where one of them may lie.
const mergedDir = "rbbench-soak"

// reportSoaks renders a soak again or merges several. Some operand must name one.
func (a *App) reportSoaks(operands []string, out string, asJSON bool) error {
	var dirs, others []string
	for _, operand := range operands {
		soaks := soakDirs(operand, cmp.Or(out, mergedDir))
		dirs = append(dirs, soaks...)
		if len(soaks) == 0 {
			others = append(others, operand)
		}
	}
	switch {
	case len(others) > 0:
		return fmt.Errorf("%s holds no soak.json, so it cannot be merged with the soak in %s: leave it out", others[0], dirs[0])
	case len(dirs) == 1 && out == "" && sameDir(dirs[0], folderOf(operands[0], "soak.json")):
		return renderOne(a, dirs[0], store.Soak, asJSON, result.LoadSoak, report.WriteSoak, report.Printer.Soak)
	}
	out = cmp.Or(out, mergedDir)
	if slices.ContainsFunc(dirs, func(dir string) bool { return sameDir(dir, out) }) {
		return fmt.Errorf("the merged soak would replace %s, which is one of its parts: name another folder with -o", out)
	}
	stage, err := store.Prepare(out, store.Soak)
	if err != nil {
		return err
	}
	defer stage.Discard()
	res, err := soak.Merge(dirs, stage.Dir())
	if err != nil {
		return stage.Explain(err)
	}
	return a.publishSoak(stage, res, out, asJSON)
}

// trendDir is where a trend goes without -o.
const trendDir = "rbbench-trend"

func (a *App) reportTrend(ctx context.Context, found *search, out string, asJSON bool) error {
	out = cmp.Or(out, trendDir)
	if err := store.CheckTrend(out); err != nil {
		return err
	}
	var trend report.Trend
	for _, dir := range found.results {
		res, err := result.LoadSummary(dir)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
		if res.Triage != nil {
			found.others = append(found.others, dir)
		} else {
			trend.Add(dir, res)
		}
	}
	if others := found.others; len(others) > 0 {
		a.progress().Notice(fmt.Sprintf("a trend takes no sweep, soak or triage: left out %s, such as %q", wording.Count(len(others), "folder"), others[0]))
	}
	if err := report.WriteTrend(out, &trend); err != nil {
		return err
	}
	return show(a, &trend, out, asJSON, report.Printer.Trend)
}
