//go:build !amd64 && !arm64

package dl

// AllowCallbacksOnFibers does nothing, since no library can be loaded here.
func AllowCallbacksOnFibers() {}
