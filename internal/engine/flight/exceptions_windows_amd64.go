package flight

import "golang.org/x/sys/windows"

var (
	// exceptionHandler is filled in by the assembly, which writes to lastException.
	exceptionHandler uintptr
	lastException    *Exception //nolint:unused // read by the assembly
)

// NoteExceptions has this process keep [Position.Exception] up to date. The
// recorder must stay open from then on.
func (r *Recorder) NoteExceptions() {
	const afterOthers = 0 // so that it sees none that Go's runtime handles
	lastException = &r.shared.position.Exception
	add := windows.NewLazySystemDLL("kernel32.dll").NewProc("AddVectoredExceptionHandler")
	_, _, _ = add.Call(afterOthers, exceptionHandler) // without it, a crash only lacks its place
}
