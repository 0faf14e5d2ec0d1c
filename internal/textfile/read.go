// Package textfile reads the files that users name, within a size limit, and
// turns text as editors and spreadsheets save it into UTF-8 with LF line ends.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// chunkSize is how much is read at a time, and so how much of a file is checked
// before the rest is read.
const chunkSize = 1 << 20

// Read returns the decoded text of a file of at most limit bytes. Its errors
// start with the path; a missing file matches [fs.ErrNotExist].
func Read(path string, limit int64) ([]byte, error) {
	f, err := Open(path, limit)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	raw, err := f.ReadAll(func(start []byte) error {
		_, err := decodeFile(path, start)
		return err
	})
	if err != nil {
		return nil, err
	}
	return decodeFile(path, raw)
}

func decodeFile(path string, raw []byte) ([]byte, error) {
	text, err := Decode(raw)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// ReadRaw is [Read] for a file that is not text.
func ReadRaw(path string, limit int64) ([]byte, error) {
	f, err := Open(path, limit)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadAll(func([]byte) error { return nil })
}

// File is an open file, pipe or device. Its errors start with its path.
type File struct {
	// Content is what ReadAll reads. Wrap it to unpack the file: the limit then
	// holds for what comes out.
	Content io.Reader

	file  *os.File
	limit int64
}

// Open opens a file of at most limit bytes.
func Open(path string, limit int64) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fileError(path, err)
	case info.IsDir():
		return nil, fmt.Errorf("%s: is a folder: name a file inside it", path)
	case info.Size() > limit:
		return nil, tooLarge(path, limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	return &File{Content: file, file: file, limit: limit}, nil
}

// Close closes the file. It was only read, so nothing can be lost.
func (f *File) Close() { _ = f.file.Close() }

// ReadAll returns the content. If that is long, checkStart first sees its first
// MiB, and can refuse a wrong or endless file before it fills the memory.
func (f *File) ReadAll(checkStart func(start []byte) error) ([]byte, error) {
	var chunks [][]byte
	for total := int64(0); total <= f.limit; {
		chunk := make([]byte, chunkSize)
		n, err := io.ReadFull(f.Content, chunk)
		if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
			return nil, fileError(f.file.Name(), err)
		}
		chunks, total = append(chunks, chunk[:n]), total+int64(n)
		switch {
		case n < chunkSize && total <= f.limit:
			return slices.Concat(chunks...), nil
		case total == chunkSize:
			if err := checkStart(chunk); err != nil {
				return nil, err
			}
		}
	}
	return nil, tooLarge(f.file.Name(), f.limit)
}

func tooLarge(path string, limit int64) error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	}
	return fmt.Errorf("%s: is larger than the limit of %s: check that it is the right file, or shorten it", path, size)
}

func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w: check the path", path, err)
	}
	return fmt.Errorf("%s: cannot be read: %w", path, err)
}
