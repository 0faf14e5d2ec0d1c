package machine

import "syscall"

// CPUName returns the processor's model, such as "Apple M2", or is empty.
func CPUName() string {
	name, _ := syscall.Sysctl("machdep.cpu.brand_string")
	return name
}
