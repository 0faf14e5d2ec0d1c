package inert

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// Most of a game's own numbers lie below lowestAddress. Of what is mapped there, only the C
// heap moves from process to process. No program has an address from highestAddress up.
const lowestAddress, highestAddress = 1 << 32, 1 << 48

// MappedIn returns a test for the addresses that a process has just now. Only Linux lists
// them. Elsewhere, any aligned value of the right size passes for one.
func MappedIn(pid int) func(uint64) bool {
	type region struct{ from, to uint64 }
	var regions []region
	maps, err := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	for line := range strings.Lines(string(maps)) {
		var r region
		if _, err := fmt.Sscanf(line, "%x-%x", &r.from, &r.to); err == nil && (r.from >= lowestAddress || strings.HasSuffix(line, "[heap]\n")) {
			regions = append(regions, r)
		}
	}
	return func(value uint64) bool {
		if err != nil {
			return value >= lowestAddress && value < highestAddress && value%wordSize == 0
		} else if value == 0 || value >= highestAddress {
			return false
		}
		// A pointer may be to just past the end of its array.
		return slices.ContainsFunc(regions, func(r region) bool { return r.from <= value && value <= r.to })
	}
}
