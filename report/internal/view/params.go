package view

import (
	"slices"
	"strings"

	"github.com/rbbench/rbbench/result"
)

// Param is a parameter with the value that was in force.
type Param struct {
	Name, Value string
	// SetTo is the word that stood for the value, such as "preset", or is empty.
	SetTo string
}

// Params lists the parameters of one run, or of a sweep's variants. Where those
// differ, it gives each value once.
func Params(runs ...result.Settings) (params []Param) {
	for _, p := range runs[0].Params {
		param := Param{Name: p.Name}
		var values []string
		for _, s := range runs {
			value, _ := valueOf(s.Params, p.Name)
			if inForce, ok := valueOf(s.Resolved, p.Name); ok && inForce != value {
				param.SetTo, value = value, inForce
			}
			if !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
		param.Value = strings.Join(values, ", ")
		params = append(params, param)
	}
	return params
}

func valueOf(settings []result.Setting, name string) (value string, found bool) {
	for _, s := range settings {
		if s.Name == name {
			return s.Value, true
		}
	}
	return "", false
}
