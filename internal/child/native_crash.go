package child

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/symbols"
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
func (p *Process) stacks(dump string) string {
	if match := counter.FindStringSubmatch(dump); match != nil {
		pc, _ := strconv.ParseUint(match[1], 16, 64)
		for _, m := range p.code {
			if m.Start <= pc && pc < m.Limit && m.File != p.command.Path {
				return nativePlace(m.File, pc-m.Start+m.Offset)
			}
		}
	}
	return gameStacks(dump)
}

func nativePlace(path string, offset uint64) string {
	var lines []string
	if file, err := symbols.Open(path); err == nil {
		for _, frame := range file.Lookup(offset) {
			if lines = append(lines, frame.Function); frame.File != "" {
				lines = append(lines, fmt.Sprintf("\t%s:%d", frame.File, frame.Line))
			}
		}
	}
	return strings.Join(append(lines, fmt.Sprintf("in %s, at offset %#x", filepath.Base(path), offset)), "\n")
}
