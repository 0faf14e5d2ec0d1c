package debuginfo

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strconv"
)

// Type is the layout of some bytes. It never changes, and may be shared.
type Type struct {
	Name string // or empty
	Size int

	members []Member // by offset
	element *Type    // of an array
	record  bool     // it is a struct or a union, if only an empty one
	union   bool     // the members overlap
	tagged  bool     // and only one of them is in use
	partial bool     // not all members are known, so a gap need not be padding

	pointer  bool
	bits     bool // of bit fields
	encoding encoding
	labels   map[int64]string // of an enum
}

// Member is a field of a struct. One without a name adds nothing to a path.
type Member struct {
	Name   string
	Offset int
	Type   *Type
}

// Kind is what some bytes hold.
type Kind int

// A struct or an array of mixed kinds is a Value.
const (
	Value Kind = iota
	Pointer
	Padding
)

// Field is some of a type's bytes.
type Field struct {
	// Path is as in units[3].pos.x. That of padding is its struct's, which may be empty.
	Path         string
	Offset, Size int // within the whole
	Kind         Kind
	Type         *Type // nil for padding

	arrayEnd int // of the array that it is an element of, or 0
}

// Bytes is a type of which only the size is known.
func Bytes(size int) *Type { return &Type{Size: size} }

// ArrayOf is so many elements in a row.
func ArrayOf(element *Type, count int) *Type {
	if count < 0 || element.Size > 0 && count > math.MaxInt/2/element.Size {
		count = 0
	}
	return &Type{Size: count * element.Size, element: element}
}

// StructOf makes a type of members, such as a library's variables. The bytes between them
// are values without a name.
func StructOf(size int, members []Member) *Type {
	t := &Type{Size: size, members: slices.Clone(members), partial: true}
	t.settle()
	return t
}

// Layout is the variable's type, or else its bytes.
func (v Variable) Layout() *Type { return cmp.Or(v.Type, Bytes(v.Size)) }

// Element returns the type of an array's elements, and nil for any other type.
func (t *Type) Element() *Type { return t.element }

func (t *Type) known() bool { return t.record || t.element != nil && t.element.Size > 0 }

func (m Member) end() int { return m.Offset + m.Type.Size }

// settle sorts the members, and leaves a struct none that are empty or overlap.
func (t *Type) settle() {
	all := slices.DeleteFunc(t.members, func(m Member) bool {
		return m.Type.Size <= 0 || m.Type.record && len(m.Type.members) == 0 && !m.Type.partial || m.Offset < 0 || m.end() > t.Size
	})
	slices.SortStableFunc(all, func(a, b Member) int { return cmp.Compare(a.Offset, b.Offset) })
	t.record, t.members = true, nil
	for _, m := range all {
		n := len(t.members) - 1
		if n < 0 || t.union || m.Offset >= t.members[n].end() {
			t.members = append(t.members, m)
		} else if last := &t.members[n]; last.Type.bits && m.Type.bits {
			last.Name, last.Type = last.Name+"|"+m.Name, &Type{Size: max(m.end(), last.end()) - last.Offset, bits: true}
		} else {
			t.partial = true
		}
	}
}

func join(path, name string) string {
	if path == "" || name == "" {
		return path + name
	}
	return path + "." + name
}

