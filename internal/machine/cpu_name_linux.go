package machine

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// CPUName returns the processor's model, or is empty.
func CPUName() string {
	info, _ := os.ReadFile("/proc/cpuinfo")
	return cpuNameIn(string(info))
}

// armCore is a design of core: its maker's number and its own, as /proc/cpuinfo writes them.
type armCore struct{ implementer, part string }

const armLimited = "0x41"

// armParts names Arm's own designs that are common in servers and boards. The
// numbers of any other tell machines apart just as well.
var armParts = map[string]string{
	"0xd03": "Cortex-A53", "0xd05": "Cortex-A55", "0xd08": "Cortex-A72", "0xd0b": "Cortex-A76", "0xd41": "Cortex-A78",
	"0xd0c": "Neoverse-N1", "0xd49": "Neoverse-N2", "0xd8e": "Neoverse-N3",
	"0xd40": "Neoverse-V1", "0xd4f": "Neoverse-V2", "0xd84": "Neoverse-V3",
}

func (c armCore) String() string {
	if name := armParts[c.part]; name != "" && c.implementer == armLimited {
		return "Arm " + name
	}
	return fmt.Sprintf("Arm implementer %s part %s", c.implementer, c.part)
}

// cpuNameIn names the processor in the text of Linux's /proc/cpuinfo. On arm64 that
// has no model name, or one that all processors share, so the cores' designs serve.
func cpuNameIn(cpuinfo string) string {
	var model, implementer string
	cores := map[string]int{}
	for line := range strings.Lines(cpuinfo) {
		key, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimSpace(value); strings.TrimSpace(key) {
		case "model name":
			model = cmp.Or(model, value)
		case "CPU implementer":
			implementer = value
		case "CPU part":
			cores[armCore{implementer, value}.String()]++
		}
	}
	designs := slices.Sorted(maps.Keys(cores))
	if len(designs) > 1 { // big and little cores
		for i, design := range designs {
			designs[i] = fmt.Sprintf("%d x %s", cores[design], design)
		}
	}
	return cmp.Or(strings.Join(designs, " + "), model)
}
