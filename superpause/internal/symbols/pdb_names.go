package symbols

import (
	"regexp"
	"slices"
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

// qualifyLambdas names an inlined lambda, which a PDB calls only operator(), after the
// caller that is nearest to it in its file. That is where it is written.
func qualifyLambdas(frames []Frame) {
	for i, lambda := range slices.Backward(frames) {
		callers := slices.DeleteFunc(slices.Clone(frames[i+1:]), func(f Frame) bool { return f.File != lambda.File })
		if lambda.Function != "operator()" || len(callers) == 0 {
			continue
		}
		distance := func(f Frame) int { return max(f.Line-lambda.Line, lambda.Line-f.Line) }
		nearest := slices.MinFunc(callers, func(a, b Frame) int { return distance(a) - distance(b) })
		frames[i].Function = nearest.Function + "::{lambda}::operator()"
	}
}
