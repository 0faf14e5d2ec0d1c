//go:build !windows

package libretro

// A call back into Go allocates, which would be counted against the core and
// would bring collections into its ticks. So what a core calls on every frame
// is written in assembly, with the C calling convention.

// slowEnvironment takes the commands that the assembly does not answer.
var slowEnvironment uintptr //nolint:unused // read by the assembly

// stubs is filled in by the assembly.
var stubs callbacks

func frameCallbacks(environment uintptr) callbacks {
	slowEnvironment = environment
	return stubs
}
