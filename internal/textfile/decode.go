package textfile

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Undecoded is what [Decode] puts in place of bytes that are not UTF-8. It is
// harmless in a comment. Where the text matters, readers return [ErrUndecoded].
const Undecoded = "\ufffd"

var (
	// ErrUndecoded is the error for a line that holds [Undecoded] where it matters.
	ErrUndecoded = errors.New("the line has a character that is not UTF-8: save the file as UTF-8, and retype any " + Undecoded + " in it")
	// ErrBinary is the error for data with zero bytes in it.
	ErrBinary = errors.New("holds binary data, or text that is not UTF-8: check that it is the right file, and save it as UTF-8")
)

const (
	byteOrderMark = "\ufeff"
	dosEndOfFile  = "\x1a"
)

// Decode returns data as UTF-8 with LF line ends and no byte order mark. Data
// is taken for UTF-8, unless a byte order mark says that it is UTF-16.
func Decode(data []byte) ([]byte, error) {
	text, ending := DecodeToZero(data)
	if ending != NoZeros {
		return nil, ErrBinary
	}
	return text, nil
}

// Ending says what follows the text at the start of some data.
type Ending int

// The endings.
const (
	NoZeros     Ending = iota // nothing: it is all text
	OnlyZeros                 // zeros to the end, as a crash leaves a log
	ZerosInside               // a zero, and more data after it
)

// DecodeToZero is [Decode] for the text before the first zero.
func DecodeToZero(data []byte) ([]byte, Ending) {
	// UTF-8 comes second, since BOMOverride checks nothing after a UTF-8 mark.
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), unicode.UTF8.NewDecoder()), data)
	if err != nil {
		return nil, ZerosInside
	}
	text, rest, found := bytes.Cut(text, []byte{0})
	ending := NoZeros
	if found {
		ending = ZerosInside
		// An odd zero at the end of UTF-16 does not decode, and editors add a line end.
		if len(bytes.TrimSpace(bytes.TrimSuffix(bytes.TrimLeft(rest, "\x00"), []byte(Undecoded)))) == 0 {
			ending = OnlyZeros
		}
	}
	text = bytes.TrimLeft(text, byteOrderMark) // some tools add a second one
	text = bytes.TrimSuffix(text, []byte(dosEndOfFile))
	// CR CR LF is what a CRLF printed through a Windows text stream becomes.
	for _, end := range []string{"\r\r\n", "\r\n", "\r"} {
		if bytes.Contains(text, []byte(end)) {
			text = bytes.ReplaceAll(text, []byte(end), []byte("\n"))
		}
	}
	return text, ending
}
