package games

import (
	"reflect"
	"testing"
)

func TestTheTraderLoadsAllThatItSaves(t *testing.T) {
	played, other := newMatch(t, traderEntry.Workload, 1), newMatch(t, traderEntry.Workload, 1)
	solveTrader(played)
	played.beat([]byte{buyWareButton})
	want := played.game.(*trader)
	want.held, want.spikes = buyWareButton, 0
	snapshot := want.Save(nil)
	if len(snapshot) == len(other.game.Save(nil)) {
		t.Errorf("the snapshot has %d bytes both before and after play", len(snapshot))
	}
	if err := other.game.Load(snapshot); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(other.game, want) {
		t.Errorf("loaded %+v: want %+v", other.game, want)
	}
	for size := range snapshot {
		if other.game.Load(snapshot[:size]) == nil {
			t.Errorf("the first %d of %d bytes were loaded without an error", size, len(snapshot))
		}
	}
}
