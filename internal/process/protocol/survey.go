package protocol

// Survey asks how the bytes of the snapshots change in play.
type Survey struct{}

// Surveyed answers a Survey.
type Surveyed struct{}
