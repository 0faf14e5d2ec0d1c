package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAClipGivesWayOnlyToWhatWasMeantForIt(t *testing.T) {
	path := filepath.Join(t.TempDir(), DefaultPath)
	const text = `rollback = 5
net = "wifi"
ticks = 50
lead_in = 9
save = "confirmed"
[[scenario]]
name = "plain"
inputs = "clips"
[[scenario]]
name = "forced"
inputs = "clips"
rollback = 3
`
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	file, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		scenario, flags string
		recorded, net   bool
		ticks           int
	}{
		{"", "inputs=a", true, false, 0},
		{"", "inputs=a rollback=2 ticks=7", false, false, 7},
		{"", "inputs=a net=lan", false, true, 0},
		{"plain", "", true, false, 0},
		{"forced", "", false, false, 0},
		{"forced", "inputs=a", true, false, 0},
	} {
		var flags Layer
		for _, flag := range strings.Fields(c.flags) {
			name, value, _ := strings.Cut(flag, "=")
			if err := flags.Set(Keys[slices.IndexFunc(Keys, func(k Key) bool { return k.Name == name })], value); err != nil {
				t.Fatal(err)
			}
		}
		d := file.Draft(c.scenario, flags)
		d.ForClips()
		if d.Recorded != c.recorded || d.Net != nil != c.net || d.Ticks != c.ticks || d.LeadIn != 0 || d.Recorded != (d.Saving.Strategy == "all") {
			t.Errorf("%+v gives %+v", c, d.Run)
		}
	}
}
