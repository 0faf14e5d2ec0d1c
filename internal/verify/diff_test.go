package verify

import (
	"reflect"
	"testing"

	"github.com/rbbench/rbbench/result"
)

func TestBytesDifferInRanges(t *testing.T) {
	got, more := diffBytes([]byte("aXaaaXaaaaXaaaaa"), []byte("aYaaaYaaaaYaaaaabb"))
	want := []result.ByteRange{
		{From: 1, To: 6, Expected: "5861616158", Actual: "5961616159"},
		{From: 10, To: 11, Expected: "58", Actual: "59"},
		{From: 16, To: 18, Actual: "6262"},
	}
	if !reflect.DeepEqual(got, want) || more != 0 {
		t.Errorf("got %+v and %d more", got, more)
	}
}

func TestFieldsAreMatchedByName(t *testing.T) {
	got, _ := new(verifier).diffFields([]byte("a = 1\nb = 2\nb = 3\ngone = 4\n"), []byte("new = 0\nb = 2\na = 1\nb = 5\n"))
	want := []result.FieldDiff{{Name: "b (2)", Expected: "3", Actual: "5"}, {Name: "gone", Expected: "4", Actual: absent}, {Name: "new", Expected: absent, Actual: "0"}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
