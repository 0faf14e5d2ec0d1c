//go:build !unix || (!amd64 && !arm64)

package dl

// FillStack does nothing here. Windows commits a stack only as calls reach down it.
func FillStack(byte) {}
