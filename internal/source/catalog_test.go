package source

import (
	"math"
	"strings"
	"testing"

	"github.com/rbbench/rbbench/game"
)

func TestCheckOfRateAndPlayersParam(t *testing.T) {
	for _, c := range []struct {
		change func(w *game.Workload)
		want   string
	}{
		{func(*game.Workload) {}, ""},
		{func(w *game.Workload) { w.Rate = 0.5 }, "from 1 to 10000"},
		{func(w *game.Workload) { w.Rate = math.NaN() }, "from 1 to 10000"},
		{func(w *game.Workload) { w.PlayersParam = "seat" }, "one of its Params"},
		{func(w *game.Workload) { w.Params[0].Max = 2000 }, "from 0 to 1024"},
		{func(w *game.Workload) { w.Params[0].Min = -1 }, "from 0 to 1024"},
		{func(w *game.Workload) { w.Params[0].Choices = []string{"4", "many"} }, "no Choices"},
		{func(w *game.Workload) { w.Players = 0 }, "make them the same"},
	} {
		w := game.Workload{
			Name: "server", Players: 4, PlayersParam: "seats", Rate: 30, Params: []game.Param{{Name: "seats", Default: "4", Min: 1, Max: 8}},
			New: func(game.Setup) (game.Game, error) { return nil, nil },
		}
		c.change(&w)
		if err := (Catalog{w}).Check(); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
