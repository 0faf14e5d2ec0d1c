package tomlfile

import (
	"bytes"
	"encoding"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/rbbench/rbbench/internal/wording"
)

// checker walks the syntax tree beside the target's type before the decoder
// runs. The decoder alone would name Go types in its errors, would take a bare
// integer for a Duration, and keeps no positions.
type checker struct {
	file *File
	// canonical is the text with each field's key in its tag's letter case, so
	// that the decoder sees [[Task]] and [[task]] as one list.
	canonical []byte
	fields    map[reflect.Type][]field
}

// cursor is one spot in the document, and the type that belongs there.
type cursor struct {
	place  *place
	typ    reflect.Type
	name   string // dotted, without indexes
	depth  int
	offset int
}

// check fills in the file's places and returns the text to decode.
func check(f *File, target reflect.Type) ([]byte, error) {
	c := checker{file: f, canonical: bytes.Clone(f.text), fields: map[reflect.Type][]field{}}
	root := cursor{place: f.root, typ: deref(target)}
	table := root
	var parser unstable.Parser
	parser.Reset(f.text)
	for parser.NextExpression() {
		var err error
		if expr := parser.Expression(); expr.Kind == unstable.KeyValue {
			err = c.keyValue(table, expr)
		} else {
			table, err = c.header(root, expr)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := parser.Error(); err != nil {
		return nil, f.syntaxError(err)
	}
	return c.canonical, nil
}

func (c *checker) header(root cursor, expr *unstable.Node) (cursor, error) {
	at, err := c.follow(root, expr)
	switch {
	case err != nil:
		return at, err
	case expr.Kind == unstable.Table && isTable(at.typ):
		return at, nil
	case expr.Kind == unstable.Table:
		return at, c.mismatch(at, "a single table")
	case !isList(at.typ) || !isTable(elementOf(at.typ)):
		return at, c.mismatch(at, "a list of tables")
	}
	at.place.elements++
	at.place.kind = List
	return at.element(at.place.elements - 1), nil
}

func (at cursor) element(index int) cursor {
	at.place = at.place.child(strconv.Itoa(index), at.offset)
	at.typ = elementOf(at.typ)
	at.depth++
	return at
}

// follow walks down the parts of a dotted key.
func (c *checker) follow(at cursor, expr *unstable.Node) (cursor, error) {
	for parts := expr.Key(); parts.Next(); {
		part := parts.Node()
		at.offset = int(part.Raw.Offset)
		if at.place.elements > 0 && isList(at.typ) {
			at = at.element(at.place.elements - 1)
		}
		if !isTable(at.typ) {
			return at, c.mismatch(at, "a single table")
		}
		if at.place.kind == Value {
			return at, c.file.errorAt(at.offset, "%s has a value on line %d, so it cannot be a table too: move that value into the table",
				at.name, c.file.lineAt(at.place.offset))
		}
		f, err := c.lookUp(at, part)
		if err != nil {
			return at, err
		}
		at.place, at.typ = at.place.child(f.key, at.offset), f.typ
		at.name = strings.TrimPrefix(fmt.Sprintf("%s.%.60s", at.name, f.key), ".")
		if at.depth++; at.depth > maxNesting {
			return at, c.file.tooDeep(at.offset)
		}
	}
	return at, nil
}

func (c *checker) lookUp(table cursor, part *unstable.Node) (field, error) {
	key := string(part.Data)
	if table.typ.Kind() != reflect.Struct {
		return field{key, elementOf(table.typ)}, nil
	}
	fields, known := c.fields[table.typ]
	if !known {
		fields = fieldsOf(table.typ)
		c.fields[table.typ] = fields
	}
	if i := slices.IndexFunc(fields, func(f field) bool { return strings.EqualFold(f.key, key) }); i >= 0 {
		raw := c.canonical[part.Raw.Offset:][:part.Raw.Length]
		if start := bytes.Index(raw, part.Data); start >= 0 && len(key) == len(fields[i].key) {
			copy(raw[start:], fields[i].key)
		}
		return fields[i], nil
	}
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.key
	}
	where := ""
	if table.name != "" {
		where = " in " + table.name
	}
	return field{}, c.file.errorAt(table.offset, "unknown key %.60q%s: %s", key, where, wording.Hint(key, keys))
}

func (c *checker) keyValue(table cursor, expr *unstable.Node) error {
	at, err := c.follow(table, expr)
	if err != nil {
		return err
	}
	return c.value(at, expr.Value())
}

func (c *checker) value(at cursor, node *unstable.Node) error {
	if at.depth > maxNesting {
		return c.file.tooDeep(at.offset)
	}
	switch node.Kind {
	case unstable.InlineTable:
		if !isTable(at.typ) {
			return c.mismatch(at, "a single table")
		}
		for pairs := node.Children(); pairs.Next(); {
			if err := c.keyValue(at, pairs.Node()); err != nil {
				return err
			}
		}
	case unstable.Array:
		if !isList(at.typ) {
			return c.mismatch(at, "a list")
		}
		at.place.kind = List
		for i, items := 0, node.Children(); items.Next(); i++ {
			if raw := items.Node().Raw; raw.Length > 0 {
				at.offset = int(raw.Offset)
			}
			if err := c.value(at.element(i), items.Node()); err != nil {
				return err
			}
		}
	default:
		return c.scalar(at, node.Kind, string(node.Data))
	}
	return nil
}

func (c *checker) scalar(at cursor, kind unstable.Kind, text string) error {
	target := reflect.New(at.typ)
	zero := target.Elem()
	var whole int64
	if kind == unstable.Integer {
		var err error
		if whole, err = strconv.ParseInt(text, 0, 64); err != nil {
			return c.file.errorAt(at.offset, "%s is %.40s, which is out of range: use a smaller number", at.name, text)
		}
		text = strconv.FormatInt(whole, 10)
	}
	at.place.kind, at.place.text = Value, text
	switch {
	case readsText(at.typ):
		if err := target.Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(text)); err != nil {
			return c.file.errorAt(at.offset, "%s: %w", at.name, err)
		}
		return nil
	case kind == unstable.Integer && zero.CanUint() && whole < 0:
		return c.file.errorAt(at.offset, "%s is %s: want zero or more", at.name, text)
	case kind == unstable.Integer && (zero.CanInt() && zero.OverflowInt(whole) || zero.CanUint() && zero.OverflowUint(uint64(whole))):
		return c.file.errorAt(at.offset, "%s is %s, which is out of range: use a smaller number", at.name, text)
	case kind == unstable.Float && zero.CanFloat():
		v, err := strconv.ParseFloat(text, at.typ.Bits())
		if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
			return c.file.errorAt(at.offset, "%s is %.40s: want a finite number", at.name, text)
		}
		return nil
	case isFree(at.typ),
		kind == unstable.Integer && (zero.CanInt() || zero.CanUint() || zero.CanFloat()),
		kind == unstable.String && at.typ.Kind() == reflect.String,
		kind == unstable.Bool && at.typ.Kind() == reflect.Bool:
		return nil
	case kind == unstable.String:
		return c.mismatch(at, fmt.Sprintf("%.40q", text))
	}
	return c.mismatch(at, fmt.Sprintf("%.40s", text))
}

func (c *checker) mismatch(at cursor, found string) error {
	return c.file.errorAt(at.offset, "%s is %s: want %s", at.name, found, describe(at.typ, at.name))
}
