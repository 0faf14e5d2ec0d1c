package clipfile

import (
	"bytes"
	"compress/gzip"
	"errors"
	"strings"
	"testing"
)

func TestAClipIsKnownGzippedOrNot(t *testing.T) {
	for content, want := range map[string]bool{
		"rbclip\r\n\x01\x00\x00\x00 and more": true, "rbclip\n\x01\x00\x00\x00 and more": true, "rbclip\r\r\n\x01\x00\x00\x00 and more": true, "rbclip\r": true,
		"rbclip\r\nframe,p1\r\n": false, "\x1f\x8b a state": false, "rb": false, "": false,
	} {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write([]byte(content))
		if err := errors.Join(err, w.Close()); err != nil {
			t.Fatal(err)
		}
		if Starts([]byte(content)) != want || Holds(strings.NewReader(content)) != want || Holds(&packed) != want {
			t.Errorf("%q: want %v", content, want)
		}
	}
}
