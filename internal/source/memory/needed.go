package memory

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// runtimes are the libraries of the language and the system. Their state is the
// process's, and is not rolled back.
var runtimes = regexp.MustCompile(`^(ld-linux|linux-|libclang_rt\.|` +
	`lib(c|m|mvec|dl|rt|pthread|resolv|util|gcc_s|atomic|stdc\+\+|c\+\+|c\+\+abi|unwind|gomp|omp|iomp5|tbb|tbbmalloc|(a|hwa|l|t|ub)san)(-[0-9a-f.]+)?\.so)`)

// linked is a loaded library, with the names by which it needs others and they need it.
type linked struct {
	library
	names, needs []string
}

func (l linked) uses(other linked) bool {
	return slices.ContainsFunc(l.needs, func(name string) bool { return slices.Contains(other.names, filepath.Base(name)) })
}

func readLinks(l library) linked {
	found := linked{library: l, names: []string{filepath.Base(l.path)}}
	if file, err := elf.Open(l.path); err == nil { // for one that is saved, Ranges reports it
		defer file.Close()
		names, _ := file.DynString(elf.DT_SONAME)
		found.names = append(found.names, names...)
		found.needs, _ = file.ImportedLibraries()
	}
	return found
}

// savedLibraries chooses from those that were loaded with the game, whose own is first.
// unsaved is its RBBENCH_UNSAVED_LIBRARIES. A library that only unsaved ones need is
// unsaved too: it has their state, and gives them blocks to free.
func savedLibraries(all []linked, unsaved string) ([]library, error) {
	left, saved := make([]bool, len(all)), make([]bool, len(all))
	for name := range strings.FieldsFuncSeq(unsaved, func(r rune) bool { return r == ',' || r == ' ' }) {
		found := false
		for i := 1; i < len(all); i++ {
			if strings.HasPrefix(all[i].names[0], name) {
				left[i], found = true, true
			}
		}
		if !found {
			return nil, fmt.Errorf("RBBENCH_UNSAVED_LIBRARIES has %q, and the game loads no such library: give the start of a file's name, as ldd lists it", name)
		}
	}
	var save func(i int)
	save = func(i int) {
		if saved[i] || left[i] || i > 0 && runtimes.MatchString(all[i].names[0]) {
			return
		}
		saved[i] = true
		for j, other := range all {
			if all[i].uses(other) {
				save(j)
			}
		}
	}
	var libraries []library
	for i, l := range all {
		// A static constructor has opened one that nothing needs.
		if i == 0 || !slices.ContainsFunc(all, func(other linked) bool { return other.uses(l) }) {
			save(i)
		}
	}
	for i, l := range all {
		if saved[i] {
			libraries = append(libraries, l.library)
		}
	}
	return libraries, nil
}
