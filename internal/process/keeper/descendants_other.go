//go:build unix && !linux

package keeper

import (
	"os"
	"os/signal"
	"syscall"
)

// prepare gives the game a process group of its own. Orphans cannot be adopted
// here, so one that leaves the group is out of reach.
func prepare() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }

// standApart has the keeper, which stays in rbbench's group, pass Ctrl-Z and its
// end on to the game's.
func standApart(game *os.Process) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGTSTP, syscall.SIGCONT)
	go func() {
		for s := range signals {
			_ = syscall.Kill(-game.Pid, s.(syscall.Signal)) // fails only if all have ended
		}
	}()
}

func endDescendants(game int) {
	_ = syscall.Kill(-game, syscall.SIGKILL) // fails only if none is left
}
