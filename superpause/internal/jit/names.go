package jit

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// anonymous ends the name of a closure, after that of the function that it is written in.
const anonymous = "(anonymous)"

var (
	// JS:*spawnStorm /game/tug.js:12:20, where the mark is the tier
	v8Script = regexp.MustCompile(`^(?:JS|LazyCompile|Function|InterpretedFunction|Eval|Script):([~^+*]?)'?(.* .*?):(\d+)(?::(\d+))?$`)
	// Where the script begins in that, since a name and a path may both have spaces.
	v8Place = regexp.MustCompile(` (/|file:|node:)`)
	// JS:solve-12-turbofan
	v8Wasm = regexp.MustCompile(`^(?:JS|Function):(.*?)-\d+-(liftoff|turbofan)$`)
	v8Stub = regexp.MustCompile(`^(JS|Function|Eval|Script|Builtin|BytecodeHandler|Stub|RegExp|Handler|Callback):`)
	// void [Tug] Tug.Game::SpawnStorm(int32)[OptimizedTier1]
	dotnetMethod = regexp.MustCompile(`\[([^\]]+)\] ([^ (]+)::([^(]+)\(.*\)(?:\[(\w+)\])?$`)
	// Tug.Game:SpawnStorm (int)
	monoMethod = regexp.MustCompile(`^([^ (:]+):([^ (]+) \(.*\)$`)
	// The stubs of .NET, and Mono's wrappers and trampolines.
	managedStub = regexp.MustCompile(`^(stub<|Generate\w+<|Report\w+<|\(wrapper |\(null\)|\w*(trampoline|delegate_\w*invoke|_exception|call_filter|restore_context|rgctx)\w*$)|IL_STUB_`)

	standardAssembly = regexp.MustCompile(`^(System|Microsoft\.(CSharp|Win32)|mscorlib|netstandard)(\.|$)`)
	standardMonoType = regexp.MustCompile(`^(System\.|Mono\.|Microsoft\.Win32\.|Interop\b|(string|object|bool|char|s?byte|u?(int|long|short|intptr)|single|double)\b)`)
)

// parseName reads what V8, .NET or Mono calls a stretch of code. Any other runtime's name
// is kept as it is.
func parseName(text string) Function {
	f := Function{frame: symbols.Frame{Function: text}}
	if m := v8Script.FindStringSubmatch(text); m != nil {
		name, script := cutScript(m[2])
		line, _ := strconv.Atoi(m[3])
		f.column, _ = strconv.Atoi(m[4])
		f.frame, f.script, f.Tier = symbols.Frame{Function: name, File: scriptPath(script), Start: line}, true, Cold
		if m[1] == "*" || m[1] == "+" {
			f.Tier = Optimized
		}
		if strings.HasPrefix(script, "node:") {
			f.Origin = Runtime
		}
	} else if m := v8Wasm.FindStringSubmatch(text); m != nil {
		f.frame.Function, f.Origin, f.Tier = wasmName(m[1]), WebAssembly, Optimized
		if m[2] == "liftoff" {
			f.Tier = Cold
		}
	} else if v8Stub.MatchString(text) || managedStub.MatchString(text) {
		f.Origin = Runtime
	} else if m := dotnetMethod.FindStringSubmatch(withoutTypeArguments(text)); m != nil {
		f.frame.Function, f.Tier = methodName(m[2], m[3]), dotnetTiers[m[4]]
		f.TookOver = strings.HasSuffix(m[4], "OSR") // on-stack replacement
		if standardAssembly.MatchString(m[1]) {
			f.Origin = Runtime
		}
	} else if m := monoMethod.FindStringSubmatch(withoutTypeArguments(text)); m != nil {
		f.frame.Function = methodName(m[1], m[2])
		if standardMonoType.MatchString(m[1]) {
			f.Origin = Runtime
		}
	}
	return f
}

// dotnetTiers leaves out MinOptJitted, which a debug build keeps for good.
var dotnetTiers = map[string]Tier{
	"QuickJitted": Cold, "InstrumentedTier": Cold, "InstrumentedTierOptimized": Cold, "PreJIT": Cold,
	"Optimized": Optimized, "OptimizedTier1": Optimized, "OptimizedTier1OSR": Optimized,
}

