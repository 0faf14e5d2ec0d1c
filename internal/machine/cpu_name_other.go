//go:build !linux && !darwin

package machine

import "os"

// CPUName returns the processor's model where the environment gives it, as on Windows.
func CPUName() string { return os.Getenv("PROCESSOR_IDENTIFIER") }
