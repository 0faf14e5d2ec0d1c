package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// legalName matches a licence or a notice, or a folder of them.
var legalName = regexp.MustCompile(`(?i)^((third.party.|un)?licen[cs]es?|copying|copyright|notice|patents|ofl)([-_.]|$)`)

// linkedPackage is a package as go list describes it.
type linkedPackage struct {
	Dir        string
	Standard   bool
	EmbedFiles []string
	Module     struct {
		Path, Dir string
		Main      bool
	}
}

// licences gathers the legal files of each linked package and embedded file:
// those beside it, and above it in its module.
func (t target) licences() (files []file, err error) {
	list, err := t.goTool("list", "-deps", "-json=Dir,Standard,EmbedFiles,Module", mainPackage)
	if err != nil {
		return nil, err
	}
	goroot, err := t.goTool("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for decoder := json.NewDecoder(bytes.NewReader(list)); decoder.More(); {
		var p linkedPackage
		if err := decoder.Decode(&p); err != nil {
			return nil, err
		}
		if p.Standard {
			p.Module.Path, p.Module.Dir = "go", strings.TrimSpace(string(goroot))
		}
		for _, dir := range p.folders() {
			if seen[path.Join(p.Module.Path, dir)] {
				continue
			}
			seen[path.Join(p.Module.Path, dir)] = true
			found, err := legalFiles(os.DirFS(p.Module.Dir), dir, path.Join("licenses", p.Module.Path))
			if err != nil {
				return nil, err
			}
			if dir == "." && len(found) == 0 {
				return nil, fmt.Errorf("%s is linked in, and %s has no licence file to ship with it", p.Module.Path, p.Module.Dir)
			}
			files = append(files, found...)
		}
	}
	return files, nil
}

// folders lists where the package's legal files may be, from its module's top.
func (p linkedPackage) folders() (dirs []string) {
	own := strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(p.Dir, p.Module.Dir)), "/")
	for _, name := range slices.Concat([]string{"package.go"}, p.EmbedFiles) {
		for dir := path.Dir(path.Join(own, name)); dir != "."; dir = path.Dir(dir) {
			dirs = append(dirs, dir)
		}
	}
	if p.Module.Main { // its own licence is at the top of the archive
		return dirs
	}
	return append(dirs, ".")
}

// legalFiles returns those in one folder of a module, named as under into.
func legalFiles(module fs.FS, dir, into string) (files []file, err error) {
	entries, err := fs.ReadDir(module, dir)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if !legalName.MatchString(e.Name()) {
			continue
		}
		err := fs.WalkDir(module, path.Join(dir, e.Name()), func(name string, e fs.DirEntry, err error) error {
			if err != nil || e.IsDir() || path.Ext(name) == ".go" {
				return err
			}
			data, err := fs.ReadFile(module, name)
			files = append(files, file{name: path.Join(into, name), data: data})
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
