package command

import (
	"runtime"
	"strings"
)

// Words writes arguments that are to be added to a command, quoted for this system's shells.
func Words(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = quote(runtime.GOOS, arg)
	}
	return strings.Join(quoted, " ")
}
