// Package bench holds the benchmarks of rbbench's own speed and accuracy. They
// go through real game processes, and compare within one run wherever they
// can, because a machine's speed drifts between runs. "make bench" runs them.
package bench
