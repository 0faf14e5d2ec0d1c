package client

import (
	"strings"
	"testing"

	"github.com/rbbench/rbbench/internal/process/protocol"
)

func TestAgreePicksTheNewestCommonProtocol(t *testing.T) {
	for _, c := range []struct{ oldest, newest, want int }{
		{protocol.Oldest, protocol.Newest, protocol.Newest},
		{protocol.Newest, protocol.Newest + 3, protocol.Newest},
		{0, protocol.Oldest, protocol.Oldest},
	} {
		if got, err := agree(protocol.Hello{Newest: c.newest, Oldest: c.oldest}); err != nil || got != c.want {
			t.Errorf("with %d to %d: got %d, %v, want %d", c.oldest, c.newest, got, err, c.want)
		}
	}
	for _, h := range []protocol.Hello{{Newest: protocol.Newest + 2, Oldest: protocol.Newest + 1}, {Newest: protocol.Oldest - 1}} {
		if _, err := agree(h); err == nil || !strings.Contains(err.Error(), "upgrade") {
			t.Errorf("with %d to %d: got %v, want advice to upgrade", h.Oldest, h.Newest, err)
		}
	}
}
