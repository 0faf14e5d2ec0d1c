//go:build !amd64 && !arm64

package dl

// CallOn is never reached, since no library can be loaded here.
func CallOn(_, fn, a, b, c, d uintptr) uintptr { return Call(fn, a, b, c, d) }
