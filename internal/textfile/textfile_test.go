package textfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

func TestDecodeEveryEncodingAndLineEnd(t *testing.T) {
	const want = "cost = \"20µs\"\n\n# 5 €\n"
	for _, enc := range []encoding.Encoding{
		unicode.UTF8, unicode.UTF8BOM,
		unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
			saved, err := enc.NewEncoder().String(strings.ReplaceAll(want, "\n", end))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := Decode([]byte(saved)); err != nil || string(got) != want {
				t.Errorf("%v, %q: got %q, %v", enc, end, got, err)
			}
		}
	}
}

func TestOtherEncodingsAreNotGuessed(t *testing.T) {
	const text = "cost = \"20µs\"\n"
	for _, enc := range []encoding.Encoding{
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		saved, _ := enc.NewEncoder().Bytes([]byte(text))
		if got, err := Decode(saved); err == nil || !strings.Contains(err.Error(), "save it as UTF-8") {
			t.Errorf("%v: got %q, %v", enc, got, err)
		}
	}
	saved, _ := charmap.Windows1252.NewEncoder().Bytes([]byte(text))
	if got, err := Decode(saved); err != nil || string(got) != strings.Replace(text, "µ", Undecoded, 1) {
		t.Errorf("Windows-1252: got %q, %v", got, err)
	}
}

func TestAStrayByteLeavesTheRestAlone(t *testing.T) {
	for _, mark := range []string{"", byteOrderMark} {
		if got, err := Decode([]byte(mark + "# caf\xe9\n20µs")); err != nil || string(got) != "# caf"+Undecoded+"\n20µs" {
			t.Errorf("after %q: got %q, %v", mark, got, err)
		}
	}
}

func TestRead(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	if got, err := Read(write("fits", "12345678\r\n"), 10); err != nil || string(got) != "12345678\n" {
		t.Errorf("a file at the limit: got %q, %v", got, err)
	}
	for path, want := range map[string]string{
		dir:                           "is a folder",
		write("large", "12345678901"): "limit of 10 bytes",
		write("binary", "PK\x03\x04\x00\x00\xff"): "binary data",
	} {
		if _, err := Read(path, 10); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
	if _, err := Read(filepath.Join(dir, "missing"), 10); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: got %v", err)
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"", "a\r\n", "\xff\xfea\x00b", "\xef\xbb\xbf\xff", "\x81\xb5"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		text, err := Decode(data)
		if err == nil && (!utf8.Valid(text) || strings.ContainsAny(string(text), "\r\x00")) {
			t.Errorf("Decode(%q) = %q", data, text)
		}
	})
}

// endless counts the zeros that it has given.
type endless struct{ given int }

func (e *endless) Read(p []byte) (int, error) {
	clear(p)
	e.given += len(p)
	return len(p), nil
}

func TestEndlessContentIsRefused(t *testing.T) {
	const limit = 3 * chunkSize
	for _, c := range []struct {
		verdict error
		want    string
		given   int
	}{{ErrBinary, "binary data", chunkSize}, {nil, "limit of 3 MiB", limit + chunkSize}} {
		f, err := Open("read.go", limit)
		if err != nil {
			t.Fatal(err)
		}
		content := &endless{}
		f.Content = content
		_, err = f.ReadAll(func([]byte) error { return c.verdict })
		f.Close()
		if err == nil || !strings.Contains(err.Error(), c.want) || content.given != c.given {
			t.Errorf("got %v after %d bytes, want %q after %d", err, content.given, c.want, c.given)
		}
	}
}