// At returns the innermost field that holds the byte at an offset, which must be within t.
func (t *Type) At(offset int) Field {
	path, start, arrayEnd := "", 0, 0
	for {
		if t.record {
			arrayEnd = 0
		}
		switch {
		case t.element != nil && t.element.Size > 0:
			arrayEnd = cmp.Or(arrayEnd, start+t.Size)
			i := (offset - start) / t.element.Size
			path, start, t = path+"["+strconv.Itoa(i)+"]", start+i*t.element.Size, t.element
		case t.union:
			// Members that all fill it are views of the same thing, and any will do.
			kind := t.kindInUnion(offset - start)
			if t.tagged || len(t.members) == 0 || slices.ContainsFunc(t.members, func(m Member) bool { return m.Type.Size != t.Size }) ||
				t.members[0].Type.At(offset-start).Kind != kind {
				return t.inUnion(path, start, offset, kind)
			}
			path, t = join(path, t.members[0].Name), t.members[0].Type
		case t.record:
			i := sort.Search(len(t.members), func(i int) bool { return t.members[i].end() > offset-start })
			if i == len(t.members) || t.members[i].Offset > offset-start {
				return t.gapBefore(i, path, start)
			}
			m := t.members[i]
			path, start, t = join(path, m.Name), start+m.Offset, m.Type
		default:
			f := t.whole(path, start)
			f.arrayEnd = arrayEnd
			return f
		}
	}
}

// Sibling is At for an offset after f, if that is in the same array of plain values. It
// is much quicker, as it keeps f's Path.
func (f Field) Sibling(offset int) (_ Field, ok bool) {
	if offset < f.Offset || offset >= f.arrayEnd {
		return f, false
	}
	f.Offset += (offset - f.Offset) / f.Size * f.Size
	return f, true
}

// kindInUnion is what all the members that hold a byte take it for, or else a Value. In a
// Rust enum, a pointer may double as the tag.
func (t *Type) kindInUnion(offset int) Kind {
	var seen [Padding + 1]bool
	for _, m := range t.members {
		if m.Offset <= offset && offset < m.end() {
			kind := m.Type.At(offset - m.Offset).Kind
			if kind == Pointer && t.tagged {
				return Pointer
			}
			seen[kind] = true
		}
	}
	switch {
	case seen[Value] || t.partial:
		return Value
	case seen[Pointer]:
		return Pointer
	}
	return Padding
}

// inUnion is the bytes around an offset that are of one kind, within their word.
func (t *Type) inUnion(path string, start, offset int, kind Kind) Field {
	word := (offset - start) &^ (pointerSize - 1)
	from, to := offset-start, offset-start+1
	for from > word && t.kindInUnion(from-1) == kind {
		from--
	}
	for to < min(word+pointerSize, t.Size) && t.kindInUnion(to) == kind {
		to++
	}
	f := Field{Path: path, Offset: start + from, Size: to - from, Kind: kind}
	if kind != Padding {
		f.Type = &Type{Size: f.Size, pointer: kind == Pointer}
	}
	return f
}

// gapBefore is the bytes between a member and the one before it.
func (t *Type) gapBefore(i int, path string, start int) Field {
	from, to := 0, t.Size
	if i > 0 {
		from = t.members[i-1].end()
	}
	if i < len(t.members) {
		to = t.members[i].Offset
	}
	if t.partial {
		return Bytes(to-from).whole(path, start+from)
	}
	return Field{Path: path, Offset: start + from, Size: to - from, Kind: Padding}
}

func (t *Type) whole(path string, start int) Field {
	f := Field{Path: path, Offset: start, Size: t.Size, Type: t}
	for t.element != nil {
		t = t.element
	}
	if t.pointer {
		f.Kind = Pointer
	}
	return f
}

// Fields lists all of t's bytes in order, padding too. It goes into structs so many levels
// deep, where 1 gives t's own members, and keeps arrays and unions whole.
func (t *Type) Fields(depth int) []Field { return t.appendFields(nil, "", 0, depth) }

func (t *Type) appendFields(list []Field, path string, start, depth int) []Field {
	if depth <= 0 || !t.record || t.union {
		return append(list, t.whole(path, start))
	}
	for i := 0; ; i++ {
		if gap := t.gapBefore(i, path, start); gap.Size > 0 {
			list = append(list, gap)
		}
		if i == len(t.members) {
			return list
		}
		m, left := t.members[i], depth-1
		if m.Name == "" {
			left = depth
		}
		list = m.Type.appendFields(list, join(path, m.Name), start+m.Offset, left)
	}
}
