package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"testing"
	"time"
)

func TestAnArchiveDependsOnlyOnItsFiles(t *testing.T) {
	program, doc := file{"rbbench.exe", []byte("MZ"), true}, file{"docs/go.md", []byte("# Go"), false}
	at := time.Date(2026, 3, 4, 5, 6, 8, 0, time.UTC)
	for _, asZip := range []bool{false, true} {
		name, first, err := archive{"top", at, []file{program, doc}}.pack(asZip)
		_, second, _ := archive{"top", at.In(time.FixedZone("", 3600)), []file{doc, program}}.pack(asZip)
		if err != nil || !bytes.Equal(first, second) {
			t.Fatalf("%s differs with the order of its files or the time zone (%v)", name, err)
		}
		if !asZip { // the release check unpacks a tar
			continue
		}
		r, err := zip.NewReader(bytes.NewReader(first), int64(len(first)))
		if err != nil {
			t.Fatal(err)
		}
		if text, err := fs.ReadFile(r, "top/docs/go.md"); name != "top.zip" || string(text) != "# Go" {
			t.Errorf("%s holds %q (%v)", name, text, err)
		}
	}
}
