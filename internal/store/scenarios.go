package store

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/rbbench/rbbench/internal/store/swap"
	"github.com/rbbench/rbbench/result"
)

// Index is scenarios.json. It tells the latest run's scenarios from older folders
// beside them, and the files that cover them all from a user's of the same name.
type Index struct {
	Format    int      `json:"format"`
	Scenarios []string `json:"scenarios"`
	Hashes    []string `json:"sha256"`
	// Unfinished are the scenarios that an interrupt cut short or came before.
	Unfinished []string `json:"unfinished,omitempty"`
}

// ReadIndex returns the index of a folder of scenarios, if dir is one.
func ReadIndex(dir string) (x Index, found bool) {
	swap.Recover(dir)
	return readIndex(dir)
}

func readIndex(dir string) (x Index, found bool) {
	if json.Unmarshal(swap.ReadSmall(os.DirFS(dir), IndexFile), &x) != nil || x.Format < 1 || len(x.Scenarios) == 0 || x.Hashes == nil {
		return Index{}, false
	}
	return x, true
}

// WriteIndex stages the index, and the files that cover all the scenarios.
func (s *Stage) WriteIndex(unfinished []string, combined map[string][]byte) error {
	x := Index{Format: result.Format, Scenarios: s.scenarios, Hashes: []string{}, Unfinished: unfinished}
	var files []swap.File
	for _, name := range slices.Sorted(maps.Keys(combined)) {
		x.Hashes, files = append(x.Hashes, sha(combined[name])), append(files, swap.Bytes(name, combined[name]))
	}
	text, err := json.MarshalIndent(x, "", "  ")
	if err != nil {
		return err
	}
	return swap.Write(s.Dir(), append(files, swap.Bytes(IndexFile, append(text, '\n')))...)
}

func sha(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

func (o owned) addCombined(folder string) {
	dir := filepath.Join(o.dir, folder)
	x, found := readIndex(dir)
	if !found {
		return
	}
	o.add(folder, IndexFile, true)
	for _, name := range scenarioSet.report {
		o.add(folder, name, slices.Contains(x.Hashes, sha(swap.ReadSmall(os.DirFS(dir), name))))
	}
}
