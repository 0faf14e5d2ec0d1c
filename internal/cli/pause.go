package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rbbench/rbbench/internal/command"
	"github.com/rbbench/rbbench/internal/diagnose"
	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/internal/run"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

func (a *App) pauseCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "pause DIR [LIBRARY]", Args: operandCount(1, 2),
		Short: "loop one tick of a stored result, and name what makes it slow",
		Example: `
			pause rbbench-out --tick 312 # profile that tick
			pause rbbench-out --hold # loop the worst tick for perf or a debugger
			pause rbbench-out --hold --http=127.0.0.1:6060 # the same, for go tool pprof
			pause artifact/rbbench-out ./libgame.so # a result from CI, with this machine's copy of the library
			pause artifact/rbbench-out -- node game.js # the same for a program, in place of its stored command`,
	}
	flags := cmd.Flags()
	var tick int
	timeout := settings.DefaultTimeout
	flags.Var(wholeValue(&tick, 0, plan.MaxTicks), "tick", "the tick to loop (default: that of the worst incident)")
	hold := flags.Bool("hold", false, "print the process id and loop until stopped, for perf or a debugger")
	address := flags.String("http", "", "with --hold, serve net/http/pprof and fgprof on this loopback `ADDRESS`")
	flags.Lookup("http").NoOptDefVal = "127.0.0.1:0"
	flags.Var(durationValue(&timeout), "timeout", "how long one step may take before the game counts as hung")
	var content string
	flags.Var(nonEmptyValue(&content, "FILE"), "content", "where the run's content is now, if it has moved")
	asJSON := flags.Bool("json", false, "print the incident, or the held process, as JSON")
	var program source.Command
	return a.withProgram(cmd, &program, func(ctx context.Context, operands []string) (_ int, err error) {
		if *address != "" {
			if *address, err = loopback(*address); err != nil {
				return 0, err
			}
			if !*hold {
				return 0, errors.New("--http needs --hold")
			}
		}
		dir := resultDir(operands[0])
		res, err := result.Load(dir)
		if err == nil {
			err = cmp.Or(checkStandIn(dir, res.Settings, program), relocate(ctx, &res.Settings, operands[1:], program, content))
		}
		if err != nil {
			return 0, err
		}
		progress := a.progress()
		defer progress.done()
		if s := res.Settings; len(s.Command) > 0 {
			fmt.Fprintln(a.Stderr, "running", command.Terminal(a.Program, a.Command).Program(s))
		}
		stored, err := run.Stored{Dir: dir, Result: res, Env: progress.env(), Workloads: a.Workloads, Timeout: timeout}.Reopen(ctx)
		if err != nil {
			return 0, err
		}
		if !flags.Changed("tick") {
			tick = diagnose.DefaultTick(stored)
		}
		if *hold {
			return exitPass, diagnose.Hold(ctx, stored, tick, *address, func(h diagnose.Held) error {
				progress.done()
				return a.showHeld(h, stored, *asJSON)
			})
		}
		incident, err := diagnose.Pause(ctx, stored, tick)
		progress.done()
		if err != nil {
			return 0, err
		}
		if *asJSON {
			return exitPass, printJSON(a.Stdout, incident)
		}
		return exitPass, a.printer(filepath.Clean(dir)).Incident(a.Stdout, res, incident)
	})
}

// checkStandIn refuses a command for a stored result that is not a program's.
func checkStandIn(dir string, s result.Settings, program source.Command) error {
	if len(s.Command) == 0 && (len(program.Args) > 0 || program.Dir != "") {
		return fmt.Errorf("the game of %s is %s, and no program: leave out the command and its folder", dir, oneLine(s.Source))
	}
	return nil
}

