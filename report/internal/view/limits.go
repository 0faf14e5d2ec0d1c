package view

import (
	"github.com/rbbench/rbbench/budget"
	"github.com/rbbench/rbbench/result"
)

// Limit is a budget as a chart draws it.
type Limit struct {
	Name string `json:"name"`
	Time int64  `json:"ns"`
}

// Limits returns the budgets on one quantity, which its chart and no other shows.
func Limits(r *result.Result, quantity string) (list []Limit) {
	// The settings have this one even if the run stopped before it was judged.
	if quantity == budget.Tick && r.Settings.Budget > 0 {
		list = append(list, Limit{"budget", r.Settings.Budget})
	}
	for _, c := range r.Checks {
		switch limited, stat := splitCheck(c); {
		case limited != quantity || c.Limit <= 0:
		case quantity == budget.Tick && stat == "max":
		case quantity == budget.Tick:
			list = append(list, Limit{stat + " budget", c.Limit})
		default:
			list = append(list, Limit{c.Name + " budget", c.Limit})
		}
	}
	return list
}
