package source

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/baseref"
	"github.com/rbbench/rbbench/internal/source/model"
	"github.com/rbbench/rbbench/internal/store"
)

// modelFile is the path of a game that is described in TOML.
type modelFile string

func (m modelFile) Name() string                 { return string(m) }
func (modelFile) File() bool                     { return true }
func (modelFile) Native() bool                   { return false }
func (modelFile) Hash() string                   { return "" }
func (m modelFile) Open() (game.Workload, error) { return model.Load(m.Name()) }
func (modelFile) Stored(dir string) Source       { return modelFile(filepath.Join(dir, store.ModelFile)) }

func (modelFile) RateWith(context.Context, game.Setup, time.Duration) (float64, error) { return 0, nil }

func (m modelFile) Find(context.Context, time.Duration) (Source, game.Workload, error) {
	w, err := m.Open()
	return m, w, err
}

func (m modelFile) Store(dir string) error {
	text, err := os.ReadFile(m.Name())
	if err != nil {
		return err
	}
	return os.WriteFile(m.Stored(dir).Name(), text, 0o666)
}

// AtCommit takes the model's other version, unless a command builds another
// program to play this one.
func (m modelFile) AtCommit(o baseref.Options) baseref.Options {
	if o.Command == "" {
		o.Model = m.Name()
	}
	return o
}

// IsModel reports whether src is a model, and so no real game.
func IsModel(src Source) bool {
	_, is := src.(modelFile)
	return is
}