// relocate points a stored run at its library or program, and its content, on this machine.
func relocate(ctx context.Context, s *result.Settings, library []string, program source.Command, content string) (err error) {
	switch {
	case len(s.Command) > 0 && len(library) > 0:
		return fmt.Errorf("%s cannot stand in for a program: give the game's command last, after --", library[0])
	case len(s.Command) > 0 && (len(program.Args) > 0 || program.Dir != ""):
		if len(program.Args) == 0 {
			program.Args = s.Command
		}
		source.Record(source.Program(program), s)
	case len(library) > 0:
		if !source.Named(s.Source).Native() || !source.Named(library[0]).Native() {
			return fmt.Errorf("%s cannot stand in for %s: both must be libraries", library[0], s.Source)
		}
		found, _, err := source.Named(library[0]).Find(ctx, 0)
		if err != nil {
			return err
		}
		s.Source = found.Name()
	}
	s.Content = cmp.Or(content, s.Content)
	if s.Content == "" {
		return nil
	}
	if _, err := os.Stat(s.Content); err != nil {
		return fmt.Errorf("the run's content: %w: say where it is with --content", err)
	}
	s.Content, err = filepath.Abs(s.Content)
	return err
}

// loopback completes an address, and refuses one that other machines could
// reach: the profilers have no password.
func loopback(address string) (string, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		host, port = "", address
	}
	if host == "" || host == "localhost" {
		host = "127.0.0.1"
	}
	parsed, err := netip.ParseAddrPort(net.JoinHostPort(host, port))
	if err != nil || !parsed.Addr().IsLoopback() {
		return "", fmt.Errorf("--http is %q: want a port, or a loopback address such as 127.0.0.1:6060", address)
	}
	return parsed.String(), nil
}

// code is the kind of a held process's code, which decides the tools that can see it.
type code int

const (
	goCode code = iota
	machineCode
	compiledAsItRuns
)

func codeOf(m job.Measured) code {
	switch {
	case m.JIT:
		return compiledAsItRuns
	case m.Process.Native:
		return machineCode
	}
	return goCode
}

func (a *App) showHeld(h diagnose.Held, m job.Measured, asJSON bool) error {
	kind := codeOf(m)
	if kind != goCode && h.Address != "" {
		a.progress().Notice("the profilers at " + h.Address + " see only Go code, not the game's: pause without --hold profiles that")
	}
	if asJSON {
		return printJSON(a.Stdout, h)
	}
	if kind == compiledAsItRuns {
		a.progress().Notice("the system's tools may have no names for what a JIT compiled: pause without --hold names that")
	}
	fmt.Fprintf(a.Stdout, "pid %d is looping tick %d until Ctrl-C\n", h.PID, h.Tick)
	for _, hint := range append(runtimeHints(m.Process.Game.Program), attachHints(runtime.GOOS, kind)...) {
		fmt.Fprintf(a.Stdout, "  "+hint+"\n", h.PID)
	}
	if h.Address != "" && kind == goCode {
		fmt.Fprintf(a.Stdout, "  go tool pprof -seconds 3 http://%s/debug/pprof/profile\n  go tool pprof -seconds 3 http://%[1]s/debug/fgprof\n", h.Address)
	}
	return nil
}

// runtimeHints are the tools of the runtime that a program's command starts, if it is a known one.
func runtimeHints(program *source.Command) []string {
	if program == nil {
		return nil
	}
	switch strings.TrimSuffix(filepath.Base(program.Args[0]), ".exe") {
	case "node":
		return []string{"node inspect -p %d"}
	case "dotnet":
		return []string{"dotnet-trace collect -p %d"}
	}
	return nil
}

// attachHints are the commands that profile or debug the process with id %d.
func attachHints(goos string, kind code) []string {
	library := kind != goCode
	switch {
	case goos == "windows" && library:
		return []string{"windbg -p %d"}
	case goos == "windows":
		return []string{"dlv attach %d"}
	case goos == "darwin" && library:
		return []string{"sample %d 3", "lldb -p %d"}
	case goos == "darwin":
		return []string{"sample %d 3", "dlv attach %d"}
	case kind == compiledAsItRuns: // which has no unwind tables
		return []string{"perf record -g -p %d", "gdb -p %d"}
	case library: // which may have no frame pointers
		return []string{"perf record --call-graph dwarf -p %d", "gdb -p %d"}
	}
	return []string{"perf record -g -p %d", "dlv attach %d"}
}
