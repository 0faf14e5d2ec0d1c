package verify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/result"
)

// generators keep their state in the C library. Each has a function that draws a whole
// number from the same state.
var generators = map[string]string{
	"rand": "rand", "random": "random", "drand48": "lrand48", "lrand48": "lrand48", "mrand48": "lrand48",
}

// unrepeatable lists the clocks and the sources of entropy. It leaves out those of Windows
// that every compiler's runtime imports.
var unrepeatable = []string{
	"time", "clock", "gettimeofday", "timespec_get", "ftime", "times", "_time32", "_time64", "timeGetTime", "GetTickCount64",
	"SDL_GetTicks", "SDL_GetTicks64", "SDL_GetPerformanceCounter", "glfwGetTime",
	"std::chrono::system_clock::now", "std::chrono::steady_clock::now", "std::random_device",
	"arc4random", "arc4random_buf", "arc4random_uniform", "rand_s",
}

// sharedWithRuntimes are also imported by Rust's standard library, and by the part of rbbench.h
// that serves a program.
var sharedWithRuntimes = []string{"clock_gettime", "getrandom", "getentropy", "GetSystemTimePreciseAsFileTime", "BCryptGenRandom"}

// inlineNamespace matches those of libstdc++ and libc++, which no source spells out.
var inlineNamespace = regexp.MustCompile(`(_V2|__1)::`)

// suspectImports lists what the game imports that fits a diagnosis.
func suspectImports(file *debuginfo.File, diagnosis result.Diagnosis) (found []string) {
	rust, serves := file.Mentions("/rustc/"), file.Mentions("RBBENCH_REQUESTS")
	for _, name := range file.Imports() {
		name = inlineNamespace.ReplaceAllString(name, "")
		if strings.HasPrefix(name, "std::random_device::") {
			name = "std::random_device"
		}
		varies := slices.Contains(unrepeatable, name) || slices.Contains(sharedWithRuntimes, name) && !rust && !serves
		if generators[name] != "" && diagnosis != result.RenderOnlyState || varies && diagnosis == result.Nondeterminism {
			found = append(found, name)
		}
	}
	// Rust links this in, and drops it if nothing calls it. The SDK itself calls Instant::now.
	if clock := "std::time::SystemTime::now"; rust && diagnosis == result.Nondeterminism && file.Defines(clock) {
		found = append(found, clock)
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// probesOf lists the functions that tell the state of those imports that are generators.
func probesOf(imports []string) (probes []string) {
	for _, name := range imports {
		if probe := generators[name]; probe != "" && !slices.Contains(probes, probe) {
			probes = append(probes, probe)
		}
	}
	return probes
}

// withoutInnocent leaves out the generators whose next number is the same in both runs.
func withoutInnocent(imports []string, expected, actual map[string]int32) []string {
	return slices.DeleteFunc(imports, func(name string) bool {
		next, drawn := expected[generators[name]]
		return drawn && next == actual[generators[name]]
	})
}