// cutScript parts a function's name, less the get or set of an accessor, from its script.
func cutScript(text string) (name, script string) {
	at := strings.IndexByte(text, ' ')
	if place := v8Place.FindStringIndex(text); place != nil {
		at = place[0]
	}
	return strings.TrimPrefix(strings.TrimPrefix(text[:at], "get "), "set "), text[at+1:]
}

// scriptPath undoes the URL by which Node knows a module.
func scriptPath(script string) string {
	if u, err := url.Parse(script); err == nil && u.Scheme == "file" {
		return u.Path
	}
	return script
}

var rustHash = regexp.MustCompile(`::h[0-9a-f]{16}$`)

// wasmName drops the hash of a Rust function, which differs between builds.
func wasmName(name string) string { return rustHash.ReplaceAllString(symbols.Readable(name), "") }

// typeArguments matches the innermost of Name`1[T], Name`1<T> and Name<T>, and arrays.
var typeArguments = regexp.MustCompile("(\\w)(`\\d+)?(\\[[^\\[\\]]*\\]|<[^<>]*>)+")

// withoutTypeArguments makes one method of all the instances of a generic one.
func withoutTypeArguments(text string) string {
	for typeArguments.MatchString(text) {
		text = typeArguments.ReplaceAllString(text, "$1")
	}
	return text
}

var (
	// What C# compilers call a local function, a lambda, and the class of an iterator.
	localFunction = regexp.MustCompile(`>g__(\w+)\|`)
	lambda        = regexp.MustCompile(`^<+([\w.]+)>[$>]*[bm]__`)
	closureClass  = regexp.MustCompile(`^<(\w+)>c__AnonStorey`)
	iterator      = regexp.MustCompile(`^<+([\w.]+)>(d__|c__(Iterator|async))`)
	arity         = regexp.MustCompile("`\\d+")
)

// methodName writes a C# method as its programmer does.
func methodName(class, method string) string {
	var names []string
	for name := range strings.FieldsFuncSeq(arity.ReplaceAllString(class, ""), func(r rune) bool { return r == '+' || r == '/' }) {
		if m := iterator.FindStringSubmatch(name); m != nil {
			method = m[1]
		} else if m := closureClass.FindStringSubmatch(name); m != nil {
			method = m[1] + "." + anonymous
		} else if !strings.HasPrefix(name, "<") {
			names = append(names, name)
		}
	}
	if m := localFunction.FindStringSubmatch(method); m != nil {
		method = m[1]
	} else if m := lambda.FindStringSubmatch(method); m != nil {
		method = m[1] + "." + anonymous
	}
	return strings.Join(append(names, strings.Trim(strings.TrimPrefix(method, "."), "<>$")), ".")
}

var (
	collector = regexp.MustCompile(`^v8::internal::(Heap::(Collect\w+|PerformGarbageCollection|Finalize\w*IncrementalMarking\w*)$|` +
		`(Scavenger\w*|(Minor)?MarkCompactCollector|MinorMarkSweepCollector|ConcurrentMarking|IncrementalMarking\w*|Sweeper|ArrayBufferSweeper|PageEvacuationJob|PointersUpdatingJob)::)|` +
		`^(WKS|SVR)::(gc_heap::(garbage_collect|gc1|bgc_thread_function)|GCHeap::GarbageCollect)|^sgen_(perform_collection|gc_collect)|GC[:.]+(_|Internal)?Collect\b`)
	compiler = regexp.MustCompile(`^v8::internal::(Runtime_(Compile\w+|InstallBaselineCode|BytecodeBudgetInterrupt\w*|NotifyDeoptimized|Wasm(CompileLazy|CompileWrapper|TriggerTierUp))$|` +
		`(Compiler|Deoptimizer|compiler|baseline)::)|^PreStubWorker|^mono_(jit_compile_method|magic_trampoline)|^generic_trampoline_(jit|jump|vcall|delegate|aot|class_init)`)
)

// Collects reports whether a runtime's function is its garbage collector's.
func Collects(function string) bool { return collector.MatchString(function) }

// Compiles reports whether a runtime's function, in a library, is its JIT's.
func Compiles(function, library string) bool {
	return strings.HasSuffix(library, "/libclrjit.so") || compiler.MatchString(function)
}
