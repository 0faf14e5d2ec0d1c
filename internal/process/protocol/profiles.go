package protocol

import (
	"github.com/rbbench/rbbench/internal/engine"
	"github.com/rbbench/rbbench/superpause"
)

// EveryAllocation is a heap profile that records each allocation. It slows the
// game severalfold.
const EveryAllocation superpause.Kind = "every-allocation"

// ZonePhase is the label "phase" of the samples inside a Game's Zone. Their label
// "task" is the zone's name.
const ZonePhase = engine.ZonePhase
