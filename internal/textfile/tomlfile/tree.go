// Package tomlfile loads users' TOML files, and reports each mistake as
// "path:line: cause: cure".
//
// go-toml's strict decoding into structs would not do. It gives no line for a
// value that decodes and is wrong, such as a misspelt task, and lets [[Task]]
// silently replace every [[task]] before it. So files are read as trees.
package tomlfile

import (
	"fmt"

	"github.com/pelletier/go-toml/v2"

	"github.com/rbbench/rbbench/internal/textfile"
)

const maxFileSize = 4 << 20

// Kind is the shape of a [Node].
type Kind int

// The kinds.
const (
	Table Kind = iota
	List
	Value
	Missing // a key that [Reader.Table] did not find
)

// Node is a table, a list or a value, with its place in the file.
type Node struct {
	Key      string // as written; the index, in a list
	Kind     Kind
	Text     string // of a Value: without quotes, and an integer in decimal
	Quoted   bool   // the Value is a string
	Children []Node // in the order of the file
	Place    string // "path:line", or the path alone for the whole file

	name   string // the dotted key, without indexes
	line   int
	depth  int
	headed bool           // the List is made of [[tables]]
	index  map[string]int // of Children, by Key
}

// LoadTree reads the file at path, whatever its keys.
func LoadTree(path string) (Node, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return Node{}, err
	}
	root, err := parse(path, text)
	if err != nil {
		return Node{}, err
	}
	// The decoder judges whether the file is TOML, once parse has bounded its work.
	if err := toml.Unmarshal(text, new(map[string]any)); err != nil {
		return Node{}, syntaxError(path, text, err)
	}
	return root, nil
}

// Errorf returns an error placed at the node's line.
func (n Node) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", n.Place, fmt.Errorf(format, args...))
}
