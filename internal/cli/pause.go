package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/rbbench/rbbench/internal/child"
	"github.com/rbbench/rbbench/internal/harness"
	"github.com/rbbench/rbbench/internal/plan"
	"github.com/rbbench/rbbench/report"
	"github.com/rbbench/rbbench/result"
)

var pauseCommand = command{
	name: "pause", operands: "DIR", min: 1, max: 1,
	summary: "loop one tick of a stored result, and name what makes it slow",
	examples: []string{
		"pause rbbench-out --tick 312",
		"pause rbbench-out --hold",
		"pause rbbench-out --hold --http=127.0.0.1:6060",
	},
	define: func(a *App, flags *pflag.FlagSet) action {
		var tick int
		timeout := child.DefaultTimeout
		flags.Var(whole(&tick, 0, plan.MaxTicks), "tick", "the tick to loop (default: that of the worst incident)")
		hold := flags.Bool("hold", false, "print the process id and loop until stopped, for perf or a debugger")
		address := flags.String("http", "", "with --hold, serve net/http/pprof and fgprof on this loopback `ADDRESS`")
		flags.Lookup("http").NoOptDefVal = "127.0.0.1:0"
		flags.Var(duration(&timeout), "timeout", "how long one step may take before the game counts as hung")
		asJSON := flags.Bool("json", false, "print the incident, or the held process, as JSON")
		return func(ctx context.Context, operands []string) (_ int, err error) {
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
			if err != nil {
				return 0, err
			}
			progress := a.progress()
			defer progress.done()
			stored, err := harness.Reopen(harness.Env{Workloads: a.Workloads, Timeout: timeout, Observer: progress}, dir, res)
			if err != nil {
				return 0, err
			}
			if !flags.Changed("tick") {
				tick = stored.DefaultTick()
			}
			if *hold {
				return exitPass, stored.Hold(ctx, tick, *address, func(h harness.Held) error {
					progress.done()
					return a.showHeld(h, *asJSON)
				})
			}
			incident, err := stored.Pause(ctx, tick)
			if progress.done(); err != nil {
				return 0, err
			}
			if *asJSON {
				return exitPass, printJSON(a.Stdout, incident)
			}
			return exitPass, report.TerminalIncident(a.Stdout, res, incident, a.terminalOptions(filepath.Clean(dir)))
		}
	},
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

func (a *App) showHeld(h harness.Held, asJSON bool) error {
	if asJSON {
		return printJSON(a.Stdout, h)
	}
	fmt.Fprintf(a.Stdout, "pid %d is looping tick %d until Ctrl-C\n  perf record -g -p %[1]d\n  dlv attach %[1]d\n", h.PID, h.Tick)
	if h.Address != "" {
		fmt.Fprintf(a.Stdout, "  go tool pprof http://%s/debug/pprof/profile?seconds=3\n  go tool pprof http://%[1]s/debug/fgprof?seconds=3\n", h.Address)
	}
	return nil
}
