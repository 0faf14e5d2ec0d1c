package verify

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/rbbench/rbbench/internal/source/debuginfo"
	"github.com/rbbench/rbbench/internal/wording"
	"github.com/rbbench/rbbench/result"
)

// maxPieces is how many suspects are made of bytes that have no type.
const maxPieces = 64

// suspect is a variable, or one member of it in all the elements of an array, that differs.
type suspect struct {
	result.Global
	extents []extent
	// reproduces says that it alone gives the state that the desync did.
	reproduces bool
	// spread counts the suspects that are wrong a frame after this one was made so.
	spread int
}

func (s *suspect) add(e extent) {
	if n := len(s.extents) - 1; n >= 0 && s.extents[n].to == e.from {
		s.extents[n].to = e.to
	} else {
		s.extents = append(s.extents, e)
	}
}

func extentsOf(suspects []*suspect) (all []extent) {
	for _, s := range suspects {
		all = append(all, s.extents...)
	}
	return all
}

// suspects lists what differs in two images, leaving out the bytes in which unsaved is as
// expected. All three are as of one process.
func (l *library) suspects(expected, actual image, unsaved []byte) (list []*suspect) {
	type key struct {
		variable *placed
		pattern  string
	}
	byKey := map[key]*suspect{}
	for pattern, f := range differingFields(l.layout, expected.bytes, unsaved) {
		v := l.variableAt(f.Offset)
		if v == nil || v.Type == nil && v.Size > wordSize {
			for _, e := range pieces(differingIn(f, expected.bytes, unsaved), extent{f.Offset, f.Offset + f.Size}) {
				list = append(list, l.untyped(v, e, expected, actual))
			}
			continue
		}
		s := byKey[key{v, pattern}]
		if s == nil {
			first := l.layout.At(f.Offset)
			s = &suspect{Global: result.Global{Name: cut(v.Name), File: v.File, Line: v.Line, Expected: l.show(expected, first), Actual: l.show(actual, first)}}
			if first.Path != v.Name {
				s.Member = cut(first.Path)
			}
			byKey[key{v, pattern}], list = s, append(list, s)
		} else {
			s.Count, s.Pattern = max(s.Count, 1)+1, cut(pattern)
		}
		s.add(extent{f.Offset, f.Offset + f.Size})
	}
	slices.SortStableFunc(list, bySuspicion)
	return list
}

// These match the pointers of a std::vector, in libstdc++ and libc++. Its start is the word before its end.
var (
	vectorEnd     = regexp.MustCompile(`(\._M_impl)?\.(_M_finish|__end_)$`)
	vectorPointer = regexp.MustCompile(`\.(_M_start|_M_finish|_M_end_of_storage|__begin_|__end_|__end_cap_|__cap_)$`)
)

// resizedVectors lists the C++ vectors whose sizes differ, which only their addresses show.
// They cannot be tested, as their elements are on the heap.
func (l *library) resizedVectors(expected, actual image) (list []*suspect) {
	seen := map[string]bool{}
	for pattern, f := range differingFields(l.layout, expected.bytes, actual.bytes) {
		if f.Kind != debuginfo.Pointer || seen[pattern] || !vectorEnd.MatchString(pattern) {
			continue
		}
		size := func(m image) string { return wording.Count(int(m.word(f.Offset)-m.word(f.Offset-wordSize)), "byte") }
		if v := l.variableAt(f.Offset); !v.Foreign() && size(expected) != size(actual) {
			s := &suspect{Global: result.Global{Name: cut(v.Name), File: v.File, Line: v.Line, Expected: size(expected), Actual: size(actual)}}
			if path := vectorEnd.ReplaceAllString(f.Path, ""); path != v.Name {
				s.Member = cut(path)
			}
			seen[pattern], list = true, append(list, s)
		}
	}
	return list
}

// pieces makes few enough of ranges that have no type. A short one is cut into words, as
// those may be different variables, and is widened to whole numbers within some bounds.
func pieces(ranges []extent, bounds extent) (list []extent) {
	const number = 4
	for _, e := range ranges {
		e = extent{max(e.from&^(number-1), bounds.from), min((e.to+number-1)&^(number-1), bounds.to)}
		for short := e.to-e.from <= crowded; short && e.to > e.from&^(wordSize-1)+wordSize; {
			list = append(list, extent{e.from, e.from&^(wordSize-1) + wordSize})
			e.from = list[len(list)-1].to
		}
		list = append(list, e)
	}
	for gap := wordSize; len(list) > maxPieces; gap *= 2 {
		merged := list[:1]
		for _, e := range list[1:] {
			if last := &merged[len(merged)-1]; e.from-last.to <= gap {
				last.to = e.to
			} else {
				merged = append(merged, e)
			}
		}
		list = merged
	}
	return list
}

// untyped is a suspect of some bytes of a variable, or of none.
func (l *library) untyped(v *placed, e extent, expected, actual image) *suspect {
	word := e.from &^ (wordSize - 1)
	if _, inside := l.within(expected, word); inside && e.to < word+wordSize {
		e = extent{word, word + wordSize} // the whole address
	}
	f := debuginfo.Field{Offset: e.from, Size: e.to - e.from}
	s := &suspect{Global: result.Global{Name: l.placeOf(e.from), Expected: l.show(expected, f), Actual: l.show(actual, f)}, extents: []extent{e}}
	if v != nil {
		s.Name, s.File, s.Line, s.Member = cut(v.Name), v.File, v.Line, cut(fmt.Sprintf("%s+%#x", v.Name, e.from-v.offset))
	}
	return s
}

func (l *library) show(m image, f debuginfo.Field) string {
	address, inside := l.within(m, f.Offset)
	switch {
	case f.Size == wordSize && inside:
		return cut(l.pointee(address))
	case f.Size > shownBytes:
		return f.Type.Format(m.bytes[f.Offset:f.Offset+shownBytes]) + "…"
	}
	return f.Type.Format(m.bytes[f.Offset : f.Offset+f.Size])
}

var roleOrder = []result.Role{result.RoleCause, "", result.RoleLate, result.RoleHarmless}

// bySuspicion puts a cause before those that it spreads to, and a number before a buffer.
func bySuspicion(a, b *suspect) int {
	size := func(s *suspect) (n int) {
		for _, e := range s.extents[:min(len(s.extents), bulk)] {
			n += e.to - e.from
		}
		return max(n, wordSize)
	}
	return cmp.Or(
		cmp.Compare(slices.Index(roleOrder, a.Role), slices.Index(roleOrder, b.Role)),
		cmp.Compare(b.spread, a.spread), trueLast(!a.reproduces, !b.reproduces), cmp.Compare(size(a), size(b)),
	)
}
