// Package cgroup finds the control groups through which Linux limits a container,
// and reads their CPU quota. It uses only the standard library.
package cgroup

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Groups are this process's group under one controller, and those above it.
type Groups struct {
	// Dirs starts with the process's own, and ends with the highest that is in sight.
	// A container may lack some of them.
	Dirs []string
	V2   bool
}

// Find returns the groups of a controller such as "cpu". files is the root folder.
func Find(files fs.FS, controller string) Groups {
	own, v2, found := ownGroup(files, controller)
	if !found {
		return Groups{}
	}
	groups := Groups{V2: v2}
	point, below, found := locate(mountsOf(files, controller, v2), own)
	if !found {
		return groups
	}
	for ; ; below = path.Dir(below) {
		groups.Dirs = append(groups.Dirs, strings.TrimPrefix(path.Join(point, below), "/"))
		if below == "/" {
			return groups
		}
	}
}

// ownGroup reads lines such as "4:cpu,cpuacct:/docker/abc" and, for version 2,
// "0::/ci/job". Version 2 has a controller only if version 1 has not taken it.
func ownGroup(files fs.FS, controller string) (group string, v2, found bool) {
	for line := range strings.Lines(read(files, "proc/self/cgroup")) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		switch {
		case len(fields) < 3:
		case fields[1] == "":
			group, v2, found = fields[2], true, true
		case listHas(fields[1], controller):
			return fields[2], false, true
		}
	}
	return group, v2, found
}

// mount shows the group root, and all below it, in the folder point.
type mount struct{ root, point string }

// unescape undoes the octal escapes in mountinfo's paths.
var unescape = strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)

// mountsOf reads lines such as
//
//	37 36 0:33 /docker/abc /sys/fs/cgroup/cpu ro master:1 - cgroup cgroup rw,cpu
//
// If it finds none, it returns the usual place.
func mountsOf(files fs.FS, controller string, v2 bool) (mounts []mount) {
	for line := range strings.Lines(read(files, "proc/self/mountinfo")) {
		before, after, _ := strings.Cut(line, " - ")
		place, system := strings.Fields(before), strings.Fields(after)
		if len(place) < 5 || len(system) == 0 {
			continue
		}
		kind, options := system[0], system[len(system)-1]
		if v2 && kind == "cgroup2" || !v2 && kind == "cgroup" && listHas(options, controller) {
			mounts = append(mounts, mount{unescape.Replace(place[3]), unescape.Replace(place[4])})
		}
	}
	switch {
	case len(mounts) > 0:
		return mounts
	case v2:
		return []mount{{"/", "/sys/fs/cgroup"}}
	}
	return []mount{{"/", "/sys/fs/cgroup/" + controller}}
}

// locate picks the mount that shows most of a group's ancestors, and returns the
// group's path in it. A path with ".." leads out of this process's namespace.
func locate(mounts []mount, group string) (point, below string, found bool) {
	for _, m := range mounts {
		rest, inside := strings.CutPrefix(strings.TrimSuffix(group, "/")+"/", strings.TrimSuffix(m.root, "/")+"/")
		if !inside || slices.Contains(strings.Split(rest, "/"), "..") {
			continue
		}
		if rest = path.Join("/", rest); len(rest) > len(below) {
			point, below, found = m.point, rest, true
		}
	}
	return point, below, found
}

func listHas(list, item string) bool { return slices.Contains(strings.Split(list, ","), item) }

// read returns a file's text. A file that is missing sets no limit, and is empty.
func read(files fs.FS, name string) string {
	text, _ := fs.ReadFile(files, name)
	return string(text)
}
