package memory

// space is the part of the address space that is laid out alike in every process. From
// the top down it has the regions, the game's libraries, and the C library's heap.
type space struct {
	regions  uintptr
	shared   uintptr // where the cArena is
	later    span    // where the system is led to put what it maps after the libraries
	steering         //nolint:unused // only on Linux
}

// mapping is a line of /proc/self/maps.
type mapping struct {
	span
	permissions, name string
}
