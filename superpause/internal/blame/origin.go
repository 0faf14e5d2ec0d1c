package blame

import (
	"cmp"
	"os"
	"path"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/superpause/internal/symbols"
)

// Samples of native code may say which library is the game's, and in which source
// file it defines rbbench_entry. A libretro core has no such file, and is all game.
// For a library without debug information, they list the fetched Rust crates in it.
const (
	LibraryLabel = "library"
	EntryLabel   = "entry"
	CratesLabel  = "crates"
)

var (
	// versionedFolder matches a Go module in the module cache or under -trimpath,
	// and crateFolder a crate that Cargo has fetched.
	versionedFolder = regexp.MustCompile(`^.*?@v\d[^/]*/`)
	crateFolder     = regexp.MustCompile(`^.*/(registry/src|git/checkouts)/[^/]+/[^/]+/`)
	// thirdPartyFolder matches the usual homes of other people's code in a project.
	thirdPartyFolder = regexp.MustCompile(`(?i)^(.*/)?((third|3rd)[-_]?party|vendor(ed)?|extern(als?)?|_?deps|dependencies|subprojects|submodules|vcpkg_installed)/([^/]+/)?`)
	// innerFolder matches folders that are part of a project, and never all of one.
	innerFolder = regexp.MustCompile(`(?i)^(src|sources?|(rb)?bench\w*|tests?|tools)$`)
	// readsFrame matches a line of Go that takes inputs from the game.Frame.
	readsFrame = regexp.MustCompile(`\.(Input|Inputs|Pad|Number)\(`)

	// treeMarks are files at the top of a source tree or an installation of its own.
	treeMarks = []string{".git", "LICENSE", "LICENSE.md", "LICENSE.txt", "COPYING", "conda-meta"}
)

// origins tells the game's code from that of its dependencies.
type origins struct {
	library string // the game's, if it is native
	entry   string // a source file that is surely the game's, or ""
	home    string // the top folder of the game's C or C++ project
	crates  []string
	build   *debug.BuildInfo  // may be nil
	trees   map[string]string // what separateTree found, by folder
}

// markDependencies sets the dependency of all code in the stacks.
func markDependencies(stacks []stack, sources *sources) {
	o := findGame(stacks)
	seen := map[*code]bool{}
	for _, s := range stacks {
		var callers string
		for _, c := range s.calls {
			if c.isCompiled() && !c.standard {
				if c.dependency == "" {
					c.dependency = o.packageOf(c.code, callers)
				}
				callers = c.dependency
			} else if !seen[c.code] && !c.standard {
				seen[c.code], c.dependency = true, o.dependency(c.code)
				if c.dependency == "" && sources.isDerived(c.code) {
					c.dependency = "derive"
				}
			}
		}
	}
	if module := fetchedGame(stacks, sources); module != "" {
		for c := range seen {
			if c.dependency == module {
				c.dependency = ""
			}
		}
	}
}

// findGame goes by the sampler's labels, or else by the function in which the
// tick's calls into the game spend most.
func findGame(stacks []stack) *origins {
	if i := slices.IndexFunc(stacks, func(s stack) bool { return len(s.Label[LibraryLabel]) > 0 }); i >= 0 {
		labels := stacks[i].Label
		o := newOrigins(labels[LibraryLabel][0], cmp.Or(labels[EntryLabel]...))
		o.crates = strings.Fields(cmp.Or(labels[CratesLabel]...))
		return o
	}
	if calls := heaviestCall(stacks, 1); calls != nil {
		o := newOrigins(calls[0].object, calls[0].file)
		if o.entry == "" { // a program without debug information
			o.crates = strings.Fields(cmp.Or(stacks[0].Label[CratesLabel]...))
		}
		return o
	}
	return newOrigins("", "")
}

func newOrigins(library, entry string) *origins {
	o := &origins{library: library, entry: entry, trees: map[string]string{}}
	if o.build, _ = buildInfo(); entry != "" && library != "" {
		o.home = projectOf(path.Dir(entry))
	}
	return o
}

// heaviestCall returns the first so many calls of the tick's stacks that hold most
// time, without the standard library's, or nil.
func heaviestCall(stacks []stack, depth int) (heaviest []call) {
	times, most := map[*code]float64{}, 0.0
	for _, s := range stacks {
		if calls := withoutStandard(s); len(calls) >= depth && !Beside(s.Sample) && !isCut(s.Sample) {
			last := calls[depth-1].code
			if times[last] += s.time; times[last] > most {
				heaviest, most = calls[:depth], times[last]
			}
		}
	}
	return heaviest
}

// fetchedGame returns the Go module that is the game although it has a version:
// the one that rbbench calls, or that an adapter hands the frame's inputs to.
func fetchedGame(stacks []stack, sources *sources) string {
	if calls := heaviestCall(stacks, 1); calls == nil || calls[0].native {
		return ""
	} else if calls[0].dependency != "" {
		return calls[0].dependency
	}
	if calls := heaviestCall(stacks, 2); calls != nil && readsFrame.MatchString(sources.line(calls[0].file, calls[0].line)) {
		return calls[1].dependency
	}
	return ""
}

