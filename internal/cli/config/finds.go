package config

import (
	"fmt"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rbbench/rbbench/internal/store"
	"github.com/rbbench/rbbench/result"
)

// Finds returns the text of a config file with a scenario for each of some failures, or "" if there
// is none. Their soak had the settings soaked. It is in the folder staged, and is to be in out.
func Finds(failures []result.Failure, soaked result.Settings, staged, out string) (string, error) {
	var b strings.Builder
	for _, f := range failures {
		kept, err := result.Load(filepath.Join(staged, f.Dir))
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&b, "\n# %s\n[[scenario]]\nname = %s\n", quote(f.Summary), quote(path.Base(f.Dir)))
		s := kept.Settings
		s.Pause = soaked.Pause
		writeFind(&b, filepath.Join(out, store.FindsFile), f, s)
		for _, c := range kept.Checks {
			writeLimit(&b, c)
		}
	}
	if b.Len() == 0 {
		return "", nil
	}
	return fmt.Sprintf(`# Each find as a scenario for gate. To keep one, copy its inputs.csv into your project, and
# its scenario into your rbbench.toml. Paths count from the folder of the file that has them.
format = %d
%s`, format, b.String()), nil
}

// writeFind writes the settings of a failure's result, for the config file at config.
func writeFind(b *strings.Builder, config string, f result.Failure, s result.Settings) {
	line := func(key, value string) { fmt.Fprintf(b, "%s = %s\n", key, value) }
	switch named, err := starterGame(config, s); {
	case len(s.Command) == 0 && strings.EqualFold(path.Ext(s.Source), ".toml"):
		line("workload", quote(path.Join(f.Dir, store.ModelFile)))
	case err == nil:
		fmt.Fprintln(b, named)
	case len(s.Command) > 0: // the game is not on this machine, as where shards are merged
		line("command", quoteAll(s.Command))
	default:
		line("workload", quote(s.Source))
	}
	for _, key := range Keys {
		if key.stored == nil || key.stored(s) == "" || key.stored(s) == key.Default && key.Name != "rollback" && key.Name != "rate" {
			continue
		}
		switch text := key.stored(s); {
		case key.Name == "inputs":
			line(key.Name, quote(path.Join(f.Dir, f.Recording)))
		case key.Name == "state":
			line(key.Name, quote(path.Join(f.Dir, store.StateFile)))
		case bareValue.MatchString(text) && key.Kind != kindFile:
			line(key.Name, text)
		default:
			line(key.Name, quote(text))
		}
	}
	if s.ControlsGiven {
		line("control", quoteAll(s.Controls))
	}
	for _, p := range s.Params {
		line("set."+quoteKey(p.Name), quote(p.Value))
	}
}

func writeLimit(b *strings.Builder, c result.Check) {
	limit, words := strconv.FormatInt(c.Limit, 10), strings.Split(c.Name, ".")
	if c.Unit == "ns" {
		limit = quoteTime(c.Limit)
	}
	for i, word := range words {
		words[i] = quoteKey(word)
	}
	fmt.Fprintf(b, "budget.%s = %s\n", strings.Join(words, "."), limit)
}
