package compare

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/process/protocol"
)

// steadyNode makes V8 optimize on the game's thread, and so alike in every process. It is
// left to the user, since code that gets hot after the warm-up then stalls its tick, which
// could pass for a new spike.
const steadyNode = "--no-concurrent-recompilation"

// compilesInBackground reports whether a game is Node's, and lacks steadyNode.
func compilesInBackground(p *protocol.Program) bool {
	return p != nil && strings.TrimSuffix(filepath.Base(p.Args[0]), ".exe") == "node" && !slices.Contains(p.Args, steadyNode)
}
