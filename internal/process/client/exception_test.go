package client

import (
	"fmt"
	"testing"

	"github.com/rbbench/rbbench/internal/engine/flight"
)

func TestFatalException(t *testing.T) {
	type exception = flight.Exception
	violation, caught := exception{Code: 0xc0000005, Address: 0x7ff81234}, exception{Code: 0xe06d7363, Address: 0x7ffa0000}
	const dump = "Exception 0xc0000005 0x1 0x0 0x7ff81234\nPC=0x7ff81234\n\nruntime.cgocall(0x1, 0x2)\n\tcgocall.go:167\n\ngoroutine 2 [idle]:\n"
	for name, c := range map[string]struct {
		printed     string
		exitCode    uint32
		noted, want exception
	}{
		"dumped by Go":          {"last words\n" + dump, 2, exception{}, violation},
		"on the game's thread":  {"", 0xc0000005, violation, violation},
		"past every handler":    {"", 0xc0000409, caught, exception{Code: 0xc0000409}},
		"an exit after a catch": {"", 3, caught, exception{}},
		"an exit with no error": {"", 0, exception{}, exception{}},
		"a panic":               {"panic: boom\n\ngoroutine 1 [running]:\n", 2, caught, exception{}},
	} {
		o := new(output)
		fmt.Fprint(o, c.printed)
		headline, _ := o.crash()
		if got, found := fatalException(headline, c.exitCode, c.noted); found != (c.want != exception{}) || found && got != c.want {
			t.Errorf("%s: got %#x, %v", name, got, found)
		}
	}
}
