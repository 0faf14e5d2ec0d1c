package result

// SnapshotAdvice says which of a snapshot's bytes need not be saved.
type SnapshotAdvice struct{}
