package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"time"
)

type file struct {
	name       string // with forward slashes
	data       []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

// archive is one folder of files. It takes no owner, mode, time or order from
// the machine that packs it.
type archive struct {
	top      string
	modified time.Time
	files    []file
}

func (a archive) pack(asZip bool) (name string, data []byte, err error) {
	slices.SortFunc(a.files, func(x, y file) int { return cmp.Compare(x.name, y.name) })
	write, extension := a.writeTar, ".tar.gz"
	if asZip {
		write, extension = a.writeZip, ".zip"
	}
	var packed bytes.Buffer
	err = write(&packed)
	return a.top + extension, packed.Bytes(), err
}

func (a archive) writeTar(to io.Writer) error {
	compressed := gzip.NewWriter(to)
	w := tar.NewWriter(compressed)
	for _, f := range a.files {
		header := &tar.Header{Name: path.Join(a.top, f.name), Size: int64(len(f.data)), Mode: int64(f.mode()), ModTime: a.modified}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
		if _, err := w.Write(f.data); err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), compressed.Close())
}

func (a archive) writeZip(to io.Writer) error {
	w := zip.NewWriter(to)
	for _, f := range a.files {
		header := &zip.FileHeader{Name: path.Join(a.top, f.name), Method: zip.Deflate, Modified: a.modified.UTC()}
		header.SetMode(f.mode())
		entry, err := w.CreateHeader(header)
		if err != nil {
			return err
		}
		if _, err := entry.Write(f.data); err != nil {
			return err
		}
	}
	return w.Close()
}
