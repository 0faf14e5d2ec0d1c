package config

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
	"github.com/rbbench/rbbench/internal/wording"
)

const maxScenarios = 1000

type scenario struct {
	name string
	Layer
}

var (
	folderName = regexp.MustCompile(`^[\pL\pN]([\pL\pM\pN_. +-]{0,58}[\pL\pM\pN_+-])?$`)
	// Windows's devices, and what a result folder holds.
	reservedName = regexp.MustCompile(`(?i)^((con|prn|aux|nul|com\d|lpt\d)(\..*)?|profiles|paused|interrupted|.*\.(json|xml|md|html|csv|bin|png|txt|toml))$`)
)

func (f *File) readScenarios(list tomlfile.Node) error {
	if list.Kind != tomlfile.List {
		return list.Errorf("scenario is not a list of tables: head each one [[scenario]], and give it a name")
	}
	for _, table := range list.Children {
		if len(f.scenarios) == maxScenarios {
			return table.Errorf("there are more than %d scenarios: split the file", maxScenarios)
		}
		var s scenario
		if err := f.readLayer(&s.Layer, table, "name"); err != nil {
			return err
		}
		n, found := lookUp(table, "name")
		s.name = norm.NFC.String(strings.TrimSpace(n.Text))
		switch {
		case !found:
			return table.Errorf(`the scenario has no name: add name = "..."`)
		case !folderName.MatchString(s.name):
			return n.Errorf("scenario name %.70q cannot name a folder: want up to 60 letters and digits, with any of - _ + . and spaces between them", s.name)
		case reservedName.MatchString(s.name):
			return n.Errorf("scenario name %q is taken, by a result's own files or by Windows: choose another", s.name)
		case f.find(s.name) >= 0:
			return n.Errorf("two scenarios are named %q, letter case aside: rename one", s.name)
		}
		f.scenarios = append(f.scenarios, s)
	}
	return nil
}

func (f *File) find(name string) int {
	return slices.IndexFunc(f.scenarios, func(s scenario) bool { return strings.EqualFold(s.name, norm.NFC.String(name)) })
}

// Draft returns the settings of the named scenario, or those of the top level if
// the file has no such scenario.
func (f *File) Draft(name string, flags Layer) Draft {
	if i := f.find(name); i >= 0 {
		return layered(f.scenarios[i].name, f.top, f.scenarios[i].Layer, flags)
	}
	return layered("", f.top, flags)
}

// Select returns the runs that a command line asks for: the named scenarios,
// or all of them, less those of another workload than the one in flags. With
// none left, it is one run on the top-level settings.
func (f *File) Select(workloads source.Catalog, names []string, flags Layer) ([]Draft, error) {
	var all []string
	for _, s := range f.scenarios {
		all = append(all, s.name)
	}
	picked := map[int]bool{}
	for _, name := range names {
		switch {
		case f.path == "":
			return nil, fmt.Errorf("no scenario %q: there is no %s here, so name a file with --config", name, DefaultPath)
		case f.find(name) < 0:
			return nil, fmt.Errorf("%s has no scenario %q: %s", f.path, name, wording.Hint(name, all))
		}
		picked[f.find(name)] = true
	}
	var runs []Draft
	for i, s := range f.scenarios {
		if len(names) > 0 && !picked[i] {
			continue
		}
		own, asked := f.Draft(s.name, Layer{}), f.Draft(s.name, flags)
		if own.Name == "" && len(own.command.Args) == 0 && len(workloads) > 0 {
			own.Name = workloads[0].Name
		}
		if !flags.namesGame() || own.sameGame(asked) {
			runs = append(runs, asked)
		} else if picked[i] {
			return nil, fmt.Errorf("scenario %s runs %s, not %s: leave out the workload or --scenario", s.name, own.Game(workloads).Name(), asked.Game(workloads).Name())
		}
	}
	if len(runs) == 0 {
		runs = append(runs, f.Draft("", flags))
	}
	return runs, nil
}

func (d *Draft) sameGame(other Draft) bool {
	if len(d.command.Args) > 0 || len(other.command.Args) > 0 {
		return source.SameCommand(d.command, other.command)
	}
	a, b := d.Name, other.Name
	if a == b || !source.Named(a).File() {
		return a == b
	}
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
