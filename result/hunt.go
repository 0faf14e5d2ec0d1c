package result

// Hunt is what a shard of a hunt has beyond a soak's. Its matches are its trials, which
// branch from one another, and its styles are the ways in which their inputs were made.
type Hunt struct {
	Searchers int `json:"searchers"`
	// States is how many the archive held at the end.
	States int `json:"states"`
	// Stepping is the time that the searchers together spent in the game's own steps.
	Stepping int64 `json:"stepping_ns"`
	// Longest is the most frames that a match was allowed.
	Longest    int  `json:"longest_match"`
	Superhuman bool `json:"superhuman,omitempty"`
	// Unfinished says that a match was still being played well after the time was up, and was given up.
	Unfinished bool `json:"unfinished,omitempty"`
	// Earlier is the time of the hunts whose archive it went on from.
	Earlier int64 `json:"earlier_ns,omitempty"`
	// Memory is the most that the search held, or 0 where that is not known.
	Memory      int64 `json:"memory_bytes"`
	MemoryLimit int64 `json:"memory_limit_bytes"`
	// RandomTime is the part of its time that went to random play, to compare with.
	RandomTime int64       `json:"random_time_ns"`
	Growth     []HuntPoint `json:"growth"`
}

// HuntPoint is how far a search had got at some time.
type HuntPoint struct {
	At int64 `json:"at_ns"`
	// Worst is the longest tick so far, as predicted from frames that were played once each.
	Worst int64 `json:"worst_ns"`
	// Random is the same of random play alone.
	Random int64 `json:"random_ns"`
	// Novel counts the trials so far that reached a new state.
	Novel int `json:"novel,omitempty"`
}

// WorstTick is the longest tick that a hunt measured at full depth.
type WorstTick struct {
	// Time is the least that it took in several fresh processes.
	Time  int64 `json:"time_ns"`
	Frame int   `json:"frame"`
	// Function is where most of it went, if it was profiled.
	Function string `json:"function,omitempty"`
	// These are as in a Failure.
	Kept      MatchSize `json:"kept"`
	Inputs    []Input   `json:"inputs,omitempty"`
	Dir       string    `json:"dir"`
	Reproduce []string  `json:"reproduce"`
	Recording string    `json:"recording,omitempty"`
}
