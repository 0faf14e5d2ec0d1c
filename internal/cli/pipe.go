package cli

import (
	"io"
	"os"
	"os/signal"
	"syscall"
)

// Output returns a writer for standard output or standard error whose reader may
// go away, as head does. The work then goes on, and ends with its own exit code.
func Output(f *os.File) io.Writer {
	if info, err := f.Stat(); err != nil || info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0 {
		return f
	}
	// Not signal.Ignore, which the game and --base-build would inherit.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return pipe{f}
}

type pipe struct{ f *os.File }

func (p pipe) Write(data []byte) (int, error) {
	_, _ = p.f.Write(data) // a pipe fails only for want of a reader
	return len(data), nil
}
