package symbols

import (
	"regexp"
	"strings"
)

var (
	// pdbClosure matches a lambda of MSVC or clang, with the number of its scope, and one of Rust.
	pdbClosure = regexp.MustCompile("(::(`\\d+'|__l\\d+))?(::|^)(<lambda_\\w+>|closure\\$\\d+)")
	// pdbScope matches the function that a lambda is written in.
	pdbScope     = regexp.MustCompile("`([^`']*)'")
	pdbOperator  = regexp.MustCompile(`operator ?(<=>|<<=?|>>=?|[<>]=?|->\*?)`)
	pdbArguments = regexp.MustCompile(`<[^<>]*>`)
)

// readablePDB writes a name from a PDB as readable writes one from another compiler.
func readablePDB(name string) string {
	name = strings.ReplaceAll(name, "`anonymous namespace'", "(anonymous namespace)")
	name = pdbScope.ReplaceAllString(pdbClosure.ReplaceAllString(name, "$3{lambda}"), "$1")
	// An operator's brackets are hidden while those of the templates are removed.
	hide, show := strings.NewReplacer("<", "\x01", ">", "\x02"), strings.NewReplacer("\x01", "<", "\x02", ">")
	name = pdbOperator.ReplaceAllStringFunc(name, hide.Replace)
	for pdbArguments.MatchString(name) {
		name = pdbArguments.ReplaceAllString(name, "")
	}
	return show.Replace(name)
}
