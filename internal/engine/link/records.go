// Package link is the protocol between rbbench and a game that is its own program,
// as docs/reference/protocol.md gives it.
package link

import "strconv"

// Version is the newest that this build speaks. It speaks all older ones too.
const Version = 1

// The environment variables that name a program's two pipes.
const (
	RequestsVariable = "RBBENCH_REQUESTS"
	RepliesVariable  = "RBBENCH_REPLIES"
)

// Record is the unit of every message. What its numbers mean depends on its Kind.
type Record struct {
	Kind       Kind
	A, B, C, D int64
	Data       []byte
}

// Kind says what a record is.
type Kind uint32

// A program describes itself with these.
const (
	Hello Kind = 1 + iota
	About
	Param
	Ready
	Task
	Part
	Control
)

// rbbench starts the game with these.
const (
	Setting Kind = 10 + iota
	Start
)

// The requests.
const (
	Load Kind = 20 + iota
	Save
	Advance
	Confirm
	Checksum
	Dump
	Export
	Import
	Bot
)

// What a program answers to requests.
const (
	Done Kind = 30 + iota
	Zone
	Span
	Fencepost
	Observe
	StartEffect
	StopEffect
	Bytes
	PartSize
	Collector
	Fault
)

var kindNames = map[Kind]string{
	Hello: "hello", About: "about", Param: "param", Ready: "ready", Task: "task", Part: "part", Setting: "setting", Start: "start",
	Load: "load", Save: "save", Advance: "advance", Confirm: "confirm", Checksum: "checksum", Dump: "dump", Export: "export", Import: "import",
	Done: "done", Zone: "zone", Span: "span", Fencepost: "fencepost", Observe: "observe", StartEffect: "start effect", StopEffect: "stop effect",
	Bytes: "bytes", PartSize: "part size", Collector: "collector", Fault: "fault", Control: "control", Bot: "bot",
}

func (k Kind) String() string {
	if name, known := kindNames[k]; known {
		return name
	}
	return "kind " + strconv.FormatUint(uint64(k), 10)
}

// The flags of an About.
const (
	NoRollback = 1 << iota
	HasJIT
	HasBot
)

// The abilities of a Ready.
const (
	GivesBytes = 1 << iota
	LiveChecksum
	GivesDump
	LoadUsesSlot
)

// The flags of an Advance.
const (
	Resimulating = 1 << iota
	Confirmed
	Verifying
)

// The flags of a StartEffect or a StopEffect.
const (
	ConfirmedOnly = 1 << iota
	AskedOnce
)

// NoSlot is the slot of a Checksum that follows no save.
const NoSlot = -1

// PlaceBytes is the length of an effect's place, before its name.
const PlaceBytes = 12

// FlagIf returns a flag, or 0 if it is not set.
func FlagIf(flag int64, set bool) int64 {
	if set {
		return flag
	}
	return 0
}
