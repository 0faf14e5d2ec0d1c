//go:build !linux

package scheduler

// Outside Linux, the system alone decides where threads run.
type placement struct{}

func (*placement) begin()         {}
func (*placement) moveToFreeCPU() {}

func yieldCPU() {}
