package libretro

import (
	"strings"
	"unsafe"

	"github.com/rbbench/rbbench/game"
	"github.com/rbbench/rbbench/internal/source/dl"
)

// variable is struct retro_variable.
type variable struct{ key, value uintptr }

// options are a core's own settings. The frontend offers only the first
// version of their interface, to which cores translate the later ones.
type options struct {
	declared []game.Param
	values   map[string]*byte
	replaced []*byte // defaults, to which the core may still point
}

// declare reads a list that ends at an empty key. Each value has the form
// "Description; default|other". An option keeps the value that it already has.
func (o *options) declare(v *variable) {
	for ; v.key != 0; v = (*variable)(unsafe.Add(unsafe.Pointer(v), unsafe.Sizeof(*v))) {
		key := dl.String(v.key)
		description, list, ok := strings.Cut(dl.String(v.value), "; ")
		if !ok || o.values[key] != nil {
			continue
		}
		choices := strings.Split(list, "|")
		o.declared = append(o.declared, game.Param{Name: key, Description: description, Default: choices[0], Choices: choices})
		o.values[key] = cString(choices[0])
	}
}

func (o *options) choose(setup game.Setup) {
	for _, p := range o.declared {
		if value := setup.Get(p.Name); value != "" && value != p.Default {
			o.replaced = append(o.replaced, o.values[p.Name])
			o.values[p.Name] = cString(value)
		}
	}
}
