// Package tomlfile loads users' TOML files strictly, and reports each mistake
// as "path:line: cause: cure".
package tomlfile

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/rbbench/rbbench/internal/textfile"
)

const (
	maxFileSize = 4 << 20
	maxNesting  = 32
)

// File remembers where each key of a loaded file stands.
type File struct {
	path string
	text []byte
	root *place
}

// place is a key or an element of a list; elements go by their index.
type place struct {
	offset   int
	children map[string]*place
	elements int      // [[tables]] opened under this key so far
	order    []string // of the children in the file
	kind     Kind
	text     string // of a Value
}

func (p *place) child(name string, offset int) *place {
	c := p.children[name]
	if c == nil {
		if p.children == nil {
			p.children = map[string]*place{}
		}
		c = &place{offset: offset}
		p.children[name], p.order = c, append(p.order, name)
	}
	return c
}

// Load decodes the file at path into a struct with toml tags, whose fields
// keep their values where the file is silent. An unknown key is an error. The
// letter case of a field's key is forgiven; keys of maps stay as written.
func Load[T any](path string, into *T) (*File, error) {
	text, err := textfile.Read(path, maxFileSize)
	if err != nil {
		return nil, err
	}
	f := &File{path: path, text: text, root: &place{}}
	canonical, err := check(f, reflect.TypeFor[T]())
	if err != nil {
		return nil, err
	}
	if err := toml.NewDecoder(bytes.NewReader(canonical)).DisallowUnknownFields().Decode(into); err != nil {
		return nil, f.decodeError(err)
	}
	return f, nil
}

// Errorf returns an error placed at the line of a key path such as
// {"task", "2", "cost"}, in which lists and [[tables]] count from 0. A key
// that the file lacks falls back on its nearest parent, and at last on the
// path alone. A nil File adds no place.
func (f *File) Errorf(key []string, format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if f == nil {
		return err
	}
	at := f.root
	for _, name := range key {
		next := at.children[name]
		if next == nil {
			break
		}
		at = next
	}
	if at == f.root {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	return f.errorAt(at.offset, "%w", err)
}

func (f *File) errorAt(offset int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", f.path, f.lineAt(offset), fmt.Errorf(format, args...))
}

func (f *File) lineAt(offset int) int {
	return 1 + bytes.Count(f.text[:min(offset, len(f.text))], []byte("\n"))
}

// decodeError words what is left after check, chiefly keys given twice.
func (f *File) decodeError(err error) error {
	cause := strings.TrimPrefix(err.Error(), "toml: ")
	cure := "correct the value"
	if strings.Contains(cause, "already") {
		cure = "give it only once"
	}
	var placed *toml.DecodeError
	if errors.As(err, &placed) {
		line, _ := placed.Position()
		return fmt.Errorf("%s:%d: %s: %s", f.path, line, cause, cure)
	}
	return fmt.Errorf("%s: %s: %s", f.path, cause, cure)
}
