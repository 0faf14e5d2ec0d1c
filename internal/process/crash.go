package process

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/rbbench/rbbench/result"
)

// Crash is the error of a game that panicked, died or hung.
type Crash struct{ result.Crash }

func (c *Crash) Error() string {
	what := cmp.Or(map[string]string{"panic": "panicked", "hang": "hung", "exit": "died"}[c.Kind], "failed")
	where := fmt.Sprintf("in tick %d", c.Tick)
	if c.Tick < 0 {
		where = "during set-up"
	}
	if c.Task != "" {
		where += ", in " + c.Task
	}
	return fmt.Sprintf("the game %s %s: %s", what, where, c.Message)
}

// CrashIn returns the crash that err holds, or nil.
func CrashIn(err error) *Crash {
	crash, _ := errors.AsType[*Crash](err)
	return crash
}
