package debuginfo

import (
	"cmp"
	"debug/dwarf"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/wording"
)

const (
	// maxGuessedFrom is the most debug information that is read unasked, which takes about a second.
	maxGuessedFrom = 32 << 20
	// maxCoincidence is the greatest chance of a size fitting some struct by luck at which
	// that struct is still believed.
	maxCoincidence = 0.25
	// usualAlignment is what most sizes are a multiple of.
	usualAlignment = 4
	maxSuggested   = 4
)

// foreignFile matches the sources of standard libraries, compilers' runtimes and rbbench.
var foreignFile = regexp.MustCompile(`(?i)^/(usr/(include|lib)|rustc|rust/deps)/|/include/c\+\+/|/rustlib/|/lib/(gcc|clang)/|mingw(-w64|32|64)[^/]*/|(^|/)rbbench(_ggpo)?\.h$|^<built-in>|/<built-in>$`)

// foreignName matches what belongs to those, where no file says so.
var foreignName = regexp.MustCompile(`^<*(std|core|alloc|hashbrown|rbbench)::.*|^(rbbench_|__|guard variable for |completed$)`)

// Foreign reports whether the variable is of a language's runtime or of rbbench.h, and so not the game's.
func (v Variable) Foreign() bool {
	if v.File != "" && !strings.HasSuffix(v.File, ".rs") { // a C++ game may have a namespace called core
		return foreignFile.MatchString(v.File) || strings.HasPrefix(v.Name, "rbbench_")
	}
	return foreignFile.MatchString(v.File) || foreignName.MatchString(v.Name)
}

// Type finds the type of a name for so many bytes. The name may lack its namespaces, may be
// a variable's, and may end in [] for an array of any length. An error says what to do.
func (f *File) Type(name string, size int) (*Type, error) {
	x, file := f.index(), filepath.Base(f.path)
	if len(x.defined) == 0 {
		return nil, fmt.Errorf("%s has no types in DWARF: build it with -g (in Cargo, debug = true), and do not strip it", file)
	}
	name, array := strings.CutSuffix(name, "[]")
	for _, keyword := range []string{"struct ", "class ", "union "} {
		name = strings.TrimPrefix(name, keyword)
	}
	found := f.named(name)
	if len(found) == 0 {
		return nil, fmt.Errorf("%s has no type %s%s", file, name, x.suggest(name, size))
	}
	fitting := slices.DeleteFunc(slices.Clone(found), func(t *Type) bool { return t.Size != size && (!array || size%t.Size != 0) })
	switch {
	case len(fitting) > 1:
		return nil, fmt.Errorf("%s has several types called %s: write %s", file, name, either(fitting))
	case len(fitting) == 1 && array:
		return ArrayOf(fitting[0], size/fitting[0].Size), nil
	case len(fitting) == 1:
		return fitting[0], nil
	case size%found[0].Size == 0:
		return nil, fmt.Errorf("%s has %d bytes, and the snapshot %d: for an array of them, write %[1]s[]%[4]s", name, found[0].Size, size, x.suggest("", size))
	}
	return nil, fmt.Errorf("%s has %d bytes, and the snapshot %d: name the type that it is a plain copy of%s", name, found[0].Size, size, x.suggest("", size))
}

// named lists the different types that a name may mean.
func (f *File) named(name string) (found []*Type) {
	x := f.index()
	means := func(full string) bool { return full == name || strings.HasSuffix(full, "::"+name) }
	add := func(t *Type) {
		if t.Size > 0 && !slices.ContainsFunc(found, func(o *Type) bool { return o.Name == t.Name && o.Size == t.Size }) {
			found = append(found, t)
		}
	}
	for _, own := range slices.Sorted(maps.Keys(x.defined)) {
		if own != "" && (own == name || strings.HasSuffix(name, "::"+own)) {
			for _, i := range x.defined[own] {
				if means(x.qualified(x.nodes[i].offset)) {
					add(x.typeAt(x.nodes[i].offset, 0))
				}
			}
		}
	}
	if slices.ContainsFunc(found, func(t *Type) bool { return t.Name == name }) {
		return slices.DeleteFunc(found, func(t *Type) bool { return t.Name != name })
	}
	if len(found) == 0 {
		for _, v := range f.Variables() {
			if v.Type != nil && means(v.Name) {
				add(v.Type)
			}
		}
	}
	return found
}

func either(types []*Type) string {
	var names []string
	for _, t := range types[:min(len(types), maxSuggested)] {
		names = append(names, t.Name)
	}
	return strings.Join(names, " or ")
}

// suggest ends an error with a name that is near a mistyped one, and the structs of a size.
func (x *index) suggest(mistyped string, size int) (text string) {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(x.defined)), func(name string) bool { return name == "" })
	if near, ok := wording.Closest(mistyped, names); ok && mistyped != "" {
		text = fmt.Sprintf(": did you mean %q?", near)
	}
	if fitting := slices.DeleteFunc(x.ownStructs(size, size), func(t *Type) bool { return t.Name == "" }); len(fitting) > 0 {
		text += fmt.Sprintf(" (%s has %d bytes)", either(fitting), size)
	}
	return text
}

// ownStructs lists the game's different structs with sizes in a range.
func (x *index) ownStructs(least, most int) (list []*Type) {
	type identity struct {
		name, file string
		line, size int
	}
	seen := map[identity]bool{}
	for _, n := range x.nodes {
		if n.size < max(least, 1) || n.size > most {
			continue
		}
		e := x.entry(n.offset)
		id := identity{name: x.qualified(n.offset), size: n.size}
		id.file, id.line = x.declared(e)
		// One with neither a name nor a place is a closure, or the compiler's own.
		if seen[id] || id.name+id.file == "" || (Variable{Name: id.name, File: id.file}).Foreign() || isDeclaration(e) {
			continue
		}
		seen[id] = true
		t := *x.typeAt(n.offset, 0)
		t.Name = cmp.Or(t.Name, x.typedefOf(n.offset))
		list = append(list, &t)
	}
	return list
}

// typedefOf finds the name of `typedef struct {...} Name`, which compilers put next to the struct.
func (x *index) typedefOf(offset dwarf.Offset) string {
	const near = 8
	i, _ := slices.BinarySearchFunc(x.nodes, offset, func(n node, o dwarf.Offset) int { return cmp.Compare(n.offset, o) })
	for _, n := range x.nodes[max(i-near, 0):min(i+near, len(x.nodes))] {
		if e := x.entry(n.offset); e.Tag == dwarf.TagTypedef && reference(e, dwarf.AttrType) == offset {
			return x.qualified(n.offset)
		}
	}
	return ""
}

// Guess returns the game's only struct of a size, or nil. It is nil too if so many have
// sizes near that one that the fit may be luck.
func (f *File) Guess(size int) *Type {
	if f.dwarfBytes > maxGuessedFrom {
		return nil
	}
	x := f.index()
	fitting := x.ownStructs(size, size)
	// A struct that only wraps another is the same layout.
	fitting = slices.DeleteFunc(fitting, func(t *Type) bool {
		return len(fitting) > 1 && len(t.members) == 1 && t.members[0].Type.record && t.members[0].Type.Size == size && !standardName.MatchString(t.members[0].Type.Name)
	})
	if len(fitting) != 1 {
		return nil
	}
	others := map[int]bool{}
	for _, t := range x.ownStructs(size/2, 2*size) {
		others[t.Size] = true
	}
	delete(others, size)
	if float64(len(others)*usualAlignment) > maxCoincidence*float64(2*size-size/2) {
		return nil
	}
	return fitting[0]
}
