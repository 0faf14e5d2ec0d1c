package blame

import (
	"path"
	"regexp"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// ProgramLabel marks a sample of a game that is its own program. Its stack goes on to the
// start of its thread.
const ProgramLabel = "program"

// RuntimeLabel says that a managed runtime was collecting garbage, compiling, or running
// code that it had not yet optimized.
const (
	RuntimeLabel = "runtime"
	Collects     = "collecting"
	Compiles     = "compiling"
	RunsCold     = "cold"
)

var (
	sdkFunction = regexp.MustCompile(`^(rbbench_|<*&?(mut )?rbbench::|Rbbench\.)`)
	sdkFile     = regexp.MustCompile(`(^|/)rbbench\.h(pp)?$|/(sdk/js|node_modules/rbbench)/((src|lib|dist)/)?[^/]+$|/(sdk/rust|rbbench-\d[^/]*)/src/`)
	sdkLoop     = regexp.MustCompile(`(?i)(^|[^a-z])serve`)
	// startUp matches what lies between the start of a process and its main.
	startUp = regexp.MustCompile(`^(_start|_*w?(Win)?t?[mM]ainCRTStartup|__scrt_common_main\w*|invoke_main)$`)
	// npmPackage matches the folder of one.
	npmPackage = regexp.MustCompile(`^.*/node_modules/(@[^/]+/)?[^/]+/`)
)

func isProgram(s *profile.Sample) bool { return len(s.Label[ProgramLabel]) > 0 }

// isSDK reports whether a function is part of one of rbbench's SDKs. Its time goes to
// its caller, as the standard library's does. Only Rust's can be in a library.
func isSDK(f *profile.Function, inProgram bool) bool {
	return (inProgram || path.Ext(f.Filename) == ".rs") && (sdkFunction.MatchString(f.Name) || sdkFile.MatchString(f.Filename) && inProgram)
}

// belowServe drops the calls by which a program came to the SDK's loop, as a library's
// stacks lack the harness. calls are innermost first.
func belowServe(calls []call) []call {
	if at := slices.IndexFunc(calls, func(c call) bool {
		return c.sdk && sdkLoop.MatchString(c.name)
	}); at >= 0 {
		return calls[:at]
	}
	return calls
}

func (c *code) isCompiled() bool {
	return c.object == symbols.Compiled || c.object == symbols.WebAssembly
}

// glue matches the stubs by which compiled code enters its runtime.
var glue = regexp.MustCompile(`^(Builtins?[_:](CEntry|Call|Construct|Interpreter|Baseline|JS\w*Entry|\w*Wasm\w*Wrapper)|BytecodeHandler:|Builtins_\w+Handler$|stub<|\(wrapper |\[generated code]|generic_trampoline)`)

func (c *code) isGlue() bool { return c.standard && glue.MatchString(c.name) }

// tellNamesakesApart puts its file before the name of a script's function, if another file
// of the same side has one of that name. Two builds may have different folders, and
// different names for one script.
func tellNamesakesApart(sides [2]map[*profile.Function]*code) {
	inScripts, shared := map[string]bool{}, map[string]bool{}
	for _, known := range sides {
		files := map[string]string{}
		for _, c := range known {
			if c.isCompiled() && !c.standard {
				if file, seen := files[c.name]; seen && file != path.Base(c.file) {
					shared[c.name] = true
				}
				files[c.name], inScripts[c.name] = path.Base(c.file), true
			}
		}
	}
	for _, known := range sides {
		for _, c := range known {
			if c.isCompiled() && shared[c.name] || c.standard && inScripts[c.name] && c.file != "" {
				c.name, c.owner = path.Base(c.file)+":"+c.name, path.Base(c.file)+":"+c.owner
			}
		}
	}
}

// packageOf is the dependency of compiled code, given that of its caller.
func (o *origins) packageOf(c *code, callers string) string {
	if c.object == symbols.WebAssembly { // a package brings the script that calls it
		return callers
	}
	if folder := npmPackage.FindString(c.file); folder != "" {
		return folder
	}
	return o.thirdParty(c.file)
}
