package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// ErrBinary is the error for data that is not text in any known encoding.
var ErrBinary = errors.New("holds binary data, not text: check that it is the right file, and save it as plain UTF-8 text")

const (
	byteOrderMark = "\ufeff"
	dosEndOfFile  = "\x1a"
	sampleSize    = 4096
)

// Decode returns data as UTF-8 with LF line ends and no byte order mark. It
// accepts UTF-8, UTF-16, UTF-32 and Windows-1252, with LF, CRLF or CR line
// ends. It never changes data, but the result may share its memory.
func Decode(data []byte) ([]byte, error) {
	if enc := detect(data); enc != nil {
		var err error
		if data, err = enc.NewDecoder().Bytes(data); err != nil {
			return nil, fmt.Errorf("cannot be decoded: %w: save it as UTF-8", err)
		}
	}
	data = bytes.TrimLeft(data, byteOrderMark)
	data = bytes.TrimSuffix(data, []byte(dosEndOfFile))
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, ErrBinary
	}
	// CR CR LF is what a CRLF printed through a Windows text stream becomes.
	for _, end := range []string{"\r\r\n", "\r\n", "\r"} {
		if bytes.Contains(data, []byte(end)) {
			data = bytes.ReplaceAll(data, []byte(end), []byte("\n"))
		}
	}
	return data, nil
}

// detect returns nil for data that needs no decoding.
func detect(data []byte) encoding.Encoding {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	// Our formats are mostly ASCII, so without a mark UTF-16 shows as a zero
	// in most bytes of one parity and next to none of the other.
	var zeros [2]int
	sample := data[:min(len(data), sampleSize)]
	for i, b := range sample {
		if b == 0 {
			zeros[i%2]++
		}
	}
	highBytes := func(parity int) bool { return zeros[parity] > len(sample)/3 && zeros[1-parity] <= len(sample)/100 }
	switch {
	case starts("\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe"), highBytes(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case starts("\xfe\xff"), highBytes(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case zeros != [2]int{}, utf8.Valid(data):
		return nil
	case starts(byteOrderMark):
		return unicode.UTF8 // it says UTF-8, so only the damaged bytes are replaced
	}
	return charmap.Windows1252
}
