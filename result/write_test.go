package result

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"
)

// This also fails when a field is added to a detail, and not to its writer.
func TestADetailIsWrittenAsPackageJSONWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := rapid.Make[Detail]().Draw(t, "detail")
		want, err := json.Marshal(d)
		if got := appendDetail(nil, d); err != nil || string(got) != string(want)+"\n" {
			t.Fatalf("got %s, want %s: %v", got, want, err)
		}
	})
}
