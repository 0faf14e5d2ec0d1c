package replay

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/rbbench/rbbench/internal/textfile"
	"github.com/rbbench/rbbench/internal/textfile/clipfile"
)

const (
	wantRecording = "want CSV with a header such as frame,p1,p2, a clip, a Slippi .slp file or an FCEUX .fm2 movie"
	oneMatchAFile = "give each match a file of its own"
	endsInZeros   = "the file ends in zero bytes, as a crash leaves it"
)

// Open reads the recording at path, telling its format from its content, and
// unpacking gzip. A file that was cut short gives its whole passes and a
// notice. A recording that is returned has at least one pass, and skips no frame.
func Open(path string) (*Recording, error) {
	file, err := textfile.Open(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := newUnpacker(file.Content)
	file.Content = content
	data, err := file.ReadAll(func(start []byte) error {
		_, err := identify(path, start)
		return err
	})
	if err != nil {
		return nil, err
	}
	r, err := parse(path, data)
	switch {
	case content.cutShort && err != nil:
		return nil, fmt.Errorf("%w (the gzip file is cut short: copy it again)", err)
	case content.cutShort:
		r.noticef("the gzip file is cut short: using the %d frames that unpack; copy it again for the rest", r.Frames())
	case content.leftOver && err == nil:
		r.noticef("other data follows the gzip data, and is ignored: using the %d frames before it; if the match was longer, copy the file again", r.Frames())
	}
	return r, err
}

func parse(path string, data []byte) (*Recording, error) {
	read, err := identify(path, data)
	if err != nil {
		return nil, err
	}
	return read()
}

// identify finds the format of data, for which its start is enough, and
// returns the function that reads it.
func identify(path string, data []byte) (func() (*Recording, error), error) {
	if isSlippi(data) {
		return func() (*Recording, error) { return readSlippi(path, data) }, nil
	}
	if clipfile.Starts(data) {
		return func() (*Recording, error) { return readClip(path, data) }, nil
	}
	if isFM2(data) {
		return func() (*Recording, error) { return readFM2(path, data) }, nil
	}
	for _, f := range foreignFormats {
		if len(data) > f.at && bytes.HasPrefix(data[f.at:], []byte(f.magic)) {
			return nil, fmt.Errorf("%s: is %s", path, f.problem)
		}
	}
	text, ending := textfile.DecodeToZero(data)
	if isFM2(text) && ending != textfile.ZerosInside { // an editor saved it as UTF-16
		return func() (*Recording, error) { return readFM2(path, text) }, nil
	}
	h, err := findHeader(path, text)
	switch blank := len(bytes.TrimSpace(text)) == 0; {
	case err == nil && ending == textfile.ZerosInside:
		return nil, fmt.Errorf("%s:%d: the line has a zero byte, and more data after it: if a crash left zeros here and the next match was appended, give each match a file of its own; otherwise remove the byte",
			path, 1+bytes.Count(text, []byte("\n")))
	case err == nil:
		return func() (*Recording, error) { return readCSV(path, text, h, ending == textfile.OnlyZeros) }, nil
	case blank && ending == textfile.NoZeros:
		return nil, fmt.Errorf("%s: is empty: %s", path, wantRecording)
	case blank && ending == textfile.OnlyZeros:
		return nil, fmt.Errorf("%s: is binary data that starts with nothing but zeros: %s; if a crash left it so, flush the log as the game runs", path, wantRecording)
	case ending == textfile.NoZeros, ending == textfile.OnlyZeros && !bytes.Contains(text, []byte(textfile.Undecoded)):
		return nil, err
	case strings.EqualFold(filepath.Ext(strings.TrimSuffix(path, ".gz")), ".slp"):
		return nil, fmt.Errorf("%s: does not start as a Slippi file does: copy it again, in binary mode", path)
	}
	return nil, fmt.Errorf("%s: is binary data of an unknown kind, or text that is not UTF-8: %s; save text as UTF-8", path, wantRecording)
}

// foreignFormats are the files most likely to be taken for a recording.
var foreignFormats = []struct {
	at             int
	magic, problem string
}{
	// A .slpz has no magic. It opens with its version, 0, and the offset of its
	// first section, which follows a header of 24 bytes.
	{0, "\x00\x00\x00\x00\x00\x00\x00\x18", "a Slippi replay compressed with slpz: unpack it with slpz -d FILE, from github.com/AlexanderHarrison/slpz, and name the .slp file that this makes"},
	{0, "PK\x03\x04", "a zip archive or a spreadsheet: unpack it, or save the sheet as CSV"},
	{0, "\xd0\xcf\x11\xe0", "a spreadsheet: save the sheet as CSV"},
	{0, gzipMagic, "compressed with gzip twice: unpack it once with gzip -d"},
	{0, "\x28\xb5\x2f\xfd", "compressed with zstd: unpack it with zstd -d"},
	{0, "\xfd7zXZ\x00", "compressed with xz: unpack it with xz -d"},
	{0, "\x04\x22\x4d\x18", "compressed with lz4: unpack it with lz4 -d"},
	{4, "1AY&SY", "compressed with bzip2: unpack it with bzip2 -d"},
	{0, "7z\xbc\xaf\x27\x1c", "a 7z archive: unpack it with 7z x, and name one recording from it"},
	{0, "Rar!\x1a\x07", "a RAR archive: unpack it, and name one recording from it"},
	{257, "ustar\x00", tarArchive},
	{257, "ustar  \x00", tarArchive},
	{0, "version https://git-lfs", "a Git LFS pointer, not the recording: run git lfs pull"},
	{0, "FCM\x1a", "an old FCE Ultra movie: convert it to .fm2 in FCEUX"},
}

const tarArchive = "a tar archive: unpack it with tar -xf, and name one recording from it"
