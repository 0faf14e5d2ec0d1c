package libretro

import (
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"

	"github.com/rbbench/rbbench/internal/source/dl"
)

const logError = 3

// errorLog keeps a core's last error, which says why it would not start.
type errorLog struct {
	mu   sync.Mutex // cores log from threads of their own
	last string
}

var printfVerb = regexp.MustCompile(`%[^a-zA-Z%]*[hlzjt]*[a-zA-Z%]`)

// print is a retro_log_printf_t. It fills in the first four strings and
// integers, which a variadic call passes like any others except on Apple's
// processors.
func (l *errorLog) print(level, format, a0, a1, a2, a3 uintptr) uintptr {
	if uint32(level) != logError {
		return 0
	}
	args := []uintptr{a0, a1, a2, a3}
	if runtime.GOOS == "darwin" && runtime.GOARCH == "arm64" {
		args = nil
	}
	l.keep(printfVerb.ReplaceAllStringFunc(dl.String(format), func(verb string) string {
		switch {
		case verb == "%%":
			return "%"
		case len(args) == 0:
			return verb
		case verb == "%s":
			verb = dl.String(args[0])
		case verb == "%d", verb == "%i":
			verb = strconv.Itoa(int(int32(args[0])))
		case verb == "%u":
			verb = strconv.FormatUint(uint64(uint32(args[0])), 10)
		default:
			args = nil // there is no telling where the next one is
			return verb
		}
		args = args[1:]
		return verb
	}))
	return 0
}

func (l *errorLog) keep(message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.last = strings.TrimSpace(message)
}

// quote returns the last error as part of a sentence, or "".
func (l *errorLog) quote() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.last == "" {
		return ""
	}
	return fmt.Sprintf(" (it said %.300q)", l.last)
}
