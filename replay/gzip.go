package replay

import (
	"bufio"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"io"
)

const (
	gzipMagic = "\x1f\x8b"

	// crashZeros is how many zeros at the end of a binary file are taken for
	// those that a crash leaves. No whole file ends in so many.
	crashZeros = 64
)

var errDamagedGzip = errors.New("the gzip data is damaged: copy the file again, in binary mode, or see what gzip -dc recovers from it")

// unpacker reads a file, through gzip if it is compressed.
type unpacker struct {
	file     *bufio.Reader
	zeros    *zeroCounter
	gzip     *gzip.Reader // nil until the header is read
	packed   bool
	cutShort bool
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
	if u.gzip == nil {
		u.gzip, err = gzip.NewReader(u.file)
	}
	if err == nil {
		n, err = u.gzip.Read(p)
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
