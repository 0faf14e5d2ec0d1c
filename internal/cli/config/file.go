package config

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/source"
	"github.com/rbbench/rbbench/internal/textfile/tomlfile"
	"github.com/rbbench/rbbench/internal/wording"
)

// DefaultPath is the file that is read if it exists.
const DefaultPath = "rbbench.toml"

// format is the newest version of the file that this release reads.
const format = 1

// File is a config file. Its zero value is an empty one.
type File struct {
	path      string
	top       Layer
	scenarios []scenario
}

// Load reads the file at path or, if path is empty, any at DefaultPath.
func Load(path string) (*File, error) {
	if path == "" {
		if _, err := os.Lstat(DefaultPath); os.IsNotExist(err) {
			return new(File), nil
		}
		path = DefaultPath
	}
	root, err := tomlfile.LoadTree(path)
	if err != nil {
		return nil, err
	}
	// A newer file's other keys may well be unknown, so its format comes first.
	if n, found := lookUp(root, "format"); found {
		version, err := strconv.Atoi(n.Text)
		if err != nil || version < 1 {
			return nil, n.Errorf("format is %.40q: want %d", n.Text, format)
		}
		if version > format {
			return nil, n.Errorf("format %d is newer than this release reads (%d): upgrade rbbench", version, format)
		}
	}
	f := &File{path: path}
	if err := f.readLayer(&f.top, root, "format", "scenario"); err != nil {
		return nil, err
	}
	for _, n := range root.Children {
		if fold(n.Key) == "scenario" {
			if err := f.readScenarios(n); err != nil {
				return nil, err
			}
		}
	}
	return f, nil
}

func lookUp(table tomlfile.Node, key string) (tomlfile.Node, bool) {
	for _, n := range table.Children {
		if fold(n.Key) == key {
			return n, true
		}
	}
	return tomlfile.Node{}, false
}

func keyNames() []string {
	names := []string{"workload", "command", "set", "budget", "control"}
	for _, key := range Keys {
		names = append(names, key.Name)
	}
	return names
}

// readLayer reads a table into l. It skips callerKeys, which the caller reads.
func (f *File) readLayer(l *Layer, table tomlfile.Node, callerKeys ...string) error {
	known := append(keyNames(), callerKeys...)
	seen := map[string]bool{}
	for _, n := range table.Children {
		name := fold(n.Key)
		var err error
		switch {
		case !slices.Contains(known, name):
			if _, near := wording.Closest(name, known); !near && slices.Contains(quantities, name) {
				return n.Errorf("unknown key %q: a budget goes under [budget], or [scenario.budget]", n.Key)
			}
			return n.Errorf("unknown key %.60q: %s", n.Key, wording.Hint(n.Key, known))
		case seen[name] && n.Kind == tomlfile.Value:
			return n.Errorf("%s is given twice: give it only once", name)
		case slices.Contains(callerKeys, name):
		case name == "command" && seen["workload"], name == "workload" && seen["command"]:
			return n.Errorf("workload and command both name the game: give one")
		case name == "command":
			err = f.readCommand(l, n)
		case name == "control":
			err = l.described().Read(n)
		case name == "set":
			err = l.readParameters(n)
		case name == "budget" && n.Kind == tomlfile.Value:
			err = l.readBudgets(n, []string{"tick"})
		case name == "budget":
			err = l.readBudgets(n, nil)
		default:
			err = f.readValue(l, name, n)
		}
		if err != nil {
			return err
		}
		seen[name] = true
	}
	return nil
}

func (f *File) readValue(l *Layer, name string, n tomlfile.Node) error {
	text := strings.TrimSpace(n.Text)
	switch {
	case n.Kind != tomlfile.Value:
		return n.Errorf("%s is a list or a table: want one value, and a [[scenario]] for each further one", name)
	case name == "workload":
		l.SetWorkload(source.InConfig(text, f.locate(text)))
	default:
		key := Keys[slices.IndexFunc(Keys, func(k Key) bool { return k.Name == name })]
		if key.Kind == kindFile && text != "" {
			text = f.locate(text)
		}
		if err := l.Set(key, text); err != nil {
			return n.Errorf("%s is %.40q: %w", name, n.Text, err)
		}
	}
	l.place(name, n.Place)
	return nil
}

// readCommand takes the words as they are, since a program's arguments need not be paths.
func (f *File) readCommand(l *Layer, list tomlfile.Node) error {
	const want = `want a list of words, such as ["node", "game.js"]`
	if list.Kind != tomlfile.List || len(list.Children) == 0 {
		return list.Errorf("command is empty, or no list: %s", want)
	}
	c := source.Command{Dir: filepath.Dir(f.path)}
	for _, word := range list.Children {
		if word.Kind != tomlfile.Value {
			return word.Errorf("command holds a list or a table: %s", want)
		}
		c.Args = append(c.Args, word.Text)
	}
	l.SetCommand(c)
	l.place("workload", list.Place)
	return nil
}

// locate resolves a path in the file, which may have been written on Windows.
func (f *File) locate(path string) string {
	path = filepath.FromSlash(strings.ReplaceAll(path, `\`, "/"))
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(filepath.Dir(f.path), path)
}

func (l *Layer) readParameters(table tomlfile.Node) error {
	if table.Kind != tomlfile.Table {
		return table.Errorf("set is not a table: want a [set] heading, or set = { name = value }")
	}
	for _, n := range table.Children {
		if n.Kind != tomlfile.Value {
			return n.Errorf("set.%.60s is a list or a table: want text, a number, true or false, and quotes around a name with dots", n.Key)
		}
		l.SetParameter(n.Key, strings.TrimSpace(n.Text))
		l.place(parameterKey(n.Key), n.Place)
	}
	return nil
}

func (l *Layer) readBudgets(n tomlfile.Node, key []string) error {
	switch {
	case n.Kind == tomlfile.List:
		return n.Errorf(`%.60s is a list: want a limit, or a table such as { max = "12ms", p99 = "8ms" }`, n.Key)
	case n.Kind == tomlfile.Value:
		parsed, err := parseLimit(key, n.Text)
		if err != nil {
			return n.Errorf("%w", err)
		}
		if earlier, twice := l.places["budget "+parsed.Name()]; twice {
			return n.Errorf("budget %s is also set at %s: give it only once", parsed.Name(), earlier)
		}
		l.addLimit(parsed, n.Place)
	case len(key) == 1 && !strings.Contains(key[0], ".") && !slices.Contains(quantities, fold(key[0])):
		return n.Errorf("unknown budget %.60q: %s", key[0], budgetHint(key[0]))
	}
	for _, c := range n.Children {
		if err := l.readBudgets(c, append(slices.Clip(key), c.Key)); err != nil {
			return err
		}
	}
	return nil
}
