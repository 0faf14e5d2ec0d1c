// Package busy keeps cores busy, as other tenants of a CI machine do. It is
// for the programs that calibrate rbbench.
package busy

import (
	"io"
	"os"
	"os/exec"
)

const variable = "RBBENCH_BUSY"

// SpinIfAsked returns at once unless Start started this process. Then it spins
// until its parent stops it or dies.
func SpinIfAsked() {
	if os.Getenv(variable) == "" {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	for x := uint64(1); x != 0; { // never, as the multiplier is odd
		x *= 0x9e3779b97f4a7c15
	}
}

// Start launches n busy copies of this program, and returns what ends them.
func Start(n int) (stop func(), err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var commands []*exec.Cmd
	stop = func() {
		for _, c := range commands {
			_ = c.Process.Kill()
			_ = c.Wait() // killed, as asked
		}
	}
	for range n {
		c := exec.Command(self)
		c.Env = append(os.Environ(), variable+"=1")
		_, err = c.StdinPipe() // which closes if this process dies
		if err == nil {
			err = c.Start()
		}
		if err != nil {
			stop()
			return nil, err
		}
		commands = append(commands, c)
	}
	return stop, nil
}
