package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/units"
	"github.com/rbbench/rbbench/replay"
)

var inspectCommand = command{
	name: "inspect", operands: "FILE", min: 1, max: 1,
	summary:  "describe a recording",
	examples: []string{"inspect match.slp", "inspect inputs.csv --json"},
	define: func(a *App, flags *pflag.FlagSet) action {
		asJSON := flags.Bool("json", false, "print the figures as JSON")
		return func(_ context.Context, operands []string) (int, error) {
			recording, err := replay.Open(operands[0])
			if err != nil {
				return 0, err
			}
			for _, text := range recording.Notices {
				a.progress().Notice(text)
			}
			if *asJSON {
				return exitPass, printJSON(a.Stdout, recording.Stats())
			}
			return exitPass, a.printStats(recording.Stats())
		}
	},
}

func (a *App) printStats(s replay.Stats) error {
	w := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "format\t%s\n", strings.TrimSpace(s.Format+" "+s.Version))
	fmt.Fprintf(w, "players\t%d, with %s of input each\n", s.Players, units.Count(s.InputSize, "byte"))
	fmt.Fprintf(w, "frames\t%d, numbered from %d in the file\n", s.Frames, s.FirstFrame)
	fmt.Fprintf(w, "rollbacks\t%d, which resimulate %s\n", s.Rollbacks, units.Count(s.ResimulatedFrames, "frame"))
	for _, depth := range slices.Sorted(maps.Keys(s.Depths)) {
		fmt.Fprintf(w, "  depth %d\t%d\n", depth, s.Depths[depth])
	}
	for _, port := range s.Ports {
		fmt.Fprintf(w, "port %d\t%s\n", port, units.Count(s.ButtonChanges[port], "button change"))
	}
	return w.Flush()
}

type listedWorkload struct {
	Name        string        `json:"name"`
	Description string        `json:"description"`
	Players     int           `json:"players"`
	InputSize   int           `json:"input_size"`
	Params      []listedParam `json:"params"`
}

type listedParam struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Default     string   `json:"default"`
	Choices     []string `json:"choices,omitempty"`
	Min         int      `json:"min,omitempty"`
	Max         int      `json:"max,omitempty"`
}

var listCommand = command{
	name: "list", operands: "[WORKLOAD]", max: 1,
	summary:  "list the workloads and their parameters",
	examples: []string{"list", "list model.toml --json"},
	define: func(a *App, flags *pflag.FlagSet) action {
		asJSON := flags.Bool("json", false, "print the list as JSON")
		return func(_ context.Context, operands []string) (int, error) {
			workloads := a.Workloads
			if len(operands) > 0 {
				w, err := child.Find(a.Workloads, operands[0])
				if err != nil {
					return 0, err
				}
				workloads = []game.Workload{w}
			}
			list := struct {
				Workloads []listedWorkload `json:"workloads"`
			}{[]listedWorkload{}}
			for _, w := range workloads {
				listed := listedWorkload{w.Name, w.Description, w.Players, w.InputSize, []listedParam{}}
				for _, p := range w.Params {
					listed.Params = append(listed.Params, listedParam(p))
				}
				list.Workloads = append(list.Workloads, listed)
			}
			if *asJSON {
				return exitPass, printJSON(a.Stdout, list)
			}
			return exitPass, a.printWorkloads(list.Workloads)
		}
	},
}

func (a *App) printWorkloads(workloads []listedWorkload) error {
	w := tabwriter.NewWriter(a.Stdout, 0, 0, 2, ' ', 0)
	for i, workload := range workloads {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%s (%s)  %s", workload.Name, units.Count(workload.Players, "player"), workload.Description)))
		for _, p := range workload.Params {
			values := strings.Join(p.Choices, ", ")
			if values == "" && p.Min < p.Max {
				values = fmt.Sprintf("%d to %d", p.Min, p.Max)
			}
			fmt.Fprintf(w, "  --set %s=%s\t%s\t%s\n", p.Name, p.Default, values, p.Description)
		}
	}
	return w.Flush()
}
