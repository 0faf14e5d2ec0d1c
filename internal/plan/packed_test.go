package plan

import (
	"bytes"
	"slices"
	"strings"
	"testing"
)

func TestStoredPlansOpenPackedOrNot(t *testing.T) {
	for _, ticks := range []int{1, 3000} {
		list := Forced(Seeded(1, ticks, 2, 8, 60), ticks, 7)
		for _, data := range [][]byte{list.Bytes(), list.Packed()} {
			if got, err := ParseStored(data); err != nil || !bytes.Equal(got.Bytes(), list.Bytes()) {
				t.Errorf("%d ticks in %d bytes did not come back: %v", ticks, len(data), err)
			}
		}
		if size := len(list.Packed()); ticks > 1 && size > len(list.Bytes())/3 {
			t.Errorf("%d bytes were packed into %d", len(list.Bytes()), size)
		}
	}
}

func TestDamagedOrNewerPackedPlansAreRefused(t *testing.T) {
	list := Forced(Seeded(1, 20, 2, 8, 60), 20, 7)
	packed := list.Packed()
	for at := range packed {
		if _, err := ParseStored(packed[:at]); err == nil {
			t.Errorf("the first %d bytes were accepted", at)
		}
		flipped := slices.Clone(packed)
		flipped[at] ^= 1
		if got, err := ParseStored(flipped); err == nil && !bytes.Equal(got.Bytes(), list.Bytes()) {
			t.Errorf("a change to byte %d gave other plans", at)
		}
	}
	packed[len(magic)]++
	if _, err := ParseStored(packed); err == nil || !strings.Contains(err.Error(), "format 3") {
		t.Errorf("got %v", err)
	}
}
