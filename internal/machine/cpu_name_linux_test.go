package machine

import (
	"fmt"
	"strings"
	"testing"
)

func TestCPUName(t *testing.T) {
	arm := func(cores int, implementer, part string) string {
		const core = "processor\t: 0\nBogoMIPS\t: 48.00\nFeatures\t: fp asimd\nCPU implementer\t: %s\nCPU architecture: 8\nCPU variant\t: 0x2\nCPU part\t: %s\nCPU revision\t: 0\n\n"
		return strings.Repeat(fmt.Sprintf(core, implementer, part), cores)
	}
	const bigAndLittle = "4 x Arm Cortex-A55 + 2 x Arm Cortex-A76"
	for name, c := range map[string]struct{ cpuinfo, want string }{
		"x86-64":            {strings.Repeat("processor\t: 0\nmodel\t\t: 1\nmodel name\t: AMD EPYC 7763 64-Core Processor\n\n", 2), "AMD EPYC 7763 64-Core Processor"},
		"a server":          {arm(4, "0x41", "0xd49"), "Arm Neoverse-N2"},
		"big.LITTLE":        {arm(4, "0x41", "0xd05") + arm(2, "0x41", "0xd0b"), bigAndLittle},
		"big cores first":   {arm(2, "0x41", "0xd0b") + arm(4, "0x41", "0xd05"), bigAndLittle},
		"a generic name":    {"model name\t: ARMv8 Processor rev 3 (v8l)\n" + arm(4, "0x41", "0xd08") + "Hardware\t: BCM2835\n", "Arm Cortex-A72"},
		"another maker's":   {arm(8, "0x48", "0xd40"), "Arm implementer 0x48 part 0xd40"},
		"a design not seen": {arm(1, "0x41", "0xdff"), "Arm implementer 0x41 part 0xdff"},
		"unreadable":        {"", ""},
	} {
		if got := cpuNameIn(c.cpuinfo); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
