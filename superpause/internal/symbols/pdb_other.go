//go:build !windows

package symbols

// pdb takes the dbghelp of Windows.
type pdb struct{}

func openPDB(string, uint64) *pdb { return nil }

func (*pdb) close() {}

func (*pdb) lookup(uint64) []Frame { return nil }

func undecorate(symbol string) string { return symbol }