func (o *origins) dependency(c *code) string {
	file := path.Clean(c.file)
	if !c.native {
		return o.goDependency(c.name, file)
	}
	elsewhere := c.object != o.library && symbols.IsAbs(c.object) // generated code is in no file
	switch {
	case path.Base(file) == "rbbench.h" || path.Base(file) == "rbbench.rs": // the bindings
		return file
	case hasPrefix(c.name, "rbbench::", "<rbbench::"): // the crate, which a game may have at a local path
		return "rbbench"
	case elsewhere && (c.file == "" || o.entry == ""):
		return c.object
	case slices.Contains(o.crates, word.FindString(strings.TrimPrefix(c.name, "<&mut "))) && strings.Contains(c.name, "::"):
		return "crates"
	case o.entry == "" || !symbols.IsAbs(c.object) && c.file == "":
		return ""
	case c.file == "": // linked in from an archive without debug information
		return c.object
	}
	tree := cmp.Or(crateFolder.FindString(file), o.thirdParty(file))
	if tree == "" && path.Ext(file) != ".rs" { // a crate at a local path is the game's
		tree = o.separateTree(path.Dir(file))
	}
	if tree != "" && elsewhere {
		return c.object
	}
	return tree
}

func (o *origins) goDependency(function, file string) string {
	module := versionedFolder.FindString(file)
	switch {
	case hasPrefix(function, "main.", machine.Module+"/"):
		return ""
	case module == "" && !strings.Contains(file, "/vendor/"):
		return o.thirdParty(file)
	case o.isLocal(function):
		return ""
	}
	return cmp.Or(module, o.thirdParty(file))
}

// thirdParty ignores the folders that the game itself is in.
func (o *origins) thirdParty(file string) string {
	shared := 0
	for i := 0; i < min(len(file), len(o.entry)) && file[i] == o.entry[i]; i++ {
		if file[i] == '/' {
			shared = i + 1
		}
	}
	if folder := thirdPartyFolder.FindString(file[shared:]); folder != "" {
		return file[:shared] + folder
	}
	return ""
}

// separateTree names the tree that a folder is in, unless that is the game's.
func (o *origins) separateTree(dir string) string {
	if dir == o.home || dir == path.Dir(o.entry) || strings.HasPrefix(o.entry, dir+"/") && within(dir, o.home) {
		return ""
	}
	tree, known := o.trees[dir]
	if !known {
		parent := path.Dir(dir)
		besideHome := !within(dir, o.home) && strings.HasPrefix(o.home, parent+"/")
		if parent == dir || besideHome || o.isTop(dir) {
			tree = dir
		} else {
			tree = o.separateTree(parent)
		}
		o.trees[dir] = tree
	}
	return tree
}

// isTop reports whether a folder is the top of a tree of its own. Where there is no
// repository to go by, a library's layout counts too, as in box2d/include/box2d.
func (o *origins) isTop(dir string) bool {
	name, _, _ := strings.Cut(path.Base(dir), "-")
	return hasAny(dir, treeMarks...) || hasAny(dir, "include/"+name) && !hasAny(o.home, ".git")
}

func within(dir, top string) bool { return top == "." || dir == top || strings.HasPrefix(dir, top+"/") }

// projectOf returns the repository that a folder is in or, without one, the
// folder less any such as src at its end.
func projectOf(dir string) string {
	for top := dir; top != path.Dir(top); top = path.Dir(top) {
		if hasAny(top, ".git") {
			return top
		}
	}
	for innerFolder.MatchString(path.Base(dir)) {
		dir = path.Dir(dir)
	}
	return dir
}

func hasAny(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(path.Join(dir, name))
		return err == nil
	})
}

// buildInfo describes this program, of which the game's process is a copy.
var buildInfo = sync.OnceValues(debug.ReadBuildInfo)

// isLocal reports whether a Go function is in the main module, in one that is
// replaced by a folder, or in the one that the main module is named after, as
// example.com/game/bench is.
func (o *origins) isLocal(function string) bool {
	info := o.build
	if info == nil {
		return false
	}
	function = strings.ReplaceAll(function, "%2e", ".")
	var module *debug.Module
	for _, m := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if hasPrefix(function, m.Path+".", m.Path+"/") && (module == nil || len(m.Path) > len(module.Path)) {
			module = m
		}
	}
	if module == nil {
		return false
	}
	if to := module.Replace; to != nil && (to.Version == "" || to.Version == "(devel)") {
		return !thirdPartyFolder.MatchString(to.Path + "/")
	}
	return module == &info.Main || hasPrefix(info.Main.Path, module.Path+"/", module.Path+"-")
}
