package native

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/rbbench/rbbench/internal/source/dl"
)

// Limits far above any real game's, so that a field left uninitialised is an
// error and not a crash.
const (
	maxStructSize = 4096
	maxEntries    = 4096 // params, controls, tasks or parts
	maxChunks     = 4096
	maxPlayers    = 64
	maxInputSize  = 4096
)

var errNoVersion = errors.New("the table's version is not set: start from a zeroed table and set version to RBBENCH_VERSION")

func readTable(address uintptr) (cGame, error) {
	if address == 0 {
		return cGame{}, errors.New(entrySymbol + " returned NULL: return the address of a static rbbench_game")
	}
	switch v := (*cVersion)(dl.Pointer(address)); {
	case v.abi > abiVersion:
		return cGame{}, fmt.Errorf("built for ABI %d, but this rbbench knows ABI %d: upgrade rbbench, or build with its rbbench.h", v.abi, abiVersion)
	case v.abi == 0 || uintptr(v.gameSize) < unsafe.Sizeof(*v) || v.gameSize > maxStructSize:
		return cGame{}, errNoVersion
	default:
		return readStruct[cGame]("the table", address, v.gameSize)
	}
}

// readStruct copies a struct whose size in the library may differ from T's.
// Fields that the library lacks are zero, and those that T lacks must be.
func readStruct[T any](what string, address uintptr, size uint32) (T, error) {
	var value T
	theirs := unsafe.Slice((*byte)(dl.Pointer(address)), size)
	known := copy(unsafe.Slice((*byte)(unsafe.Pointer(&value)), unsafe.Sizeof(value)), theirs)
	if slices.ContainsFunc(theirs[known:], func(b byte) bool { return b != 0 }) {
		return value, fmt.Errorf("%s sets a field from a newer rbbench.h: upgrade rbbench, or leave the field 0", what)
	}
	return value, nil
}

// readArray copies the params, controls, tasks or parts; kind is the singular.
func readArray[T any](kind string, address, count uintptr, size uint32) ([]T, error) {
	switch {
	case count > maxEntries:
		return nil, fmt.Errorf("%s_count is %d: want the number of %[1]ss, at most %[3]d", kind, count, maxEntries)
	case count > 0 && address == 0:
		return nil, fmt.Errorf("%s_count is %d, but %[1]ss is NULL: set both or neither", kind, count)
	case count == 0 && address != 0:
		return nil, fmt.Errorf("%ss is set, but %[1]s_count is 0: set both or neither", kind)
	case count > 0 && (size == 0 || size > maxStructSize):
		return nil, errNoVersion
	}
	values := make([]T, count)
	for i := range values {
		var err error
		if values[i], err = readStruct[T](fmt.Sprintf("%ss[%d]", kind, i), address+uintptr(i)*uintptr(size), size); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// text copies a C string, in a form that JSON and reports can hold.
func text(address uintptr) string { return strings.ToValidUTF8(dl.String(address), "\uFFFD") }

// list splits a C string at its commas.
func list(address uintptr) []string {
	var items []string
	for item := range strings.SplitSeq(text(address), ",") {
		item = strings.TrimSpace(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// failure turns what a callback returned into an error.
func failure(message uintptr) error {
	if message == 0 {
		return nil
	}
	if s := strings.TrimSpace(text(message)); s != "" {
		return errors.New(s)
	}
	return errors.New("the game returned an empty message: return NULL for success")
}
