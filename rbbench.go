// Package rbbench puts the whole rbbench command line around a game written in
// Go. The game implements the three methods of [game.Game], and a main package
// hands it to [Main].
package rbbench

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/cli"
	"github.com/rbbench/rbbench/internal/process/server"
)

// Main runs the command line on the workloads, of which the first is the
// default, and exits.
//
// The game is measured in copies of this program that Main starts, so whatever
// comes before Main runs in each of them too.
func Main(workloads ...game.Workload) {
	server.ServeIfChild(workloads)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first interrupt keeps what was measured; a second ends the program.
	context.AfterFunc(ctx, stop)
	app := cli.App{
		Program:   strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"),
		Command:   cli.Invocation(),
		Workloads: workloads, Stdout: cli.Output(os.Stdout), Stderr: cli.Output(os.Stderr),
	}
	os.Exit(app.Run(ctx, os.Args[1:]))
}
