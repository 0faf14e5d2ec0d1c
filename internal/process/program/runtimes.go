package program

import (
	_ "embed" // for Node's script
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rbbench/rbbench/internal/process/protocol"
)

//go:embed node_preload.cjs
var nodePreload []byte

// smallMethod is the most bytes of IL, in hexadecimal, that .NET may inline in a process
// that is only profiled. Its map does not show inlined methods. An accessor is smaller,
// and a method with a loop larger.
const smallMethod = "14"

// nameCompiledCode sets the switches that make managed runtimes list the code that they
// compile. They are all set, since the command may be a script that starts any runtime.
func nameCompiledCode(command *exec.Cmd, l protocol.Launch) {
	if runtime.GOOS != "linux" {
		return
	}
	add := func(name, options string) {
		command.Env = append(command.Env, name+"="+strings.TrimSpace(options+" "+os.Getenv(name)))
	}
	// The user's own settings come later, and so win.
	defaults := []string{"DOTNET_PerfMapEnabled=3",
		// A process that is killed would leave a socket and two pipes for these in /tmp.
		"DOTNET_EnableDiagnostics_IPC=0", "DOTNET_EnableDiagnostics_Debugger=0",
		// With one CPU, as in many a container, .NET would put off optimizing for longer than a warm-up lasts.
		"DOTNET_TC_DelaySingleProcMultiplier=1"}
	if !dotnetMapAsked() {
		defaults = append(defaults, "DOTNET_PerfMapJitDumpPath="+l.Folder)
	}
	if l.Profiled {
		defaults = append(defaults, "RBBENCH_PROFILED=1") // for Node's script
		for _, limit := range []string{"MaxIL", "MaxILRoot", "MaxILProf"} {
			defaults = append(defaults, "DOTNET_JitExtDefaultPolicy"+limit+"="+smallMethod)
		}
	}
	command.Env = slices.Concat(defaults, command.Env)
	add("MONO_ENV_OPTIONS", "--jitmap")
	// Without the script, Node would leave files behind.
	if preload := filepath.Join(l.Folder, "preload.cjs"); os.WriteFile(preload, nodePreload, 0o600) == nil {
		add("NODE_OPTIONS", "--perf-basic-prof --interpreted-frames-native-stack --require "+strconv.Quote(preload))
	}
}

// removeMap takes away the name of the map that Mono writes, which can only be in /tmp.
// The sampler reads it through the process, and it is gone when that ends, however that
// ends. A map that the user asked for stays.
func removeMap(pid int) {
	words, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // none if it has ended
	options := os.Getenv("MONO_ENV_OPTIONS") + os.Getenv("NODE_OPTIONS") + string(words)
	if strings.Contains(options, "--jitmap") || strings.Contains(options, "--perf-basic-prof") || dotnetMapAsked() {
		return
	}
	if _, path := heldMap(pid); path == sharedMap(pid) {
		_ = os.Remove(path) // fails only if it is another user's
	}
}

func dotnetMapAsked() bool {
	enabled := os.Getenv("DOTNET_PerfMapEnabled")
	return enabled != "" && enabled != "0"
}

// ShareMap keeps a copy of the program's perf map where perf looks for it. The copy stays,
// since `perf report` needs it after the program has ended.
func (p *Program) ShareMap() {
	link, _ := heldMap(p.PID)
	from, err := os.Open(link)
	if err != nil || !p.Ours {
		return
	}
	to, err := os.OpenFile(sharedMap(p.PID), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	for ; err == nil; time.Sleep(poll) {
		_, err = io.Copy(to, from)
	}
}

func sharedMap(pid int) string { return fmt.Sprintf("/tmp/perf-%d.map", pid) }

// heldMap finds the perf map that a process has open: a path that leads to it even when
// it has been removed, and its own. Both are empty if there is none.
func heldMap(pid int) (link, path string) {
	held, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid)) // the pattern is sound
	for _, link := range held {
		if path, _ := os.Readlink(link); strings.HasPrefix(filepath.Base(path), fmt.Sprintf("perf-%d.map", pid)) {
			return link, path
		}
	}
	return "", ""
}
