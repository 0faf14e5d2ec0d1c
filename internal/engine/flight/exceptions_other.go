//go:build !windows || !amd64

package flight

// NoteExceptions does something only on Windows on x86-64.
func (*Recorder) NoteExceptions() {}
