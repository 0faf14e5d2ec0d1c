package machine

import "golang.org/x/sys/unix"

// SharedMemory returns all of the machine's memory. macOS compresses and swaps out
// whatever else is there, so it has no figure for what is free.
func SharedMemory() Memory {
	size, err := unix.SysctlUint64("hw.memsize")
	if err != nil {
		return Memory{}
	}
	return Memory{Free: int64(size), Limit: "on this machine", Shared: true}
}
