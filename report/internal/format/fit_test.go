package format

import (
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestFunctionWithinKeepsWhatSaysMost(t *testing.T) {
	for name, want := range map[string]string{
		"example.com/a/duel.(*emitter).spawn":                                    "duel.(*emitter).spawn (a.c:7)",
		"std::vector<int>::push_back":                                            "std::vector<int>::push_back (a.c:7)",
		"JPH::QuadTree::Walk<JPH::Visitor<float, 4>>":                            "JPH::QuadTree::Walk<…> (a.c:7)",
		"JPH::Body::Move(JPH::Vec3 const&, float) const":                         "JPH::Body::Move(…) const (a.c:7)",
		"rapier2d::dynamics::solver::island_solver::Solver::solve":               "…::island_solver::Solver::solve (a.c:7)",
		"<game::Pile<fn() -> u8> as game::Step>::run":                            "<game::Pile<…> as game::Step>::run (a.c:7)",
		"duel.(*emitter).spawnEveryParticleOfTheWholeBurst":                      "duel.(*emitter).spawnEveryParticl… (a.c:7)",
		"game::physics::broad_phase::Key::operator<(game::physics::Key const &)": "…::broad_phase::Key::operator<(…) (a.c:7)",
	} {
		if got := FunctionWithin(name, "/src/a.c", 7, 42); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestFunctionWithinAlwaysFits(t *testing.T) {
	text := rapid.StringOf(rapid.RuneFrom([]rune("ab<>():. -…波\x1b")))
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 80).Draw(t, "n")
		if got := FunctionWithin(text.Draw(t, "function"), text.Draw(t, "file"), 7, n); utf8.RuneCountInString(got) > n || Printable(got) != got {
			t.Errorf("got %q for %d characters", got, n)
		}
	})
}
