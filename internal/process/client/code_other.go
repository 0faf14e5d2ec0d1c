//go:build !windows

package client

import (
	"fmt"
	"os"

	"github.com/google/pprof/profile"
)

// codeOf returns where a process has its code, or nothing on a system without /proc.
func codeOf(pid int) []*profile.Mapping {
	maps, err := os.Open(fmt.Sprintf("/proc/%d/maps", pid))
	if err != nil {
		return nil
	}
	defer maps.Close()
	code, _ := profile.ParseProcMaps(maps) // a crash is reported all the same
	return code
}
