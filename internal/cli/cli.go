// Package cli is the command line: flags, progress, output and exit codes.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/rbbench/rbbench/internal/process"
	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/result"
)

// The exit codes.
const (
	exitPass         = 0
	exitFail         = 1
	exitUsage        = 2
	exitInconclusive = 3
)

// exitError carries an exit code through cobra, for a command that has already
// printed why it failed.
type exitError int

func (e exitError) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

// App is one program built on rbbench.
type App struct {
	Program        string   // its name in messages
	Command        []string // the words that start it again; Program if there are none
	Workloads      source.Catalog
	Stdout, Stderr io.Writer

	Out    string               // the default of -o, if not rbbench-out
	Judged func(*result.Result) // if set, is given the result that decided a gate
}

// Run carries out a command line, without the program's name, and returns the
// exit code. The end of ctx is an interrupt.
func (a *App) Run(ctx context.Context, args []string) int {
	err := a.execute(ctx, args)
	if err == nil {
		return exitPass
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return int(exit)
	}
	if errors.Is(err, context.Canceled) {
		fmt.Fprintf(a.Stderr, "%s: interrupted\n", a.Program)
		return exitInconclusive
	}
	fmt.Fprintf(a.Stderr, "%s: %v\n", a.Program, err)
	if crash := process.CrashIn(err); crash != nil {
		if crash.Stack != "" {
			fmt.Fprintln(a.Stderr, crash.Stack)
		}
		return exitFail
	}
	return exitUsage
}

func printJSON[T any](w io.Writer, value T) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
