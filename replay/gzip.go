package replay

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"io"
	"strings"
)

const (
	gzipMagic = "\x1f\x8b"

	// padding is what block devices and scripts add to a whole file.
	padding = "\x00\r\n\t "

	// crashZeros is how many zeros at the end of a binary file are taken for
	// those that a crash leaves. No format's own data ends in so many.
	crashZeros = 64
)

var errDamagedGzip = errors.New("the gzip data is damaged: copy the file again, in binary mode, or see what gzip -dc recovers from it")

// unpacker reads a file, through gzip if it is compressed.
type unpacker struct {
	file     *bufio.Reader
	zeros    *zeroCounter
	gzip     gzip.Reader
	packed   bool
	inMember bool // a file that was appended to has several
	cutShort bool
	leftOver bool // more than padding follows the last member
}

func newUnpacker(file io.Reader) *unpacker {
	zeros := &zeroCounter{Reader: file}
	u := &unpacker{file: bufio.NewReader(zeros), zeros: zeros}
	magic, _ := u.file.Peek(len(gzipMagic)) // Read meets any error again
	u.packed = string(magic) == gzipMagic
	return u
}

func (u *unpacker) Read(p []byte) (n int, err error) {
	if !u.packed {
		return u.file.Read(p)
	}
	for n == 0 && err == nil && len(p) > 0 {
		n, err = u.unpack(p)
	}
	_, corrupt := errors.AsType[flate.CorruptInputError](err)
	switch ended := errors.Is(err, io.ErrUnexpectedEOF); {
	case ended && u.zeros.run < crashZeros:
		u.cutShort = true
		return n, io.EOF
	// Zeros in place of the rest unpack to repeats of earlier rows, which would
	// pass for rollbacks.
	case ended, corrupt, errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader):
		return n, errDamagedGzip
	}
	return n, err
}

// unpack reads from the current member, or moves on to the next.
func (u *unpacker) unpack(p []byte) (int, error) {
	if !u.inMember {
		return 0, u.nextMember()
	}
	n, err := u.gzip.Read(p)
	if errors.Is(err, io.EOF) {
		u.inMember = false
		return n, nil
	}
	return n, err
}

// nextMember starts the next member, or returns io.EOF if none follows.
func (u *unpacker) nextMember() error {
	start, _ := u.file.Peek(len(gzipMagic)) // reading meets any error again
	if len(start) > 0 && strings.HasPrefix(gzipMagic, string(start)) && !u.leftOver {
		err := u.gzip.Reset(u.file)
		u.gzip.Multistream(false)
		u.inMember = err == nil
		return err
	}
	for !u.leftOver {
		b, err := u.file.ReadByte()
		if err != nil {
			return err
		}
		u.leftOver = strings.IndexByte(padding, b) < 0
	}
	return io.EOF
}

// zeroCounter counts the zeros at the end of what was read through it.
type zeroCounter struct {
	io.Reader
	run int
}

func (z *zeroCounter) Read(p []byte) (int, error) {
	n, err := z.Reader.Read(p)
	zeros := trailingZeros(p[:n])
	if zeros < n {
		z.run = 0
	}
	z.run += zeros
	return n, err
}

func trailingZeros(data []byte) int { return len(data) - len(bytes.TrimRight(data, "\x00")) }
