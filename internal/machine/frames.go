package machine

import (
	"path"
	"reflect"
	"slices"
	"strings"
)

// Module is the path of rbbench's module, as stacks spell it.
var Module = path.Dir(path.Dir(reflect.TypeFor[Probe]().PkgPath()))

// gameFolders are the parts of the module that hold games.
var gameFolders = []string{"workloads", "examples", "tools", "test"}

// IsHarness reports whether a function on a stack is rbbench's own, and so
// never to blame. That is all of the module but its games. It goes by no list
// of packages, since a base may be of a release that laid them out otherwise.
func IsHarness(function string) bool {
	rest, ours := strings.CutPrefix(function, Module)
	if !ours || !strings.HasPrefix(rest, "/") {
		return ours && strings.HasPrefix(rest, ".")
	}
	pkg, _, _ := strings.Cut(rest[1:], ".")
	top, _, _ := strings.Cut(pkg, "/")
	// The costs of a model are functions of the package that plays it.
	return !slices.Contains(gameFolders, top) && path.Base(pkg) != "model" && !strings.HasSuffix(pkg, "_test")
}

// IsEngine reports whether a function is a method of the engine, which makes
// every call into a game, or a closure in one.
func IsEngine(function string) bool {
	return IsHarness(function) && strings.Contains(function, ".(*Engine).")
}
