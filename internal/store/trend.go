package store

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// HoldsTrend reports whether dir has a trend.html that rbbench wrote.
func HoldsTrend(dir string) bool {
	page := filepath.Join(dir, "trend.html")
	if info, err := os.Lstat(page); err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(page)
	if err != nil {
		return false
	}
	defer f.Close()
	start, _ := io.ReadAll(io.LimitReader(f, 256))
	return bytes.Contains(start, []byte(`<meta name="generator" content="rbbench trend">`))
}

// CheckTrend fails if writing a trend into dir would destroy a file of the
// user's. A trend replaces no result, so it needs no stage.
func CheckTrend(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("output folder %s is a file: name a folder with -o", dir)
	}
	for _, name := range []string{"trend.html", "trend.png"} {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() || !HoldsTrend(dir)) {
			return fmt.Errorf("%s is not from an rbbench trend, and a trend needs its name: move it, or name another folder with -o", path)
		}
	}
	return nil
}
