package client

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/superpause"
)

// codeOf returns where a process has its code, or nothing outside Linux.
func codeOf(pid int) []*profile.Mapping {
	maps, err := os.Open(fmt.Sprintf("/proc/%d/maps", pid))
	if err != nil {
		return nil
	}
	defer maps.Close()
	code, _ := profile.ParseProcMaps(maps) // a crash is reported all the same
	return code
}

// counter finds the instruction that a signal interrupted, in the runtime's dump.
var counter = regexp.MustCompile(`(?i)\bpc=0x([0-9a-f]+)`)

// stacks says where the game was, from the runtime's dump. Go's stacks say
// nothing of a library, so there it names the interrupted instruction.
func (p *child) stacks(dump string) string {
	if match := counter.FindStringSubmatch(dump); match != nil {
		pc, _ := strconv.ParseUint(match[1], 16, 64)
		for _, m := range p.code {
			if m.Start <= pc && pc < m.Limit && m.File != p.command.Path {
				return superpause.NativeStack(m.File, pc-m.Start+m.Offset)
			}
		}
	}
	return gameStacks(dump)
}

const maxStackLines = 120

// belowPanic drops the frames that caught a panic.
func belowPanic(stack string) string {
	lines := strings.Split(stack, "\n")
	if i := slices.IndexFunc(lines, func(l string) bool { return strings.HasPrefix(l, "panic(") }); i >= 0 && i+2 < len(lines) {
		lines = lines[i+2:]
	}
	return firstLines(lines)
}

// gameStacks picks from a dump of all goroutines the one that failed, those
// that the engine had sent into the game, and the main one, which drives them.
func gameStacks(dump string) string {
	var failed, inGame, main []string
	hung := strings.HasPrefix(dump, "SIGQUIT") // so none of them failed
	for block := range strings.SplitSeq(dump, "\n\n") {
		switch {
		case !strings.HasPrefix(block, "goroutine ") || strings.HasPrefix(block, "goroutine 0 "):
		case !hung && failed == nil:
			failed = append(failed, block)
		case strings.HasPrefix(block, "goroutine 1 "):
			main = append(main, block)
		case slices.ContainsFunc(strings.Split(block, "\n"), machine.IsEngine):
			inGame = append(inGame, block)
		}
	}
	return firstLines(strings.Split(strings.Join(slices.Concat(failed, inGame, main), "\n\n"), "\n"))
}

func firstLines(stack []string) string {
	return strings.TrimSpace(strings.Join(stack[:min(len(stack), maxStackLines)], "\n"))
}
