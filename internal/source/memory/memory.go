// Package memory makes snapshots of a library that has no save of its own, by copying
// its globals and the arena of rbbench.h.
package memory
