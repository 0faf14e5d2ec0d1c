//go:build unix

package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A contender is one scheduler in a process of its own.
type contender struct {
	name    string
	idioms  []string // nil for ours, whose idioms depend on the trial
	cpp     bool
	command *exec.Cmd
	in      io.WriteCloser
	out     *bufio.Reader

	// The process's CPU time at its last reply, and what it has used between
	// requests since its first.
	lastCPU, idleCPU int
}

func (c *contender) start() (err error) {
	c.command.Stderr = os.Stderr
	if c.in, err = c.command.StdinPipe(); err != nil {
		return err
	}
	out, err := c.command.StdoutPipe()
	if err != nil {
		return err
	}
	c.out = bufio.NewReader(out)
	return c.command.Start()
}

func (c *contender) stop() {
	c.in.Close()
	_ = c.command.Wait() // ask reports a process that fails
}

// ask sends a request and returns a reply of want numbers.
func (c *contender) ask(request string, want int) ([]int, error) {
	fmt.Fprintln(c.in, request)
	line, err := c.out.ReadString('\n')
	if err != nil {
		return nil, fmt.Errorf("%s did not answer %.40q: %w", c.name, request, err)
	}
	var reply []int
	for field := range strings.FieldsSeq(line) {
		if n, err := strconv.Atoi(field); err == nil {
			reply = append(reply, n)
		}
	}
	if len(reply) != want {
		return nil, fmt.Errorf("%s answered %.40q with %.40q: want %d numbers", c.name, request, line, want)
	}
	return reply, nil
}

func (c *contender) define(name string, graph shape) error {
	numbers := []int{len(graph)}
	for _, n := range graph {
		numbers = append(append(numbers, n.steps, len(n.after)), n.after...)
	}
	_, err := c.ask("shape "+name+" "+joinNumbers(numbers), 1)
	return err
}

// verify has the contender build a shape and prove that it runs it correctly.
func (c *contender) verify(name, idiom string, graph shape) error {
	reply, err := c.ask("order "+name+" "+idiom, 1+len(graph))
	if err != nil {
		return err
	}
	err = graph.checkOrder(reply[1:])
	if reply[0] != len(graph) {
		err = fmt.Errorf("ran %d tasks of %d", reply[0], len(graph))
	}
	if err != nil {
		return fmt.Errorf("%s (%s) on %s: %w", c.name, idiom, name, err)
	}
	return nil
}

// A reading is one contender's part in one round, in nanoseconds.
type reading struct {
	wall float64 // of the median run; if paced, from its deadline
	step float64 // of one step of compute, just afterwards
	cpu  float64 // of the process, for a run and the pause before it
}

const (
	probeSteps = 20_000
	// warmUp outlasts the spell in which the Go runtime's monitor thread, roused
	// by the request, interrupts the workers more often than its usual 10 ms.
	warmUp = 20 * time.Millisecond
)

func (c *contender) measure(t *trial, s style) (reading, error) {
	numbers := append([]int{int(warmUp), t.samples, t.batch, int(t.idle), probeSteps, int(t.period)}, s.numbers()...)
	reply, err := c.ask("time "+t.shape+" "+s.idiom+" "+joinNumbers(numbers), 5)
	if err != nil {
		return reading{}, err
	}
	if c.lastCPU > 0 {
		c.idleCPU += reply[3] - c.lastCPU
	}
	c.lastCPU = reply[4]
	time.Sleep(time.Millisecond) // its workers fall asleep before the next contender starts
	return reading{
		wall: float64(reply[0]) / float64(t.batch),
		step: float64(reply[1]) / probeSteps,
		cpu:  float64(reply[2]) / float64(t.samples*t.batch),
	}, nil
}

func joinNumbers(numbers []int) string { return strings.Trim(fmt.Sprint(numbers), "[]") }

// contenders returns ours first, and then the peers that can be built.
func contenders() ([]*contender, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	var options []string
	if clocked {
		options = []string{clockedArgument}
	}
	inGo := func() *exec.Cmd {
		command := exec.Command(self, append(options, serveArgument)...)
		command.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", workers))
		return command
	}
	var includes []string
	if dir := os.Getenv("TASKFLOW_INCLUDE"); dir != "" {
		includes = append(includes, "-I"+dir)
	}
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		includes = append(includes, "-I"+filepath.Join(prefix, "include"))
	}
	all := []*contender{{name: "rbbench", command: inGo()}}
	for _, peer := range []struct {
		name, file, header, cure string
		flags, idioms            []string
	}{
		{"oneTBB", "tbb", "oneapi/tbb/flow_graph.h", "install libtbb-dev", []string{"-ltbb"}, []string{"plain", "lightweight", "priorities"}},
		{"Taskflow", "taskflow", "taskflow/taskflow.hpp", "install taskflow or set TASKFLOW_INCLUDE", includes, []string{fromOutside, "corun"}},
	} {
		compiler := cmp.Or(os.Getenv("CXX"), "c++")
		flags := slices.Concat([]string{"-std=c++20", "-O3", "-DNDEBUG", "-pthread"}, peer.flags)
		if _, err := exec.LookPath(compiler); err != nil {
			fmt.Printf("Skipping %s: no compiler %q: install g++ or set CXX.\n\n", peer.name, compiler)
			continue
		}
		find := exec.Command(compiler, append(flags, "-M", "-x", "c++", "-")...)
		find.Stdin = strings.NewReader("#include <" + peer.header + ">\n")
		headers, err := find.Output()
		if err != nil {
			fmt.Printf("Skipping %s: cannot include %s: %s.\n\n", peer.name, peer.header, peer.cure)
			continue
		}
		source, program := filepath.Join("tools/peers/cpp", peer.file+".cpp"), filepath.Join("build/peers", peer.file)
		if stale(program, append(strings.Fields(string(headers)), source, "tools/peers/cpp/serve.hpp", "tools/peers/cpp/threads.hpp")) {
			if err := os.MkdirAll(filepath.Dir(program), 0o750); err != nil {
				return nil, err
			}
			if out, err := exec.Command(compiler, append([]string{source, "-o", program}, flags...)...).CombinedOutput(); err != nil {
				return nil, fmt.Errorf("compiling %s: %w\n%s", source, err, out)
			}
		}
		all = append(all, &contender{name: peer.name, idioms: peer.idioms, cpp: true, command: exec.Command(program, options...)})
	}
	return append(all, &contender{name: "Go channels", idioms: []string{channels}, command: inGo()}), nil
}

// stale reports whether program is missing or older than one of its inputs.
func stale(program string, inputs []string) bool {
	built, err := os.Stat(program)
	return err != nil || slices.ContainsFunc(inputs, func(path string) bool {
		input, err := os.Stat(path)
		return err == nil && input.ModTime().After(built.ModTime())
	})
}
