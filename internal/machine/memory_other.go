//go:build !linux

package machine

func ownMemory() Memory { return Memory{} }

// Resident is known on Linux only.
func Resident() int64 { return 0 }

// ResidentOf is known on Linux only.
func ResidentOf(int) int64 { return 0 }

// OOMKills is known on Linux only.
func OOMKills() int64 { return 0 }
