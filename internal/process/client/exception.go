package client

import (
	"fmt"
	"regexp"
	"strconv"

	"github.com/rbbench/rbbench/internal/engine/flight"
)

// exceptionNames has the codes with which Windows most often ends a program.
var exceptionNames = map[uint64]string{
	0x80000003: "breakpoint",
	0xc0000005: "access violation",
	0xc000001d: "illegal instruction",
	0xc0000094: "integer division by zero",
	0xc00000fd: "stack overflow",
	0xc0000374: "heap corruption",
	0xc0000409: "abort or failed security check",
	0xe06d7363: "uncaught C++ exception",
}

// exceptionLine opens the dump of Go's runtime for an exception outside Go code.
// It has the code, two details and the instruction's address.
var exceptionLine = regexp.MustCompile(`^Exception 0x([0-9a-f]+) \S+ \S+ 0x([0-9a-f]+)`)

// fatalException returns the Windows exception that ended a process, if one did.
// Its address is 0 if unknown. Go's runtime dumps some, and the rest become the
// exit code. noted is the last that was raised, which the game may have handled.
func fatalException(headline string, exitCode uint32, noted flight.Exception) (e flight.Exception, found bool) {
	if match := exceptionLine.FindStringSubmatch(headline); match != nil {
		e.Code, _ = strconv.ParseUint(match[1], 16, 64)
		e.Address, _ = strconv.ParseUint(match[2], 16, 64)
		return e, true
	}
	if exitCode != 0 && noted.Code == uint64(exitCode) {
		return noted, true
	}
	return flight.Exception{Code: uint64(exitCode)}, exceptionNames[uint64(exitCode)] != ""
}

func exceptionName(code uint64) string {
	if name, known := exceptionNames[code]; known {
		return name
	}
	return fmt.Sprintf("exception %#x", code)
}
