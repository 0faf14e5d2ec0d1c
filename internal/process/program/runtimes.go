package program

import (
	"os/exec"

	"github.com/rbbench/rbbench/internal/process/protocol"
)

// nameCompiledCode sets the switches that make managed runtimes list the code that they compile.
func nameCompiledCode(command *exec.Cmd, _ protocol.Launch) {
	command.Env = append(command.Env, "DOTNET_PerfMapEnabled=3")
}
