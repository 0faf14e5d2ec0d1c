// Package clipfile tells a clip from other files: recordings, states and whatever else
// lies in a folder. Package replay reads it.
package clipfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"
)

// Name opens a clip. A line end follows, and then its version.
const Name = "rbclip"

// afterVersion is how far past the name the version reaches, whatever became of the line end.
const afterVersion = 8

// Starts reports whether data begins as a clip does. One that is cut short, or whose line
// ends were converted, counts, so that its reader can say what is wrong.
func Starts(data []byte) bool {
	rest, named := bytes.CutPrefix(data, []byte(Name))
	// The version's zeros tell it from a CSV file under such a title.
	return named && (len(rest) < afterVersion || bytes.IndexByte(rest[:afterVersion], 0) >= 0)
}

// Holds is Starts for the content of a file, gzipped or not.
func Holds(file io.Reader) bool {
	const gzipMagic = "\x1f\x8b"
	buffered := bufio.NewReader(file)
	var content io.Reader = buffered
	if start, _ := buffered.Peek(len(gzipMagic)); string(start) == gzipMagic {
		unpacked, err := gzip.NewReader(buffered)
		if err != nil {
			return false
		}
		content = unpacked
	}
	start, _ := io.ReadAll(io.LimitReader(content, int64(len(Name)+afterVersion))) // what came before a fault will do
	return Starts(start)
}
