package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/plan/controls"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/replay"
)

func (a *App) inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "inspect FILE", Args: operandCount(1, 1),
		Short: "describe a recording",
		Example: `
			inspect match.slp # its players, frames and depths of rollback
			inspect slow.rbclip # also a clip's build, reason, times and snapshots
			inspect inputs.csv --json # the same, for a script`,
	}
	asJSON := cmd.Flags().Bool("json", false, "print the figures as JSON")
	return withAction(cmd, func(_ context.Context, operands []string) (int, error) {
		recording, err := replay.Open(operands[0])
		if err != nil {
			return 0, err
		}
		for _, text := range recording.Notices {
			a.progress().Notice(text)
		}
		figures := inspection{recording.Stats(), figuresOf(recording)}
		if *asJSON {
			return exitPass, printJSON(a.Stdout, figures)
		}
		return exitPass, a.printStats(figures)
	})
}

// inspection is what inspect prints.
type inspection struct {
	replay.Stats
	Clip *clipFigures `json:"clip,omitempty"`
}

func (a *App) printStats(s inspection) error {
	w := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "format\t%s\n", strings.TrimSpace(s.Format+" "+s.Version))
	fmt.Fprintf(w, "players\t%d, with %s of input each\n", s.Players, wording.Count(s.InputSize, "byte"))
	fmt.Fprintf(w, "frames\t%d, numbered from %d in the file\n", s.Frames, s.FirstFrame)
	fmt.Fprintf(w, "rollbacks\t%d, which resimulate %s\n", s.Rollbacks, wording.Count(s.ResimulatedFrames, "frame"))
	for _, depth := range slices.Sorted(maps.Keys(s.Depths)) {
		fmt.Fprintf(w, "  depth %d\t%d\n", depth, s.Depths[depth])
	}
	for _, port := range s.Ports {
		fmt.Fprintf(w, "port %d\t%s\n", port, wording.Count(s.ButtonChanges[port], "button change"))
	}
	if c := s.Clip; c != nil {
		fmt.Fprintf(w, "build\t%s\n", cmp.Or(oneLine(c.Build), "(unnamed)"))
		fmt.Fprintf(w, "reason\t%s, at frame %d\n", c.Reason, c.Frame)
		fmt.Fprintf(w, "threshold\t%s\n", wording.Duration(int64(c.Threshold)))
		fmt.Fprintf(w, "ticks\t%d, of %s at the median and up to %s\n", c.Ticks, wording.Duration(int64(c.MedianTick)), wording.Duration(int64(c.LongestTick)))
		fmt.Fprintf(w, "last tick\t%s\n", wording.Duration(int64(c.LastTick)))
		for _, p := range c.LastPasses {
			fmt.Fprintf(w, "  frame %d\t%s\n", p.Frame, wording.Duration(int64(p.Time)))
		}
		for _, snapshot := range c.Snapshots {
			fmt.Fprintf(w, "snapshot\tbefore frame %d, %s in %s\n", snapshot.Frame, wording.Bytes(int64(snapshot.Bytes)), wording.Count(snapshot.Parts, "part"))
		}
	}
	return w.Flush()
}

type listedWorkload struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Players     int            `json:"players"`
	InputSize   int            `json:"input_size"`
	Rate        float64        `json:"rate,omitempty"`
	NoRollback  bool           `json:"no_rollback,omitempty"`
	Params      []listedParam  `json:"params"`
	Controls    []game.Control `json:"controls,omitempty"`
	Bot         bool           `json:"bot,omitempty"`
}

type listedParam struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Default     string   `json:"default"`
	Choices     []string `json:"choices,omitempty"`
	Min         int      `json:"min,omitempty"`
	Max         int      `json:"max,omitempty"`
}

