package game

import (
	"math"
	"reflect"
	"strconv"
	"sync"
	"unsafe"
)

// maxDumpDepth bounds a name's length, which a linked list would make quadratic.
const maxDumpDepth = 100

// AppendDump appends *state to dst as [Spec.Dump] wants it, with a line for
// each number, bool and string in it, exported or not:
//
//	players[0].pos.x = 12
//	shots.len = 1
//	scores["red"] = 0.25
//
// Equal states give equal text: maps are sorted, and no address is written.
// Floats are exact, down to the sign of 0 and a NaN's bits. A pointer or map is
// followed the first time it is met, and after that names that place. An
// interface adds a line for its type.
//
// It leaves out fields tagged `rbbench:"-"`, blank fields, functions, channels,
// uintptrs and unsafe pointers, and writes "(too deep)" for what lies more than
// 100 fields, indexes and pointers down.
func AppendDump[T any](dst []byte, state *T) []byte {
	d := dumper{out: dst, met: map[reference]string{}}
	d.value(reflect.ValueOf(state), 0)
	return d.out
}

// reference identifies what a pointer, map or slice leads to. A struct and its
// first field share an address, so the type counts too.
type reference struct {
	to     unsafe.Pointer
	of     reflect.Type
	length int
}

type dumper struct {
	out  []byte
	name []byte               // of the value in hand
	met  map[reference]string // the name under which each was written
}

// value writes v, which is addressable unless it is the root pointer.
func (d *dumper) value(v reflect.Value, depth int) {
	if isScalar(v.Kind()) {
		d.out = append(appendScalar(d.begin(""), v), '\n')
		return
	}
	if depth > maxDumpDepth {
		d.line("", "(too deep)")
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		d.fields(v, depth+1)
	case reflect.Array:
		d.elements(v, depth+1)
	case reflect.Slice:
		d.slice(v, depth+1)
	case reflect.Map:
		d.length(v)
		if v.Len() > 0 && d.first(reference{to: v.UnsafePointer(), of: v.Type()}) {
			d.entries(v, depth+1)
		}
	case reflect.Pointer:
		if v.IsNil() {
			d.line("", "nil")
		} else if v.Type().Elem().Size() > 0 && d.first(reference{to: v.UnsafePointer(), of: v.Type()}) {
			d.value(v.Elem(), depth+1)
		}
	case reflect.Interface:
		if v.IsNil() {
			d.line("", "nil")
		} else {
			d.line(".type", v.Elem().Type().String())
			d.value(addressable(unlocked(v).Elem()), depth+1)
		}
	}
}

// begin returns the output with a line's name and " = " added.
func (d *dumper) begin(suffix string) []byte {
	return append(append(append(d.out, d.shownName()...), suffix...), " = "...)
}

func (d *dumper) shownName() []byte {
	if len(d.name) == 0 {
		return []byte("state")
	}
	return d.name
}

func (d *dumper) line(suffix, text string) { d.out = append(append(d.begin(suffix), text...), '\n') }

func (d *dumper) length(v reflect.Value) {
	d.out = append(strconv.AppendInt(d.begin(".len"), int64(v.Len()), 10), '\n')
}

// first reports whether r is new, and otherwise writes where it was met.
func (d *dumper) first(r reference) bool {
	if name, met := d.met[r]; met {
		d.line("", "(same as "+name+")")
		return false
	}
	d.met[r] = string(d.shownName())
	return true
}

func (d *dumper) fields(v reflect.Value, depth int) {
	parent := len(d.name)
	for _, f := range dumpedFields(v.Type()) {
		if parent > 0 {
			d.name = append(d.name, '.')
		}
		d.name = append(d.name, f.name...)
		d.value(v.Field(f.index), depth)
		d.name = d.name[:parent]
	}
}

func (d *dumper) elements(v reflect.Value, depth int) {
	parent := len(d.name)
	for i := range v.Len() {
		d.name = append(strconv.AppendInt(append(d.name, '['), int64(i), 10), ']')
		d.value(v.Index(i), depth)
		d.name = d.name[:parent]
	}
}

// slice looks only for a slice that holds itself. Two that merely overlap are
// both written, since a restore may well give each an array of its own.
func (d *dumper) slice(v reflect.Value, depth int) {
	d.length(v)
	if v.Len() == 0 || isScalar(v.Type().Elem().Kind()) {
		d.elements(v, depth)
	} else if r := (reference{v.UnsafePointer(), v.Type(), v.Len()}); d.first(r) {
		d.elements(v, depth)
		delete(d.met, r)
	}
}

type dumpedField struct {
	index int
	name  string
}

var fieldsByType sync.Map // reflect.Type to []dumpedField

func dumpedFields(t reflect.Type) []dumpedField {
	if fields, known := fieldsByType.Load(t); known {
		return fields.([]dumpedField)
	}
	var fields []dumpedField
	for i := range t.NumField() {
		if f := t.Field(i); f.Name != "_" && f.Tag.Get("rbbench") != "-" {
			fields = append(fields, dumpedField{i, f.Name})
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}

// unlocked lifts reflect's ban on copying out of an unexported field.
func unlocked(v reflect.Value) reflect.Value {
	return reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem()
}

// addressable copies what came out of a map or an interface.
func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

func isScalar(k reflect.Kind) bool {
	return k >= reflect.Bool && k <= reflect.Complex128 && k != reflect.Uintptr || k == reflect.String
}

func appendScalar(dst []byte, v reflect.Value) []byte {
	switch kind := v.Kind(); {
	case v.CanInt():
		return strconv.AppendInt(dst, v.Int(), 10)
	case v.CanUint():
		return strconv.AppendUint(dst, v.Uint(), 10)
	case kind == reflect.Bool:
		return strconv.AppendBool(dst, v.Bool())
	case kind == reflect.String:
		return strconv.AppendQuote(dst, v.String())
	}
	at, size := v.Addr().UnsafePointer(), v.Type().Size()
	if v.CanFloat() {
		return appendFloat(dst, at, size)
	}
	dst = appendFloat(append(dst, '('), at, size/2)
	return append(appendFloat(append(dst, ", "...), unsafe.Add(at, size/2), size/2), ')')
}

// appendFloat reads from memory, since widening a float32 can change a NaN.
func appendFloat(dst []byte, at unsafe.Pointer, size uintptr) []byte {
	var value float64
	var bits uint64
	if size == 4 {
		value, bits = float64(*(*float32)(at)), uint64(*(*uint32)(at))
	} else {
		value, bits = *(*float64)(at), *(*uint64)(at)
	}
	if math.IsNaN(value) {
		return append(strconv.AppendUint(append(dst, "NaN(0x"...), bits, 16), ')')
	}
	return strconv.AppendFloat(dst, value, 'g', -1, 8*int(size))
}
