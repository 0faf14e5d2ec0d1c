package tomlfile

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/rbbench/rbbench/internal/textfile"
)

const (
	maxNesting = 32
	// maxKeys is for one table. The decoder's time grows with its square.
	maxKeys = 5000
	// maxNodes bounds memory. The largest model has a quarter as many, and its dependencies.
	maxNodes = 250_000
)

var errTooDeep = fmt.Errorf("keys and lists nest more than %d deep: flatten them", maxNesting)

// parser builds the tree. It is the only user of go-toml's unstable API, which
// alone gives the line and the order of every key.
type parser struct {
	text         []byte
	path         string
	offset, line int // how far it has read
	nodes        int
}

// parse reads as far as the first syntax error, which it leaves to the decoder.
func parse(path string, text []byte) (Node, error) {
	p := parser{text: text, path: path, line: 1}
	root := Node{Place: path}
	table := &root
	var syntax unstable.Parser
	syntax.Reset(text)
	for syntax.NextExpression() {
		var err error
		if expr := syntax.Expression(); expr.Kind == unstable.KeyValue {
			err = p.keyValue(table, expr)
		} else {
			table, err = p.header(&root, expr)
		}
		if err != nil {
			return Node{}, fmt.Errorf("%s:%d: %w", path, p.line, err)
		}
	}
	return root, nil
}

// moveTo keeps count of lines. An array has no offset, and so moves nothing.
func (p *parser) moveTo(offset int) {
	if offset > p.offset {
		p.line += bytes.Count(p.text[p.offset:offset], []byte("\n"))
		p.offset = offset
	}
}

// checkDecoded refuses a key or a value with bytes that were not UTF-8.
func (p *parser) checkDecoded(raw unstable.Range) error {
	if i := bytes.Index(p.text[raw.Offset:][:raw.Length], []byte(textfile.Undecoded)); i >= 0 {
		p.moveTo(int(raw.Offset) + i)
		return textfile.ErrUndecoded
	}
	return nil
}

// child finds or adds a node. The pointer holds until parent gains another.
func (p *parser) child(parent *Node, key string) (*Node, error) {
	if i, found := parent.index[key]; found {
		return &parent.Children[i], nil
	}
	n := Node{Key: key, Place: fmt.Sprintf("%s:%d", p.path, p.line), name: parent.name, line: p.line, depth: parent.depth + 1}
	if parent.Kind == Table {
		n.name = strings.TrimPrefix(fmt.Sprintf("%s.%.60s", parent.name, key), ".")
	}
	p.nodes++
	switch {
	case p.nodes > maxNodes:
		return nil, fmt.Errorf("the file has more than %d keys and values: check that it is the right file", maxNodes)
	case n.depth > maxNesting:
		return nil, errTooDeep
	case parent.Kind == Table && len(parent.Children) == maxKeys:
		return nil, fmt.Errorf("the table has more than %d keys: check that it is the right file", maxKeys)
	}
	if parent.index == nil {
		parent.index = map[string]int{}
	}
	parent.index[key] = len(parent.Children)
	parent.Children = append(parent.Children, n)
	return &parent.Children[len(parent.Children)-1], nil
}

func (p *parser) addElement(list *Node) (*Node, error) {
	return p.child(list, strconv.Itoa(len(list.Children)))
}

// follow walks down the parts of a dotted key.
func (p *parser) follow(n *Node, expr *unstable.Node) (_ *Node, err error) {
	for parts := expr.Key(); parts.Next(); {
		part := parts.Node()
		p.moveTo(int(part.Raw.Offset))
		if err := p.checkDecoded(part.Raw); err != nil {
			return nil, err
		}
		if n.headed {
			n = &n.Children[len(n.Children)-1]
		}
		if n.Kind == Value {
			return nil, fmt.Errorf("%s has a value on line %d, so it cannot be a table too: move that value into the table", n.name, n.line)
		}
		if n, err = p.child(n, string(part.Data)); err != nil {
			return nil, err
		}
	}
	return n, nil
}

// header returns the table that a [heading] or a [[heading]] opens.
func (p *parser) header(root *Node, expr *unstable.Node) (*Node, error) {
	n, err := p.follow(root, expr)
	if err != nil || expr.Kind == unstable.Table {
		return n, err
	}
	n.Kind, n.headed = List, true
	return p.addElement(n)
}

func (p *parser) keyValue(table *Node, expr *unstable.Node) error {
	n, err := p.follow(table, expr)
	if err != nil {
		return err
	}
	return p.value(n, expr.Value())
}

func (p *parser) value(n *Node, value *unstable.Node) error {
	switch value.Kind {
	case unstable.InlineTable:
		for pairs := value.Children(); pairs.Next(); {
			if err := p.keyValue(n, pairs.Node()); err != nil {
				return err
			}
		}
	case unstable.Array:
		n.Kind = List
		for items := value.Children(); items.Next(); {
			p.moveTo(int(items.Node().Raw.Offset))
			element, err := p.addElement(n)
			if err != nil {
				return err
			}
			if err := p.value(element, items.Node()); err != nil {
				return err
			}
		}
	case unstable.Integer:
		whole, err := strconv.ParseInt(string(value.Data), 0, 64)
		if err != nil {
			return fmt.Errorf("%s is %.40s, which is out of range: use a smaller number", n.name, value.Data)
		}
		n.Kind, n.Text = Value, strconv.FormatInt(whole, 10)
	default:
		n.Kind, n.Text, n.Quoted = Value, string(value.Data), value.Kind == unstable.String
		return p.checkDecoded(value.Raw)
	}
	return nil
}
