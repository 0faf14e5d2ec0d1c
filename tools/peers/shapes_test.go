//go:build unix

package main

import "testing"

var diamond = shape{{steps: 1}, {steps: 10, after: []int{0}}, {steps: 2, after: []int{0}}, {steps: 1, after: []int{1, 2}}}

func TestBoundIsTheLargerOfPathAndShare(t *testing.T) {
	if got := diamond.bound(); got != 12 {
		t.Errorf("a diamond's bound is %v, want its critical path of 12", got)
	}
	if got := (shape{{steps: 4}, {steps: 4}, {steps: 4}}).bound(); got != 6 {
		t.Errorf("the bound of independent tasks is %v, want half their work of 12", got)
	}
}

func TestCheckOrder(t *testing.T) {
	if err := diamond.checkOrder([]int{0, 2, 1, 3}); err != nil {
		t.Error(err)
	}
	for _, order := range [][]int{{0, 1, 2}, {0, 1, 1, 2}, {0, 1, 3, 2}, {0, 1, 2, -1}} {
		if diamond.checkOrder(order) == nil {
			t.Errorf("order %v was accepted", order)
		}
	}
}
