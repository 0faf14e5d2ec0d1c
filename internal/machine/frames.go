package machine

import (
	"path"
	"reflect"
	"slices"
	"strings"
)

// Module is the path of rbbench's module, as stacks spell it.
var Module = path.Dir(path.Dir(reflect.TypeFor[Probe]().PkgPath()))

// ownFolders hold the product. All but the first are public, so they never move.
var ownFolders = []string{"internal", "budget", "game", "replay", "report", "result", "scheduler", "superpause"}

// IsHarness reports whether a function on a stack is rbbench's own, and so
// never to blame. It goes by no list of internal packages, since a base may be
// of a release that laid them out otherwise.
func IsHarness(function string) bool {
	rest, ours := strings.CutPrefix(function, Module)
	if !ours || !strings.HasPrefix(rest, "/") {
		return ours && strings.HasPrefix(rest, ".")
	}
	pkg, _, _ := strings.Cut(rest[1:], ".")
	top, _, _ := strings.Cut(pkg, "/")
	// The costs of a model are functions of the package that plays it.
	return slices.Contains(ownFolders, top) && path.Base(pkg) != "model" && !strings.HasSuffix(pkg, "_test")
}

// IsEngine reports whether a function is a method of the engine, which makes
// every call into a game, or a closure in one.
func IsEngine(function string) bool {
	return IsHarness(function) && strings.Contains(function, ".(*Engine).")
}