func (a *App) listCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list [WORKLOAD]", Args: operandCount(0, 1),
		Short: "list the workloads, their parameters and their controls",
		Example: `
			list # with the values that --set takes
			list model.toml --json # of a model or a library, for a script
			list -- node game.js # of a game that is its own program`,
	}
	asJSON := cmd.Flags().Bool("json", false, "print the list as JSON")
	timeout := settings.DefaultTimeout
	cmd.Flags().Var(durationValue(&timeout), "timeout", "how long a program may take to connect")
	var program source.Command
	return a.withProgram(cmd, &program, func(ctx context.Context, operands []string) (int, error) {
		if err := checkOneGame(operands, program); err != nil {
			return 0, err
		}
		workloads := a.Workloads
		if len(operands) > 0 || len(program.Args) > 0 {
			src := source.Program(program)
			if len(operands) > 0 {
				src = a.Workloads.Named(operands[0])
			}
			_, w, err := src.Find(ctx, timeout)
			if err != nil {
				return 0, err
			}
			workloads = []game.Workload{w}
		}
		list := struct {
			Workloads []listedWorkload `json:"workloads"`
		}{[]listedWorkload{}}
		for _, w := range workloads {
			listed := listedWorkload{w.Name, w.Description, w.Players, w.InputSize, w.Rate, w.NoRollback, []listedParam{}, w.Controls, w.Bot != nil}
			for _, p := range w.Params {
				listed.Params = append(listed.Params, listedParam(p))
			}
			list.Workloads = append(list.Workloads, listed)
		}
		if *asJSON {
			return exitPass, printJSON(a.Stdout, list)
		}
		return exitPass, a.printWorkloads(list.Workloads)
	})
}

// The list's layout, in columns.
const (
	// widestSetting keeps one long name from pushing every line's values aside.
	widestSetting    = 36
	descriptionStart = 6
)

// printWorkloads gives each parameter its default and values, and below them its
// description.
func (a *App) printWorkloads(workloads []listedWorkload) error {
	var text strings.Builder
	width := textWidth(a.Stdout)
	for i, workload := range workloads {
		if i > 0 {
			text.WriteByte('\n')
		}
		facts := wording.Count(workload.Players, "player")
		if workload.Rate > 0 {
			facts += fmt.Sprintf(", %g Hz", workload.Rate)
		}
		if workload.NoRollback {
			facts += ", no rollback"
		}
		if workload.Bot {
			facts += ", with a bot"
		}
		text.WriteString(wrap(fmt.Sprintf("%s (%s)  ", workload.Name, facts), workload.Description, 4, width))
		column := 0
		for _, p := range workload.Params {
			column = max(column, min(utf8.RuneCountInString(p.setting()), widestSetting, width/2))
		}
		for _, p := range workload.Params {
			text.WriteString(wrap(p.setting(), p.values(), column, width))
			if p.Description != "" {
				text.WriteString(wrap("", p.Description, descriptionStart, width))
			}
		}
		text.WriteString(workload.controlLines(width))
	}
	_, err := io.WriteString(a.Stdout, text.String())
	return err
}

// controlLines gives each control its kind, its place and its values, with the defaults filled in.
func (w listedWorkload) controlLines(width int) string {
	layout, _ := controls.New(w.Controls, w.InputSize) // checked when the game was found
	if layout == nil {
		return ""
	}
	column := 0
	for _, f := range layout.Fields {
		column = max(column, min(utf8.RuneCountInString("  control "+f.Name+"  "), widestSetting, width/2))
	}
	var text strings.Builder
	for _, f := range layout.Fields {
		text.WriteString(wrap("  control "+f.Name+"  ", f.About(), column, width))
	}
	return text.String()
}

func (p listedParam) setting() string { return "  --set " + p.Name + "=" + p.Default + "  " }

func (p listedParam) values() string {
	switch {
	case len(p.Choices) > 0:
		return strings.Join(p.Choices, ", ")
	case p.Min < p.Max:
		return fmt.Sprintf("%d to %d", p.Min, p.Max)
	}
	return "any text"
}
