package baseref

import "testing"

func TestQuoteOutputForCmd(t *testing.T) {
	const command = `cl /Fe:%RBBENCH_BASE% "a b.c" && sign "%RBBENCH_BASE%"`
	for path, want := range map[string]string{
		`C:\Users\Ada Byron\base.exe`: `cl /Fe:"%RBBENCH_BASE%" "a b.c" && sign "%RBBENCH_BASE%"`,
		`C:\Temp\base.exe`:            command,
	} {
		if got := quoteOutputForCmd(command, path); got != want {
			t.Errorf("for %s: got %s, want %s", path, got, want)
		}
	}
}
