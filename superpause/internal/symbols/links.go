package symbols

import (
	"regexp"
	"slices"
	"strings"
)

// Exported returns the offset in the file of a function that the library exports.
func (f *File) Exported(name string) (fileOffset uint64, ok bool) { return f.image.exported(name) }

// Imported names the function whose address the loader puts into a slot, which lies
// so many bytes beyond the instruction at an offset. It returns "" for no such slot.
func (f *File) Imported(fileOffset, distance uint64) string {
	return f.image.imported(f.image.address(fileOffset) + distance)
}

var fetchedCrate = regexp.MustCompile(`[/\\]registry[/\\]src[/\\][^/\\]+[/\\]([\w-]+?)-\d+\.\d+\.\d+`)

// Crates lists the Rust crates from a registry that the library's panic messages
// name. They are there even without debug information.
func (f *File) Crates() (crates []string) {
	for _, match := range fetchedCrate.FindAllSubmatch(f.image.constants(), -1) {
		crates = append(crates, strings.ReplaceAll(string(match[1]), "-", "_"))
	}
	slices.Sort(crates)
	return slices.Compact(crates)
}

// Extent says how far an offset is into its function, and how long that is. The
// size is 0 if the unwind tables do not say. Each of the linker's stubs counts as
// no function.
func (f *File) Extent(fileOffset uint64) (depth, size uint64) {
	address := f.image.address(fileOffset)
	if entry, ok := f.image.function(address); ok && !f.image.inStub(address) {
		return address - entry.start, entry.end - entry.start
	}
	return 0, 0
}

// InStub reports whether an offset is in the linker's jumps to other libraries.
func (f *File) InStub(fileOffset uint64) bool { return f.image.inStub(f.image.address(fileOffset)) }
