package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"path"
	"slices"
	"strings"
)

// maxNesting stops a walk through debug information that a damaged file has made a circle of.
const maxNesting = 100

// index is what one pass over the debug information keeps. What is damaged is left out.
type index struct {
	data      *dwarf.Data // nil without any
	addresses []byte      // .debug_addr
	units     []*unit     // by offset
	nodes     []node      // by offset
	statics   []*dwarf.Entry
	// defined lists the nodes of the types that are more than declared, by their own names.
	defined map[string][]int
	types   map[dwarf.Offset]*Type
}

type unit struct {
	entry *dwarf.Entry
	files []*dwarf.LineFile // read when first needed
}

// node is an entry that has a name, or can give one to those inside it.
type node struct {
	offset dwarf.Offset
	origin dwarf.Offset // the declaration that it completes, or 0
	parent int          // or -1
	name   string
	size   int // of a struct or class
}

func (f *File) readIndex() *index {
	x := &index{defined: map[string][]int{}, types: map[dwarf.Offset]*Type{}}
	if f.dwarf == nil {
		return x
	}
	d, addresses, err := f.dwarf()
	if err != nil {
		return x
	}
	x.data, x.addresses = d, addresses
	scopes := []int{-1}
	for r := d.Reader(); ; {
		e, err := r.Next()
		if e == nil || err != nil {
			return x
		}
		switch e.Tag {
		case 0:
			scopes = scopes[:max(len(scopes)-1, 1)]
			continue
		case dwarf.TagCompileUnit, dwarf.TagPartialUnit, dwarf.TagTypeUnit:
			x.units, scopes = append(x.units, &unit{entry: e}), scopes[:1]
		}
		if scope := x.add(e, scopes[len(scopes)-1]); e.Children {
			scopes = append(scopes, scope)
		}
	}
}

// add keeps an entry if it matters, and returns the scope of those inside it.
func (x *index) add(e *dwarf.Entry, scope int) int {
	n := node{offset: e.Offset, origin: originOf(e), parent: scope, name: nameOf(e)}
	switch e.Tag {
	case dwarf.TagStructType, dwarf.TagClassType:
		n.size = number(e, dwarf.AttrByteSize)
		fallthrough
	case dwarf.TagUnionType, dwarf.TagEnumerationType, dwarf.TagTypedef, dwarf.TagBaseType:
		if !isDeclaration(e) {
			x.defined[n.name] = append(x.defined[n.name], len(x.nodes))
		}
	case dwarf.TagVariable, dwarf.TagMember:
		if _, static := x.locate(e); static {
			x.statics = append(x.statics, e)
		} else if !isDeclaration(e) && (e.Tag == dwarf.TagMember || e.Val(dwarf.AttrLocation) != nil) {
			return scope
		}
	case dwarf.TagNamespace, dwarf.TagSubprogram:
	default:
		return scope
	}
	x.nodes = append(x.nodes, n)
	return len(x.nodes) - 1
}

func nameOf(e *dwarf.Entry) string {
	name, _ := e.Val(dwarf.AttrName).(string)
	return name
}

func number(e *dwarf.Entry, attr dwarf.Attr) int {
	n, _ := e.Val(attr).(int64)
	return int(n)
}

func reference(e *dwarf.Entry, attr dwarf.Attr) dwarf.Offset {
	offset, _ := e.Val(attr).(dwarf.Offset)
	return offset
}

func originOf(e *dwarf.Entry) dwarf.Offset {
	return cmp.Or(reference(e, dwarf.AttrSpecification), reference(e, dwarf.AttrAbstractOrigin))
}

func isDeclaration(e *dwarf.Entry) bool { return e.Val(dwarf.AttrDeclaration) != nil }

// entry returns the entry at an offset, or an empty one.
func (x *index) entry(offset dwarf.Offset) *dwarf.Entry {
	if offset != 0 {
		r := x.data.Reader()
		r.Seek(offset)
		if e, err := r.Next(); err == nil && e != nil {
			return e
		}
	}
	return &dwarf.Entry{}
}

// children lists the entries directly inside one.
func (x *index) children(parent *dwarf.Entry) (list []*dwarf.Entry) {
	r := x.data.Reader()
	r.Seek(parent.Offset)
	for _, err := r.Next(); err == nil && parent.Children; r.SkipChildren() {
		var e *dwarf.Entry
		if e, err = r.Next(); e == nil || e.Tag == 0 {
			break
		}
		list = append(list, e)
	}
	return list
}

// having returns e, or else the declaration behind it that has an attribute.
func (x *index) having(e *dwarf.Entry, attr dwarf.Attr) *dwarf.Entry {
	for i := 0; i < maxNesting && e.Val(attr) == nil && originOf(e) != 0; i++ {
		e = x.entry(originOf(e))
	}
	return e
}

// qualified is an entry's name after those of its namespaces, classes and functions.
func (x *index) qualified(offset dwarf.Offset) string {
	find := func(offset dwarf.Offset) int {
		if i, found := slices.BinarySearchFunc(x.nodes, offset, func(n node, o dwarf.Offset) int { return cmp.Compare(n.offset, o) }); found {
			return i
		}
		return -1
	}
	var names []string
	for i, steps := find(offset), 0; i >= 0 && steps < maxNesting; steps++ {
		n := x.nodes[i]
		if origin := find(n.origin); origin >= 0 {
			i = origin
			continue
		}
		if n.name == "" && names == nil {
			return ""
		}
		if n.name != "" && !strings.HasPrefix(n.name, "{") { // as Rust's {impl#0}
			names = append(names, n.name)
		}
		i = n.parent
	}
	slices.Reverse(names)
	return strings.Join(names, "::")
}

func (x *index) unitOf(offset dwarf.Offset) *unit {
	i, _ := slices.BinarySearchFunc(x.units, offset, func(u *unit, o dwarf.Offset) int { return cmp.Compare(u.entry.Offset, o) })
	if i == 0 {
		return &unit{entry: &dwarf.Entry{}}
	}
	return x.units[i-1]
}

// declared says where in the source an entry is.
func (x *index) declared(e *dwarf.Entry) (file string, line int) {
	line = number(x.having(e, dwarf.AttrDeclLine), dwarf.AttrDeclLine)
	e = x.having(e, dwarf.AttrDeclFile)
	u := x.unitOf(e.Offset)
	if u.files == nil {
		u.files = []*dwarf.LineFile{}
		if lines, err := x.data.LineReader(u.entry); err == nil && lines != nil {
			u.files = lines.Files()
		}
	}
	i, has := e.Val(dwarf.AttrDeclFile).(int64)
	if !has || i < 0 || int(i) >= len(u.files) || u.files[i] == nil {
		return "", 0
	}
	file = strings.ReplaceAll(u.files[i].Name, `\`, "/")
	if dir, _ := u.entry.Val(dwarf.AttrCompDir).(string); !path.IsAbs(file) && !strings.Contains(file, ":/") && !strings.HasPrefix(file, dir) {
		file = path.Join(strings.ReplaceAll(dir, `\`, "/"), file)
	}
	return path.Clean(file), line
}
