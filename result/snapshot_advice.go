package result

import (
	"cmp"
	"fmt"
)

// DeltaBlock is the size of the blocks that deltas compare and keep.
const DeltaBlock = 256

// SnapshotAdvice says how the snapshots' bytes changed in this match, played once with no
// rollback, and predicts what saving fewer of them would buy.
type SnapshotAdvice struct {
	// Frames were played, which are fewer than the match's if it is very long. The state
	// was read after Seen of them, which are fewer if it is large.
	Frames int `json:"frames"`
	Seen   int `json:"frames_seen"`
	// Save and Restore are what a tick spends now, and Savings what changing every part
	// would take off that. Parts that run side by side buy less than their sum.
	Save    int64 `json:"save_ns"`
	Restore int64 `json:"restore_ns"`
	Savings
	Parts []PartAdvice `json:"parts"`
}

// Savings are the predictions for two changes.
type Savings struct {
	// LeaveOut moves the spare bytes out of the snapshots.
	LeaveOut Saving `json:"leave_out"`
	// Deltas keeps only the newest snapshot whole. A save compares every block of
	// [DeltaBlock] bytes with it, and logs the old content of those that differ. A restore
	// undoes the logs, and then loads as before.
	Deltas Saving `json:"deltas"`
}

// Saving is the time that a change would take off a tick. A loss is negative.
type Saving struct {
	Save    int64 `json:"predicted_save_ns"`
	Restore int64 `json:"predicted_restore_ns"`
}

// Total is both together.
func (s Saving) Total() int64 { return s.Save + s.Restore }

// ByteUse is how the bytes of a part or a field changed.
type ByteUse struct {
	Bytes int64 `json:"bytes"` // at most
	// Constant never changed in this match. Spare are those of them that lie in a long
	// stretch or fill a field, and so could be left out.
	Constant int64 `json:"constant_bytes"`
	Spare    int64 `json:"spare_bytes"`
	// Changing is how many change in a frame: the mean, rounded up.
	Changing int64 `json:"changing_bytes"`
}

// PartAdvice is the advice for one part. Its savings, and those within it, are off the
// part's own time in a tick.
type PartAdvice struct {
	Name     string `json:"name"`
	Cosmetic bool   `json:"cosmetic,omitempty"`
	// Varies says that its size does. Offsets are then those of its largest snapshot.
	Varies bool `json:"varies,omitempty"`
	// Copied says that its size is fixed and its save takes about as long as a plain copy,
	// so that deltas could compare the live state. Any other part must be saved in full first.
	Copied bool `json:"copied,omitempty"`
	// Rough says that its save is slower than a copy, and that LeaveOut takes all of its
	// bytes to cost the same, for want of a measurement.
	Rough bool `json:"rough,omitempty"`
	ByteUse
	Savings
	// Stretches are the long runs of constant bytes, in the order of their places.
	Stretches []StretchAdvice `json:"stretches,omitempty"`
	// Fields are the largest, if the part's type is known. MoreFields counts the rest.
	Fields     []FieldAdvice `json:"fields,omitempty"`
	MoreFields int           `json:"more_fields,omitempty"`
	// Map cuts the part into equal slices. Only the largest parts have one.
	Map []ByteUse `json:"map,omitempty"`
}

// Stretch is Length bytes of a part, at From. If Count is set they come so many times, each
// Stride bytes after the last.
type Stretch struct {
	From   int `json:"from"`
	Length int `json:"length"`
	Stride int `json:"stride,omitempty"`
	Count  int `json:"count,omitempty"`
}

// Bytes counts them all.
func (s Stretch) Bytes() int64 { return int64(s.Length) * int64(max(1, s.Count)) }

// End is the offset after the last.
func (s Stretch) End() int { return s.From + max(0, s.Count-1)*s.Stride + s.Length }

// StretchAdvice is a stretch that never changed.
type StretchAdvice struct {
	Stretch
	// Range has the form that --ignore takes. It is empty for the last bytes of a part
	// whose size varies, which move.
	Range string `json:"range,omitempty"`
	// Field is the one that holds most of it, if that is known.
	Field    string `json:"field,omitempty"`
	LeaveOut Saving `json:"leave_out"`
}

// FieldAdvice is the advice for a field, or for one in every element of an array, as in
// units[*].mesh.
type FieldAdvice struct {
	Name  string  `json:"name"`
	Place Stretch `json:"place"`
	ByteUse
	Savings
}

// validate takes nil for valid.
func (a *SnapshotAdvice) validate() error {
	if a == nil {
		return nil
	}
	err := validateCounts(count{"frames", a.Frames}, count{"frames_seen", a.Seen})
	for _, p := range a.Parts {
		err = cmp.Or(err, p.validate())
		for _, f := range p.Fields {
			err = cmp.Or(err, f.validate())
		}
		for _, slice := range p.Map {
			err = cmp.Or(err, slice.validate())
		}
	}
	if err != nil {
		return fmt.Errorf("snapshot_advice: %w", err)
	}
	return nil
}

func (u ByteUse) validate() error {
	if u.Bytes > maxValue || u.Spare < 0 || u.Spare > u.Constant || u.Constant > u.Bytes || u.Changing < 0 || u.Changing > u.Bytes {
		return fmt.Errorf("of %d bytes, %d cannot be constant, %d spare and %d changing", u.Bytes, u.Constant, u.Spare, u.Changing)
	}
	return nil
}
