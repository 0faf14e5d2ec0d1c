package compare

import (
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/process/protocol"
)

func TestOnlyNodeWithoutItsFlagIsToldOfIt(t *testing.T) {
	for command, want := range map[string]bool{
		"node game.js":                    true,
		"/opt/bin/node.exe game.js":       true,
		"node " + steadyNode + " game.js": false,
		"dotnet node.dll":                 false,
	} {
		if got := compilesInBackground(&protocol.Program{Args: strings.Fields(command)}); got != want {
			t.Errorf("%s: got %v, want %v", command, got, want)
		}
	}
}
