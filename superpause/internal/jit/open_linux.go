package jit

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// Of returns the code of a process, which has yet to be read by Update.
func Of(pid int) *Code {
	return &Code{perfMap: openHeld(pid, fmt.Sprintf("perf-%d.map", pid)), log: newV8Log(openHeld(pid, fmt.Sprintf("isolate-*-%d-v8.log", pid)))}
}

// openHeld opens the first file that a process has open and whose name matches a pattern,
// even if it has been removed since. A map that merely lies in /tmp may be that of an
// earlier process, and one that another user made may say anything.
func openHeld(pid int, pattern string) *tail {
	folder := fmt.Sprintf("/proc/%d/fd", pid)
	held, _ := os.ReadDir(folder) // none once it has ended
	for _, entry := range held {
		path := filepath.Join(folder, entry.Name())
		target, _ := os.Readlink(path)
		if matches, _ := filepath.Match(pattern, filepath.Base(strings.TrimSuffix(target, " (deleted)"))); !matches {
			continue
		}
		var info syscall.Stat_t
		if syscall.Stat(path, &info) != nil || int(info.Uid) != os.Geteuid() || info.Mode&syscall.S_IFMT != syscall.S_IFREG {
			continue
		}
		if file, err := os.Open(path); err == nil {
			descriptor, _ := strconv.Atoi(entry.Name())
			return &tail{file: file, descriptor: descriptor}
		}
	}
	return nil
}
