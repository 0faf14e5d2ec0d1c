package tomlfile

import (
	"encoding"
	"reflect"
	"strings"
)

type field struct {
	key string
	typ reflect.Type
}

// fieldsOf lists the keys that the decoder accepts for a struct.
func fieldsOf(t reflect.Type) []field {
	var own, embedded []field
	for f := range t.Fields() {
		key, _, _ := strings.Cut(f.Tag.Get("toml"), ",")
		switch typ := deref(f.Type); {
		case key == "-":
		case f.Anonymous && key == "" && typ.Kind() == reflect.Struct:
			embedded = append(embedded, fieldsOf(typ)...)
		case !f.IsExported():
		case key == "":
			own = append(own, field{strings.ToLower(f.Name), typ})
		default:
			own = append(own, field{key, typ})
		}
	}
	return append(own, embedded...)
}

func deref(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}

// readsText reports whether a type parses its own value.
func readsText(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

func isFree(t reflect.Type) bool { return t.Kind() == reflect.Interface }

func isTable(t reflect.Type) bool {
	return isFree(t) || t.Kind() == reflect.Map || t.Kind() == reflect.Struct && !readsText(t)
}

func isList(t reflect.Type) bool {
	return isFree(t) || t.Kind() == reflect.Slice || t.Kind() == reflect.Array
}

// elementOf returns the type held by a list or a map.
func elementOf(t reflect.Type) reflect.Type {
	if isFree(t) {
		return t
	}
	return deref(t.Elem())
}

// describe says in a user's words what a key of this type wants.
func describe(t reflect.Type, key string) string {
	zero := reflect.Zero(t)
	switch {
	case t == reflect.TypeFor[Duration]():
		return `a duration such as "16.6ms"`
	case t == reflect.TypeFor[Size]():
		return `a size such as "1MiB"`
	case readsText(t), t.Kind() == reflect.String:
		return "text in quotes"
	case t.Kind() == reflect.Bool:
		return "true or false, without quotes"
	case zero.CanInt(), zero.CanUint():
		return "a whole number, without quotes"
	case zero.CanFloat():
		return "a number, without quotes"
	case isTable(t):
		return "a table, headed [" + key + "]"
	case isList(t) && isFree(elementOf(t)):
		return "a list in square brackets"
	case isList(t) && isTable(elementOf(t)):
		return "tables, each headed [[" + key + "]]"
	case isList(t) && elementOf(t).Kind() == reflect.String:
		return `a list such as ["a", "b"]`
	case isList(t):
		return "a list in square brackets"
	}
	return "another kind of value"
}
