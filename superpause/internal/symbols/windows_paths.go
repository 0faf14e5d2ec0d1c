package symbols

import (
	"path"
	"strings"
	"sync"
)

// withSlashes cleans a path of Windows, and keeps the two slashes of one on the network.
func withSlashes(file string) string {
	file = strings.ReplaceAll(file, `\`, "/")
	if rest, shared := strings.CutPrefix(file, "/"); shared && strings.HasPrefix(rest, "/") {
		return "/" + path.Clean(rest)
	}
	return path.Clean(file)
}

// spellings has each folder and file as it was first seen, by its path in lower case.
var spellings = struct {
	sync.Mutex
	first map[string]string
}{first: map[string]string{}}

// oneSpelling lets paths be compared. Windows ignores their case, and debug information
// has each as it was typed: c:/game for a header, and C:/Game for the source beside it.
func oneSpelling(file string) (spelled string) {
	spellings.Lock()
	defer spellings.Unlock()
	for name := range strings.SplitAfterSeq(file, "/") {
		key := strings.ToLower(spelled + name)
		if spellings.first[key] == "" {
			spellings.first[key] = spelled + name
		}
		spelled = spellings.first[key]
	}
	return spelled
}
