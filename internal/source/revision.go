package source

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"time"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/internal/source/libretro"
	"github.com/rbbench/rbbench/result"
)

// gitPatience bounds the wait for git, which a run can do without.
const gitPatience = 30 * time.Second

// Revision is the commit that a game is from. The zero value is an unknown one.
type Revision struct {
	Commit    string
	Committed time.Time
	Modified  bool
	stamped   bool // by go build
}

// At is the revision of a game that was made from a commit as it is.
func At(c baseref.Commit) Revision { return Revision{Commit: c.Hash, Committed: c.Time} }

// Record puts r in place of the commit that b names.
func (r Revision) Record(b *result.Build) {
	b.Commit, b.Committed, b.Modified, b.FromCheckout = r.Commit, r.Committed, r.Modified, r.Commit != "" && !r.stamped
}

// checkouts saves asking git again for every match of a soak.
var checkouts = struct {
	sync.Mutex
	byFile map[string]baseref.Checkout
}{byFile: map[string]baseref.Checkout{}}

// checkoutOf returns the zero value for a file that is in no checkout.
func checkoutOf(file string) baseref.Checkout {
	file, _ = filepath.Abs(file) // without a working folder, no checkout is found
	checkouts.Lock()
	defer checkouts.Unlock()
	if _, asked := checkouts.byFile[file]; !asked {
		ctx, cancel := context.WithTimeout(context.Background(), gitPatience)
		defer cancel()
		checkouts.byFile[file] = baseref.CheckoutOf(ctx, file)
	}
	return checkouts.byFile[file]
}

func revisionOf(c baseref.Checkout) Revision {
	return Revision{Commit: c.Head.Hash, Committed: c.Head.Time, Modified: c.Modified}
}

// Revision counts a model that git does not track as a modification.
func (m modelFile) Revision() Revision {
	c := checkoutOf(m.Name())
	c.Modified = c.Modified || c.Head.Hash != "" && !c.Tracked
	return revisionOf(c)
}

// Revision takes a library that git does not track to be built from the checkout
// around it, unless it is an installed core.
func (l library) Revision() Revision {
	c := checkoutOf(l.Name())
	if installed, _ := libretro.Locate(filepath.Base(l.Name())); installed == l.Name() && !c.Tracked {
		return Revision{}
	}
	return revisionOf(c)
}

// Revision is Go's own stamp. Without one it is the checkout of the workload's
// source, if the program can have been built from that.
func (r registered) Revision() Revision {
	if b := machine.Build(); b.Commit != "" {
		return Revision{b.Commit, b.Committed, b.Modified, true}
	}
	w, err := r.Open()
	if info, _ := debug.ReadBuildInfo(); err != nil || w.New == nil || info == nil || strings.HasSuffix(info.Path, ".test") {
		return Revision{}
	}
	entry := reflect.ValueOf(w.New).Pointer()
	file, _ := runtime.FuncForPC(entry).FileLine(entry)
	if !filepath.IsAbs(file) { // under -trimpath
		return Revision{}
	}
	if c := checkoutOf(file); c.Tracked && builtSince(c.Moved) {
		return revisionOf(c)
	}
	return Revision{}
}

// builtSince reports whether this program is of the source as it was after a time.
func builtSince(then time.Time) bool {
	path, _ := os.Executable() // Stat fails without it
	info, err := os.Stat(path)
	return err == nil && (machine.ByGoRun(path) || !info.ModTime().Before(then))
}
