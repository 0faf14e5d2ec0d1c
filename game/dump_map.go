package game

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

type mapEntry struct {
	key, value reflect.Value
	label      string
}

// entries writes a map in the order of its keys. Keys that read the same, as
// NaNs and pointers can, are ordered by their values and numbered.
func (d *dumper) entries(m reflect.Value, depth int) {
	entries := make([]mapEntry, 0, m.Len())
	for key, value := range unlocked(m).Seq2() {
		key = addressable(key)
		// A name must not hold " = ", which ends it.
		label := strings.ReplaceAll(string(appendBrief(nil, key, 1)), "=", `\x3d`)
		entries = append(entries, mapEntry{key, addressable(value), label})
	}
	slices.SortFunc(entries, compareEntries)

	parent, repeats := len(d.name), 0
	for i, e := range entries {
		d.name = append(append(d.name, '['), e.label...)
		repeats++
		if i > 0 && e.label == entries[i-1].label {
			d.name = strconv.AppendInt(append(d.name, '#'), int64(repeats), 10)
		} else {
			repeats = 1
		}
		d.name = append(d.name, ']')
		d.value(e.value, depth)
		d.name = d.name[:parent]
	}
}

func compareEntries(a, b mapEntry) int {
	order := 0
	switch {
	case a.key.CanInt():
		order = cmp.Compare(a.key.Int(), b.key.Int())
	case a.key.CanUint():
		order = cmp.Compare(a.key.Uint(), b.key.Uint())
	case a.key.CanFloat():
		order = cmp.Compare(a.key.Float(), b.key.Float())
	}
	order = cmp.Or(order, cmp.Compare(a.label, b.label))
	if order != 0 {
		return order
	}
	return slices.Compare(appendBrief(nil, a.value, 1), appendBrief(nil, b.value, 1))
}

// appendBrief writes v on one line, through at most so many pointers.
func appendBrief(dst []byte, v reflect.Value, pointers int) []byte {
	switch kind := v.Kind(); {
	case isScalar(kind):
		return appendScalar(dst, v)
	case (kind == reflect.Pointer || kind == reflect.Interface) && v.IsNil():
		return append(dst, "nil"...)
	case kind == reflect.Pointer && pointers > 0:
		return appendBrief(append(dst, '&'), v.Elem(), pointers-1)
	case kind == reflect.Interface:
		dst = append(append(dst, v.Elem().Type().String()...), '(')
		return append(appendBrief(dst, addressable(unlocked(v).Elem()), pointers), ')')
	case kind == reflect.Struct:
		fields := dumpedFields(v.Type())
		return appendBriefList(dst, len(fields), func(i int) reflect.Value { return v.Field(fields[i].index) }, pointers)
	case kind == reflect.Array:
		return appendBriefList(dst, v.Len(), v.Index, pointers)
	}
	return append(dst, '_')
}

func appendBriefList(dst []byte, n int, item func(int) reflect.Value, pointers int) []byte {
	dst = append(dst, '{')
	for i := range n {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = appendBrief(dst, item(i), pointers)
	}
	return append(dst, '}')
}
