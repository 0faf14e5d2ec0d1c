package inert

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// A 64-bit system that randomises addresses gives out none below lowestAddress, where the
// game's own numbers lie, and none to a program from highestAddress up.
const lowestAddress, highestAddress = 1 << 32, 1 << 48

// MappedIn returns a test for the addresses that a process has just now. Only Linux lists
// them. Elsewhere, any aligned value of the right size passes for one.
func MappedIn(pid int) func(uint64) bool {
	type region struct{ from, to uint64 }
	var regions []region
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	for line := range strings.Lines(string(maps)) {
		var r region
		if _, err := fmt.Sscanf(line, "%x-%x", &r.from, &r.to); err == nil {
			regions = append(regions, r)
		}
	}
	return func(value uint64) bool {
		if value < lowestAddress || value >= highestAddress {
			return false
		} else if err != nil {
			return value%wordSize == 0
		}
		// A pointer may be to just past the end of its array.
		return slices.ContainsFunc(regions, func(r region) bool { return r.from <= value && value <= r.to })
	}
}
