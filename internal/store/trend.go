package store

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/rbbench/rbbench/internal/store/swap"
)

// The files of a trend. No result has either name.
const (
	TrendPage    = "trend.html"
	trendPicture = "trend.png"
)

// A trend may share a folder with a result, so it has no manifest. Its page ends
// with the hashes of itself and of the picture.
var trendHashes = regexp.MustCompile(`<!-- hashes (\w+) (\w+) -->`)

// WriteTrend puts a trend's page and picture into dir, both or neither.
func WriteTrend(dir string, page, picture []byte) error {
	page = fmt.Appendf(page, "<!-- hashes %s %s -->", swap.HashBytes(page), swap.HashBytes(picture))
	return swap.Write(dir, swap.Bytes(trendPicture, picture), swap.Bytes(TrendPage, page))
}

// HoldsTrend reports whether dir has a trend.html that rbbench wrote.
func HoldsTrend(dir string) bool { return isTrend(swap.ReadSmall(os.DirFS(dir), TrendPage)) }

func isTrend(page []byte) bool {
	return bytes.Contains(page[:min(len(page), 256)], []byte(`<meta name="generator" content="rbbench trend">`))
}

// CheckTrend fails if writing a trend into dir would destroy a file of the user's.
func CheckTrend(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("output folder %s is a file: name a folder with -o", dir)
	}
	swap.Recover(dir)
	page := swap.ReadSmall(os.DirFS(dir), TrendPage)
	ours := []bool{isTrend(page), isTrend(page)}
	if m := trendHashes.FindSubmatch(page); m != nil {
		ours = []bool{string(m[1]) == swap.HashBytes(bytes.TrimSuffix(page, m[0])), string(m[2]) == swap.Hash(os.DirFS(dir), trendPicture)}
	}
	for i, name := range []string{TrendPage, trendPicture} {
		path := filepath.Join(dir, name)
		if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() || !ours[i]) {
			return fmt.Errorf("%s is not from an rbbench trend, and a trend needs its name: move it, or name another folder with -o", path)
		}
	}
	return nil
}
