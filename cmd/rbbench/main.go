// Command rbbench measures the built-in workloads and TOML models under forced
// rollback.
package main

import (
	"github.com/rbbench/rbbench"
	"github.com/rbbench/rbbench/workloads"
)

func main() { rbbench.Main(workloads.All()...) }
