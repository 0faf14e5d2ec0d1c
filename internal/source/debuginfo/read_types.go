package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"encoding/binary"
	"regexp"
	"slices"
	"strings"
)

const pointerSize = 8

// standardName matches the types of C++'s and Rust's standard libraries.
var standardName = regexp.MustCompile(`^(std|core|alloc|hashbrown|__gnu_cxx|__cxxabiv1)::`)

// typeAt reads a type. That of debug/dwarf lacks base classes, references and Rust's enums.
// One that cannot be read has no size.
func (x *index) typeAt(offset dwarf.Offset, depth int) *Type {
	if t, read := x.types[offset]; read {
		return t
	}
	t := &Type{}
	x.types[offset] = t // so that one which holds itself ends
	if depth < maxNesting {
		t = x.readType(x.entry(offset), depth+1)
		x.types[offset] = t
	}
	return t
}

func (x *index) readType(e *dwarf.Entry, depth int) *Type {
	t := &Type{Name: x.qualified(e.Offset), Size: max(number(e, dwarf.AttrByteSize), 0)}
	inner := func() *Type { return x.typeAt(reference(e, dwarf.AttrType), depth) }
	if isDeclaration(e) {
		for _, i := range x.defined[nameOf(e)] {
			if other := x.nodes[i].offset; x.qualified(other) == t.Name && x.entry(other).Tag != dwarf.TagTypedef {
				return x.typeAt(other, depth)
			}
		}
		return t
	}
	switch e.Tag {
	case dwarf.TagTypedef:
		renamed := *inner()
		renamed.Name = t.Name
		return &renamed
	case dwarf.TagConstType, dwarf.TagVolatileType, dwarf.TagRestrictType, dwarf.TagAtomicType:
		return inner()
	case dwarf.TagPointerType, dwarf.TagReferenceType, dwarf.TagRvalueReferenceType, dwarf.TagUnspecifiedType:
		t.Size, t.pointer = pointerSize, true
	case dwarf.TagBaseType:
		t.encoding = encoding(number(e, dwarf.AttrEncoding))
	case dwarf.TagEnumerationType:
		t.encoding, t.labels = cmp.Or(inner().encoding, signed), map[int64]string{}
		for _, label := range x.children(e) {
			t.labels[int64(number(label, dwarf.AttrConstValue))] = nameOf(label)
		}
	case dwarf.TagArrayType:
		t = inner()
		for _, dimension := range slices.Backward(x.children(e)) {
			count := number(dimension, dwarf.AttrCount)
			if last, has := dimension.Val(dwarf.AttrUpperBound).(int64); has {
				count = int(last) + 1
			}
			t = ArrayOf(t, count)
		}
	case dwarf.TagStructType, dwarf.TagClassType, dwarf.TagUnionType:
		t.union = e.Tag == dwarf.TagUnionType
		x.readMembers(t, e, depth)
		t.settle()
		// The insides of std::array, atomics and cells would only lengthen a path.
		if len(t.members) == 1 && t.members[0].Type.Size == t.Size && standardName.MatchString(t.Name) {
			wrapped := *t.members[0].Type
			wrapped.Name = t.Name
			return &wrapped
		}
	}
	return t
}

func (x *index) readMembers(t *Type, parent *dwarf.Entry, depth int) {
	for _, e := range x.children(parent) {
		switch {
		case e.Tag == dwarf.TagVariantPart || e.Tag == dwarf.TagVariant: // of a Rust enum
			t.union, t.tagged = true, true
			if depth < maxNesting {
				x.readMembers(t, e, depth+1)
			}
			continue
		case e.Tag != dwarf.TagMember && e.Tag != dwarf.TagInheritance || isDeclaration(e):
			continue
		}
		offset, fixed := memberOffset(e)
		m := Member{Name: nameOf(e), Offset: offset, Type: x.typeAt(reference(e, dwarf.AttrType), depth)}
		if digits := strings.TrimPrefix(m.Name, "__"); strings.Trim(digits, "0123456789") == "" { // of a Rust tuple
			m.Name = digits
		}
		switch bits := number(e, dwarf.AttrBitSize); {
		case !fixed || m.Type.Size == 0 && !m.Type.known():
			t.partial = true // a virtual base, or a type that is only declared
		case bits > 0:
			t.members = append(t.members, bitField(m, e, bits))
		case e.Tag == dwarf.TagInheritance: // whose padding may hold the members of the class itself
			t.partial = t.partial || m.Type.partial
			if len(m.Type.members) == 0 && !m.Type.record {
				t.members = append(t.members, m)
			}
			for _, inherited := range m.Type.members {
				inherited.Offset += offset
				t.members = append(t.members, inherited)
			}
		default:
			t.members = append(t.members, m)
		}
	}
}

func memberOffset(e *dwarf.Entry) (offset int, fixed bool) {
	code, computed := e.Val(dwarf.AttrDataMemberLoc).([]byte)
	if !computed {
		return number(e, dwarf.AttrDataMemberLoc), true
	}
	if len(code) < 2 || code[0] != opPlus {
		return 0, false
	}
	n, _ := binary.Uvarint(code[1:])
	return int(n), true
}

// bitField makes a member of the bytes that a bit field touches.
func bitField(m Member, e *dwarf.Entry, bits int) Member {
	first := 8*m.Offset + number(e, dwarf.AttrDataBitOffset)
	if e.Val(dwarf.AttrBitOffset) != nil { // before DWARF 4, from the top of a word
		first += 8*cmp.Or(number(e, dwarf.AttrByteSize), m.Type.Size) - number(e, dwarf.AttrBitOffset) - bits
	}
	return Member{Name: m.Name, Offset: first / 8, Type: &Type{Size: (first+bits+7)/8 - first/8, bits: true}}
}
