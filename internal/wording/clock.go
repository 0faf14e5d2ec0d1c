package wording

// CoarseClock says that a clock with a step of so many nanoseconds cannot serve
// a purpose, such as "to judge this budget", and what to do.
func CoarseClock(step int64, purpose string) string {
	return "the clock moves in steps of " + Duration(step) + ", too coarse " + purpose +
		": measure on a machine with a finer clock (on Linux, with a clocksource other than jiffies)"
}
