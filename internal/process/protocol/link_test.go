package protocol

import (
	"bytes"
	"reflect"
	"testing"

	"github.com/rbbench/rbbench/internal/engine"
)

func TestSnapshotsCrossTheLinkAsRawBytes(t *testing.T) {
	var pipe bytes.Buffer
	link, parts := NewLink(&pipe, &pipe), [][]byte{bytes.Repeat([]byte("{\n"), 5000), {}, {0xff}}
	sent := []Message{
		&Request{SkipTo: &SkipTo{Tick: 3, Parts: parts}}, &Hello{Newest: 1},
		&Reply{Inspection: &engine.Inspection{Parts: parts}}, &Reply{Inspection: new(engine.Inspection)},
	}
	for _, m := range sent {
		if err := link.Send(m); err != nil {
			t.Fatal(err)
		}
	}
	if pipe.Len() > 2*len(parts[0])+1000 {
		t.Errorf("two snapshots of %d bytes took %d", len(parts[0]), pipe.Len())
	}
	for i, got := range []Message{new(Request), new(Hello), new(Reply), new(Reply)} {
		if err := link.Receive(got); err != nil || !reflect.DeepEqual(got, sent[i]) {
			t.Errorf("message %d was changed (%v)", i, err)
		}
	}
}
