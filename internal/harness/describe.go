package harness

import "github.com/rbbench/rbbench/result"

// Describe returns what is known of a job before it runs: its workload,
// settings, build and notices.
func (j *Job) Describe() result.Result {
	res := *j.res
	res.Build = j.build()
	return res
}
