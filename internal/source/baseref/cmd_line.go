package baseref

import "strings"

// quoteOutputForCmd puts quotes around each bare %RBBENCH_BASE% of a command, if
// cmd would break up the path that it stands for. Users can hardly do that themselves:
// cmd and PowerShell have no common way to put quotes inside an argument.
func quoteOutputForCmd(command, path string) string {
	if !strings.ContainsAny(path, " &()^,;=") {
		return command
	}
	const variable = "%" + outputVariable + "%"
	pieces := strings.Split(command, `"`)
	for i := 0; i < len(pieces); i += 2 { // the odd ones are inside quotes
		pieces[i] = strings.ReplaceAll(pieces[i], variable, `"`+variable+`"`)
	}
	return strings.Join(pieces, `"`)
}
