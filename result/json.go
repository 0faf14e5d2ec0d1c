package result

import "encoding/json"

// MarshalJSON writes an empty list as [], never null, so that a script can
// loop over any of them. An unset Format is written as the current one.
func (r Result) MarshalJSON() ([]byte, error) {
	type fields Result
	if r.Format == 0 {
		r.Format = Format
	}
	r.Tasks, r.Parts, r.Zones = list(r.Tasks), list(r.Parts), list(r.Zones)
	r.Incidents, r.Checks, r.Abilities = list(r.Incidents), list(r.Checks), list(r.Abilities)
	return json.Marshal(fields(r))
}

// MarshalJSON writes an empty list of ticks as [].
func (in Incident) MarshalJSON() ([]byte, error) {
	type fields Incident
	in.Ticks = list(in.Ticks)
	return json.Marshal(fields(in))
}

// MarshalJSON writes an empty list of ticks as [].
func (r Replay) MarshalJSON() ([]byte, error) {
	type fields Replay
	r.Over = list(r.Over)
	return json.Marshal(fields(r))
}

// MarshalJSON writes an empty list of changes or pairs as [].
func (c Comparison) MarshalJSON() ([]byte, error) {
	type fields Comparison
	c.Changes, c.Pairs = list(c.Changes), list(c.Pairs)
	return json.Marshal(fields(c))
}

func list[T any](s []T) []T {
	if s == nil {
		return []T{}
	}
	return s
}
