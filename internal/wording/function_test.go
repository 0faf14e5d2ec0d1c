package wording

import (
	"testing"
)

func TestFunctionNamesAreShortened(t *testing.T) {
	for name, want := range map[string]string{
		"x.org/game/fighter.field[go.shape.int32]":                       "fighter.field[...]",
		"x.org/pool.(*Of[go.shape.struct { A [2]x.org/a.B }]).Get.func1": "pool.(*Of[...]).Get.func1",
		"Grid::operator[](int) [clone .cold]":                            "Grid::operator[](int) [clone .cold]",
		"<[T] as core::fmt::Debug>::fmt":                                 "<[T] as core::fmt::Debug>::fmt",
	} {
		if got := ShortFunction(name); got != want {
			t.Errorf("%s is shown as %s, want %s", name, got, want)
		}
	}
}
