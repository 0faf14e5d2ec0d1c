package result

// Effects is what became of the sounds and other effects that a game asked for.
type Effects struct {
	Policy EffectPolicy `json:"policy"`
	EffectCounts
	// ByName is sorted by name. Its counts add up to those above.
	ByName []NamedEffects `json:"by_name"`
}

// EffectPolicy says when an effect is played.
type EffectPolicy string

// The policies.
const (
	// EffectsReconcile plays an effect at once, and puts it right after a rollback.
	EffectsReconcile EffectPolicy = "reconcile"
	// EffectsConfirmed holds every effect back until its frame is confirmed.
	EffectsConfirmed EffectPolicy = "confirmed"
)

// NamedEffects counts the effects of one name.
type NamedEffects struct {
	Name string `json:"name"`
	EffectCounts
}

// EffectCounts counts effects, and the corrections that rollbacks made to them.
type EffectCounts struct {
	// Heard counts the effects of confirmed frames. Each was played once.
	Heard int `json:"heard"`
	// Cancelled effects were cut short, as they should not have played.
	// Phantoms should not have either, but were over before that was known.
	Cancelled int `json:"cancelled"`
	Phantoms  int `json:"phantoms"`
	// StartedLate counts those that a rollback showed to have been missed.
	StartedLate int `json:"started_late"`
	// DoublesAvoided counts the times that a resimulated frame asked for an
	// effect that had been played already.
	DoublesAvoided int `json:"doubles_avoided"`
	Resumed        int `json:"resumed"` // after a wrong stop or cancellation
	Moved          int `json:"moved"`
	// ConfirmedOnly counts the heard effects that asked to wait for confirmation.
	ConfirmedOnly int `json:"confirmed_only"`
	// MeanDelay and MaxDelay are how long after its frame was first shown a
	// heard effect began.
	MeanDelay float64 `json:"mean_delay_frames"`
	MaxDelay  int     `json:"max_delay_frames"`
}
