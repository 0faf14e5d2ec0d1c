package protocol

import "github.com/rbbench/rbbench/internal/engine/survey"

// Survey plays the ticks that are left, untimed, and asks how the bytes of the snapshots
// change meanwhile, or since a Trace began the survey. The process is of no use afterwards.
type Survey = survey.Request

// Surveyed answers a Survey.
type Surveyed = survey.Findings
