//go:build platforms

package platforms

import "testing"

// The zone's time also checks the processor's counter against the system's clock.
func TestAZoneOnAFiber(t *testing.T) {
	onEach(t, func(t *testing.T, s *sandbox) {
		res := s.run(s.rbbench(), "run"+short+s.compile("fiber", "fiber.c")).wantExit(exitPass).result()
		if len(res.Zones) != 1 || res.Zones[0].Name != "job" {
			t.Fatalf("the zones are %+v, want job", res.Zones)
		}
		if zone, tick := res.Zones[0].Time.P50, res.Tick.P50; zone < tick/3 || zone > tick+tick/10 {
			t.Errorf("the zone takes %d ns of a tick's %d, want nearly all", zone, tick)
		}
	})
}

func TestACoreOnAFiber(t *testing.T) {
	t.Parallel()
	onEach(t, func(t *testing.T, s *sandbox) {
		core := s.compile("tiny_libretro", "../../../internal/source/libretro/testdata/core.c", "-DON_FIBER", "-DNO_CONTENT=true")
		if res := s.run(s.rbbench(), "run"+short+core).wantExit(exitPass).result(); res.Settings.Rate != 50.007 {
			t.Errorf("it ran at %g Hz, want the core's 50.007", res.Settings.Rate)
		}
	})
}
