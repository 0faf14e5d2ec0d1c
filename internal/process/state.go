package process

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// ErrCannotRestoreStart is why an older build refuses plans that load the state that it starts from.
var ErrCannotRestoreStart = errors.New("its rbbench is too old to roll back to a state that it has just loaded")

// BadState is the error of a state that the game cannot start from. It says nothing
// against the game, so it holds no Crash, even if loading the state caused one.
type BadState struct {
	File  string
	Cause string // with the cure
}

func (e *BadState) Error() string {
	return fmt.Sprintf("%s: the game cannot load this state: %s", e.File, e.Cause)
}

// IsBadState reports whether err holds a BadState.
func IsBadState(err error) bool {
	_, bad := errors.AsType[*BadState](err)
	return bad
}

// RefuseState words what went wrong as a game loaded the state from a file.
func RefuseState(file string, err error) *BadState {
	crash := CrashIn(err)
	if crash == nil {
		return &BadState{file, err.Error()}
	}
	cause, _, _ := strings.Cut(crash.Message, "\n")
	if crash.Kind != "error" {
		cause = fmt.Sprintf("it %s: %s", crash.what(), cause)
	}
	if crash.Task != "" && crash.Task != "state" { // which is what a game of one piece has
		cause += ", in part " + crash.Task
	}
	return &BadState{file, cause + ": check that this build saved it, with the same parameters and content"}
}

func (c *Crash) what() string {
	return cmp.Or(map[string]string{"panic": "panicked", "hang": "hung", "exit": "died"}[c.Kind], "failed")
}
