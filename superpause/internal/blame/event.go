package blame

import "slices"

// eventOf returns the outermost caller that runs only when function does, or "". It
// is called under a condition, never by an ordinary tick, and leads to function with no
// condition on the way. So it is the same whichever of its calls is heaviest this time.
func eventOf(function string, stacks []stack, t *tallies, h *helpers) string {
	var heaviest stack
	for _, s := range stacks {
		if s.kept && slices.ContainsFunc(s.calls, named(function)) && (heaviest.calls == nil || s.excess() > heaviest.excess()) {
			heaviest = s
		}
	}
	calls := heaviest.calls
	for at := slices.IndexFunc(calls, named(function)); at > 0; at-- {
		caller := calls[at-1]
		if found := h.siteOf(caller, calls[at]); found != always && found != repeatedly {
			if calls[at].name == function {
				return ""
			}
			return calls[at].name
		}
		if t.functions[caller.name].ordinarySamples > 0 || h.usages[caller.name].root {
			return ""
		}
	}
	return ""
}
