package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/result"
	"github.com/rbbench/rbbench/workloads"
)

const tableStart, tableEnd = "<!-- measured by make tutorial -->\n", "<!-- end -->\n"

// techniqueTable sweeps each of the fighter's switches from both presets.
func (s shell) techniqueTable(page string) (string, error) {
	before, rest, started := strings.Cut(page, tableStart)
	_, after, ended := strings.Cut(rest, tableEnd)
	if !started || !ended {
		return "", errors.New("it has no place marked for the table")
	}
	if _, err := s.run("rm -f rbbench.toml"); err != nil { // the tutorial's
		return "", err
	}
	table := "| Switch | Changed from | To | In `naive`: median tick | In `shipped`: median tick | In `shipped`: longest tick |\n|---|---|---|---|---|---|\n"
	for _, p := range workloads.All()[0].Params {
		if p.Default != "preset" {
			continue
		}
		choices := p.Choices[1:]
		naive, err := s.sweep("naive", p.Name, choices, 90)
		if err != nil {
			return "", err
		}
		shipped, err := s.sweep("shipped", p.Name, choices, 300) // with the super
		if err != nil {
			return "", err
		}
		for i := 1; i < len(choices); i++ {
			table += fmt.Sprintf("| `%s` | `%s` | `%s` | %s | %s | %.1f → %.1f |\n", p.Name, choices[0], choices[i],
				change(naive[0], naive[i]), change(shipped[0], shipped[i]), ms(shipped[0].Tick.Max), ms(shipped[i].Tick.Max))
		}
	}
	return before + tableStart + table + tableEnd + after, nil
}

func (s shell) sweep(preset, name string, choices []string, ticks int) ([]result.Variant, error) {
	command := fmt.Sprintf("rbbench sweep fighter --budget off --ticks %d --set preset=%s --set %s=%s -o sweep", ticks, preset, name, strings.Join(choices, ","))
	if name == "particles" {
		command += " --set cache=off" // or it would override the mode
	}
	if _, err := s.run(command); err != nil {
		return nil, err
	}
	sweep, err := result.LoadSweep(filepath.Join(s.dir, "sweep"))
	if err != nil {
		return nil, err
	}
	for _, v := range sweep.Variants[1:] {
		if v.AgainstFirst == nil || !v.AgainstFirst.SameChecksum {
			return nil, fmt.Errorf("%s=%s changes the gameplay of %s", name, v.Value, preset)
		}
	}
	return sweep.Variants, nil
}

// change is in bold if it is clear of the noise.
func change(first, v result.Variant) string {
	d := v.AgainstFirst
	text := fmt.Sprintf("%+.2f ± %.2f", ms(d.Time), (d.High-d.Low)/2*ms(first.Tick.P50))
	text = strings.Replace(text, "-", "−", 1)
	if d.WithinNoise {
		return text
	}
	return "**" + text + "**"
}

func ms(ns int64) float64 { return float64(ns) / 1e6 }
