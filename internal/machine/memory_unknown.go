//go:build !linux && !darwin && !windows

package machine

// SharedMemory knows no limit here.
func SharedMemory() Memory { return Memory{} }
