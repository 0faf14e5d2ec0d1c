package replay

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

func packed(t *testing.T, text string) string {
	t.Helper()
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	if _, err := w.Write([]byte(text)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func openText(t *testing.T, text string) (*Recording, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "match")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Open(path)
}

func TestGzipOfEveryFormat(t *testing.T) {
	for _, text := range []string{plainCSV, string(longCSV(t, 30_000)), string(slp(true, slpFrames...)), onePad + "|0|.......A|||\n"} {
		// A log that is appended to has several members.
		for _, file := range []string{packed(t, text), packed(t, text[:20]) + packed(t, text[20:])} {
			if got, err := openText(t, file); err != nil || !reflect.DeepEqual(got, mustParse(t, text)) {
				t.Errorf("%.20q: reads differently when packed, with error %v", text, err)
			}
		}
	}
}

func TestGzipCutAtEveryOffset(t *testing.T) {
	text := twoPlayers + rows(0, span(0, 30))
	file, whole, passes := packed(t, text), mustParse(t, text), 0
	for n := len(gzipMagic); n < len(file); n++ {
		r, err := openText(t, file[:n])
		if err != nil {
			if !strings.Contains(err.Error(), "the gzip file is cut short") || passes > 1 {
				t.Fatalf("cut at %d, after %d passes: %v", n, passes, err)
			}
			continue
		}
		wantNotice(t, r, "the gzip file is cut short")
		passes = len(r.Passes)
		if passes > 1 { // within the first row nothing shows how long a cell should be
			checkPrefix(t, n, r, whole)
		}
	}
	if passes != len(whole.Passes) {
		t.Errorf("without its last byte the file gives %d passes", passes)
	}
}

func TestPackedFilesThatAreRefused(t *testing.T) {
	var archive bytes.Buffer
	if err := tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: "a.csv"}); err != nil {
		t.Fatal(err)
	}
	good := packed(t, twoPlayers+rows(0, span(0, 999)))
	mebibyte := packed(t, strings.Repeat("\x00", 1<<20))
	for file, want := range map[string]string{
		good[:len(good)-8] + "12345678":                  "the gzip data is damaged",
		good[:len(good)/2] + strings.Repeat("\x00", 200): "the gzip data is damaged",
		good + good:                    "a second recording starts here",
		packed(t, good):                "gzip twice",
		packed(t, archive.String()):    "a tar archive",
		strings.Repeat(mebibyte, 2000): "nothing but zeros",
		"\x00\x00\x00\x00\x00\x00\x00\x18\x00\x00\x00\x35": "slpz -d",
		"\xfd7zXZ\x00\x00\x04":                             "xz -d",
		"\x28\xb5\x2f\xfd\x24":                             "zstd -d",
		"BZh91AY&SY":                                       "bzip2 -d",
		"7z\xbc\xaf\x27\x1c\x00\x04":                       "7z archive",
	} {
		if _, err := openText(t, file); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
