package crosscheck

import (
	"slices"
	"strconv"

	"github.com/rbbench/rbbench/result"
)

// Difference is a setting with a value for each result. An empty one is unset.
type Difference struct {
	Name   string    `json:"name"`
	Values [2]string `json:"values"`
}

func differences(a, b *result.Result) []Difference {
	list := []Difference{}
	for side, res := range []*result.Result{a, b} {
		for _, s := range circumstances(res) {
			i := slices.IndexFunc(list, func(d Difference) bool { return d.Name == s.Name })
			if i < 0 {
				i, list = len(list), append(list, Difference{Name: s.Name})
			}
			list[i].Values[side] = s.Value
		}
	}
	return slices.DeleteFunc(list, func(d Difference) bool { return d.Values[0] == d.Values[1] })
}

// circumstances lists what could change a game's results, likeliest first.
func circumstances(r *result.Result) []result.Setting {
	var list []result.Setting
	add := func(name, value string) { list = append(list, result.Setting{Name: name, Value: value}) }
	if len(r.Settings.Command) > 0 { // Go built only rbbench
		add("command", r.Settings.Source)
		add("command's files", r.Build.CommandHash)
	} else {
		list = slices.Clone(r.Build.Settings)
		add("go", r.Build.Go)
	}
	commit := r.Build.Commit
	if r.Build.Modified {
		commit += " (modified)"
	}
	add("commit", commit)
	add("library", r.Build.LibraryHash)
	add("system", r.Machine.OS+"/"+r.Machine.Arch)
	add("cpu", r.Machine.CPU)
	add("cores", strconv.Itoa(r.Machine.Cores))
	add("workers", strconv.Itoa(r.Settings.Workers))
	add("content", r.Settings.Content)
	for _, p := range r.Settings.Params {
		add("set."+p.Name, p.Value)
	}
	add("rbbench", r.Build.Version)
	add("executable", r.Build.Hash)
	return list
}
