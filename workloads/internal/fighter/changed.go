package fighter

// Technique: save only what has changed. The floor and the arrows are mostly
// as they began, all zero. Whoever writes to a block marks it, and only marked
// blocks are saved. A snapshot still stands alone: it is the difference from
// the start, not from another snapshot.

// marks has an entry for each block, which is 1 if it may not be all zero.
type marks []int32

func carryMarked[T any, P object[T]](w *world, a *archive, items []T, changed marks) {
	if !w.changedOnly {
		carry[T, P](a, items)
		return
	}
	size := len(items) / len(changed)
	for i, was := range changed {
		block := items[i*size:][:size]
		field(a, &changed[i])
		if changed[i] != 0 {
			carry[T, P](a, block)
		} else if was != 0 {
			clear(block) // a load undoes the change
		}
	}
}
