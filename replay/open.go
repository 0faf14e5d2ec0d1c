package replay

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/internal/textfile"
)

const wantRecording = "want CSV with a header such as frame,p1,p2, a Slippi .slp file or an FCEUX .fm2 movie"

// Open reads the recording at path, telling its format from its content. A
// file that was cut short gives its whole passes and a notice. A recording
// that is returned has at least one pass, and skips no frame.
func Open(path string) (*Recording, error) {
	data, err := textfile.ReadRaw(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

func parse(path string, data []byte) (*Recording, error) {
	if isSlippi(data) {
		return readSlippi(path, data)
	}
	if isFM2(data) {
		return readFM2(path, data)
	}
	for _, f := range foreignFormats {
		if bytes.HasPrefix(data, []byte(f.magic)) {
			return nil, fmt.Errorf("%s: is %s", path, f.problem)
		}
	}
	text, err := textfile.Decode(data)
	switch {
	case err == nil && len(bytes.TrimSpace(text)) == 0:
		return nil, fmt.Errorf("%s: is empty: %s", path, wantRecording)
	case err != nil && strings.EqualFold(filepath.Ext(path), ".slp"):
		return nil, fmt.Errorf("%s: does not start as a Slippi file does: copy it again, in binary mode", path)
	case err != nil:
		return nil, fmt.Errorf("%s: is binary data of an unknown kind, or text that is not UTF-8: %s; save text as UTF-8", path, wantRecording)
	case isFM2(text): // an editor saved it as UTF-16
		return readFM2(path, text)
	}
	return readCSV(path, text)
}

// foreignFormats are the files most likely to be taken for a recording.
var foreignFormats = []struct{ magic, problem string }{
	{"PK\x03\x04", "a zip archive or a spreadsheet: unpack it, or save the sheet as CSV"},
	{"\xd0\xcf\x11\xe0", "a spreadsheet: save the sheet as CSV"},
	{"\x1f\x8b", "compressed with gzip: unpack it first"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it first"},
	{"version https://git-lfs", "a Git LFS pointer, not the recording: run git lfs pull"},
	{"FCM\x1a", "an old FCE Ultra movie: convert it to .fm2 in FCEUX"},
}
