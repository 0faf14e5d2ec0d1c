package link

// Answer is what a program said to one request.
type Answer struct {
	Caused []Record
	Done   Record
}

// Bytes returns the data of the answer's Bytes records.
func (a Answer) Bytes() (all [][]byte) {
	for _, r := range a.Caused {
		if r.Kind == Bytes {
			all = append(all, r.Data)
		}
	}
	return all
}

// Failure is a Fault that a program sent.
type Failure struct {
	Thrown         bool // an exception or a panic
	Message, Stack string
}

func (f *Failure) Error() string { return f.Message }

func failureOf(r Record) *Failure { return &Failure{r.A == 1, r.Text(0), r.Text(1)} }

// Answers appends to dst the answer to each request. If the program failed in one, it
// returns those before that, and a *Failure. Records after the last Done, as a
// Collector may be, count as the last request's.
func Answers(dst []Answer, requests, reply []Record) ([]Answer, error) {
	first, count := 0, 0
	for i, r := range reply {
		if r.Kind == Fault {
			return dst, failureOf(r)
		} else if r.Kind != Done {
			continue
		}
		count++
		switch {
		case count > len(requests):
			continue
		case r.B < r.A:
			return dst, Violationf("its %v ended at %d, before it began at %d", requests[count-1].Kind, r.B, r.A)
		case count > 1 && r.A < dst[len(dst)-1].Done.B:
			return dst, Violationf("its %v began at %d, before the request before it ended at %d", requests[count-1].Kind, r.A, dst[len(dst)-1].Done.B)
		case count == len(requests):
			i = len(reply)
		}
		dst, first = append(dst, Answer{reply[first:i], r}), i+1
	}
	if count != len(requests) {
		return dst, Violationf("it answered %d requests with %d done records: want one for each", len(requests), count)
	}
	return dst, nil
}
