package tracer

import (
	"os"

	"golang.org/x/sys/windows"
)

// Name is the call by which threads are suspended.
const Name = "SuspendThread"

var kernel32 = windows.NewLazySystemDLL("kernel32.dll")

func inherited(handle uintptr) *os.File {
	windows.CloseOnExec(windows.Handle(handle))
	return os.NewFile(handle, "tracer")
}

// widen has nothing to do: a pipe gets its size when it is made.
func widen(*os.File) {}

func batchPipe() (r, w *os.File, err error) {
	var read, write windows.Handle
	if err := windows.CreatePipe(&read, &write, nil, pipeBytes); err != nil {
		return nil, nil, os.NewSyscallError("CreatePipe", err)
	}
	return os.NewFile(uintptr(read), "tracer"), os.NewFile(uintptr(write), "tracer"), nil
}
