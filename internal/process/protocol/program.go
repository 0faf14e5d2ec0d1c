package protocol

import "time"

// Program is the command of a game that is its own program. Only this build's game
// process is ever asked to start one.
type Program struct {
	Args []string `json:"args"`
	Dir  string   `json:"dir,omitempty"` // its working folder; empty for rbbench's
}

// Launch is a Program with what the client adds.
type Launch struct {
	Program
	// Folder is private to this game process, and is removed after it.
	Folder string `json:"folder"`
	// Timeout is for connecting, and for each message.
	Timeout time.Duration `json:"timeout"`
	// Profiled is as a Game's.
	Profiled bool `json:"profiled,omitempty"`
	// Quiet discards what the program prints.
	Quiet bool `json:"-"`
}

// Running describes a program that has been started.
type Running struct {
	// PID is 0 if the program's process is out of rbbench's reach.
	PID int `json:"pid"`
	// Waits says that it can honour Play.Waits.
	Waits bool `json:"waits,omitempty"`
}

// Conformance is the outcome of one check of a program's implementation of its protocol.
type Conformance struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Detail is what was checked, or why it failed or was skipped.
	Detail string `json:"detail"`
}

// Outcome is how a check ended.
type Outcome string

// The outcomes.
const (
	Passed  Outcome = "pass"
	Failed  Outcome = "fail"
	Skipped Outcome = "skipped"
)
