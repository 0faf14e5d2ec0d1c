package child

import (
	"strings"
	"testing"
)

func TestAgreePicksTheNewestCommonProtocol(t *testing.T) {
	for _, c := range []struct{ oldest, newest, want int }{
		{oldestProtocol, protocol, protocol},
		{protocol, protocol + 3, protocol},
		{0, oldestProtocol, oldestProtocol},
	} {
		if got, err := agree(hello{Protocol: c.newest, Oldest: c.oldest}); err != nil || got != c.want {
			t.Errorf("with %d to %d: got %d, %v, want %d", c.oldest, c.newest, got, err, c.want)
		}
	}
	for _, h := range []hello{{Protocol: protocol + 2, Oldest: protocol + 1}, {Protocol: oldestProtocol - 1}} {
		if _, err := agree(h); err == nil || !strings.Contains(err.Error(), "upgrade") {
			t.Errorf("with %d to %d: got %v, want advice to upgrade", h.Oldest, h.Protocol, err)
		}
	}
}
