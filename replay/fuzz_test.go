package replay

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzFM2(f *testing.F) {
	const start = "version 3\nemuVersion 22020\n"
	f.Add([]byte("port0 1\nport1 1\nlength 2\n|0|R......A|........||\n|1|.L....B.|....T...||\n|0|"))
	f.Add([]byte("fourscore 1\r\n|0|R......A|........|........|...U....||\r\ncomment a\r\n"))
	f.Add([]byte("port0 2\nport1 1\nbinary 1\nlength 1\n|" + strings.Repeat("\x01", 30)))
	f.Fuzz(func(t *testing.T, data []byte) { checkSound(t, append([]byte(start), data...)) })
}

// The files are sparse, and are refused by their size before a byte is read.
func TestOversizedRecordingsAreRefused(t *testing.T) {
	for name, start := range map[string]string{"a.slp": slippiMagic, "a.fm2": "version 3\nport0 1\n", "a.csv": "frame,p1\n", "a.rbclip": clipMagic} {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(start), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := os.Truncate(path, maxFileSize+1); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), name+": is larger than the limit of 512 MiB") {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := parse("a.csv", bytes.Repeat([]byte("p1,"), maxLineLength)); err == nil || len(err.Error()) > 500 {
		t.Errorf("one endless line: %.600v", err)
	}
}
