package tomlfile

import (
	"fmt"
	"slices"
)

// Kind is the shape of a [Node].
type Kind int

// The kinds.
const (
	Table Kind = iota
	List
	Value
)

// Node is a piece of a file whose keys no struct can describe.
type Node struct {
	Key      string // as written; the index, in a list
	Kind     Kind
	Text     string // of a Value: without quotes, and an integer in decimal
	Children []Node // in the order of the file
	Place    string // "path:line"
}

// LoadTree reads the file at path, whatever its keys.
func LoadTree(path string) (Node, error) {
	f, err := Load(path, new(map[string]any))
	if err != nil {
		return Node{}, err
	}
	var lineEnds []int
	for offset, b := range f.text {
		if b == '\n' {
			lineEnds = append(lineEnds, offset)
		}
	}
	var grow func(key string, p *place) Node
	grow = func(key string, p *place) Node {
		line, _ := slices.BinarySearch(lineEnds, p.offset)
		n := Node{Key: key, Kind: p.kind, Text: p.text, Place: fmt.Sprintf("%s:%d", path, line+1)}
		for _, name := range p.order {
			n.Children = append(n.Children, grow(name, p.children[name]))
		}
		return n
	}
	return grow("", f.root), nil
}

// Errorf returns an error placed at the node's line.
func (n Node) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", n.Place, fmt.Errorf(format, args...))
}
