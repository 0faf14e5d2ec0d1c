package explore

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAShelfGivesBackAllThatItHasNotDropped(t *testing.T) {
	var s shelf
	if err := s.open(1000); err != nil {
		t.Fatal(err)
	}
	random, kept := rand.New(rand.NewPCG(1, 2)), map[Snapshot][][]byte{}
	const favourite = 1
	for name := Snapshot(favourite); name < 3000; name++ {
		kept[name] = [][]byte{bytes.Repeat([]byte{byte(name)}, random.IntN(40)), bytes.Repeat([]byte{byte(name >> 3)}, random.IntN(20))}
		if name%500 == 0 {
			kept[name][0] = make([]byte, 2000)
		}
		if got := s.put(name, kept[name]); !slices.EqualFunc(got, kept[name], bytes.Equal) {
			t.Fatalf("%d was put as %v", name, got)
		}
		for _, asked := range []Snapshot{favourite, name - Snapshot(random.IntN(min(60, int(name))))} {
			for _, gone := range s.takeDropped() {
				delete(kept, gone)
			}
			want, held := kept[asked]
			if got, found := s.get(asked); found != held || !slices.EqualFunc(got, want, bytes.Equal) {
				t.Fatalf("after %d, %d is %v, want %v", name, asked, got, want)
			}
		}
	}
	if kept[favourite] == nil || len(kept) < 10 {
		t.Errorf("it holds %d, and of the one in use %v", len(kept), kept[favourite])
	}
}
