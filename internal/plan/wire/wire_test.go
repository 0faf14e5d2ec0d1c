package wire

import (
	"math"
	"testing"
)

func TestRoundTrip(t *testing.T) {
	r := Reader{Data: append(Append[int64](nil, math.MinInt64, math.MaxInt64, 2), "ab"...)}
	if r.Int() != math.MinInt64 || r.Int() != math.MaxInt64 || string(r.Bytes(r.Count())) != "ab" || r.Bad {
		t.Fatalf("misread, leaving %+v", r)
	}
	if r.Int() != 0 || !r.Bad {
		t.Error("read past the end")
	}
}

func TestImpossibleLengths(t *testing.T) {
	for _, n := range []int{-1, 2} {
		if r := (Reader{Data: Append(nil, n, 0)}); r.Count() != 0 || !r.Bad {
			t.Errorf("accepted a count of %d", n)
		}
	}
	if r := (Reader{Data: []byte{1}}); r.Bytes(2) != nil || !r.Bad {
		t.Error("read past the end")
	}
}
