package sweep

import (
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rbbench/rbbench/internal/job"
	"github.com/rbbench/rbbench/internal/process/scripted"
	"github.com/rbbench/rbbench/internal/settings"
	"github.com/rbbench/rbbench/result"
)

func TestASweepHasNoAnswerOnACoarseClock(t *testing.T) {
	for step, want := range map[time.Duration]result.Verdict{time.Millisecond: result.Inconclusive, 10 * time.Microsecond: result.Pass} {
		synctest.Test(t, func(t *testing.T) {
			g := &scripted.Game{ClockStep: step, Work: func(scripted.Pass) []scripted.Work { return []scripted.Work{{Time: time.Millisecond}} }}
			shallow, errShallow := g.Job(20, func(s *settings.Run) { s.Rollback = 1 })
			deep, errDeep := g.Job(20, nil)
			s, err := Prepare(job.Env{Starter: g.Start, Observer: job.Quiet}, "rollback", []string{"1", "3"}, []settings.Run{shallow.Settings, deep.Settings})
			if err = errors.Join(errShallow, errDeep, err); err != nil {
				t.Fatal(err)
			}
			res, err := s.Run(t.Context(), t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			refused := want == result.Inconclusive
			if res.Variants[1].Verdict != want || (res.Deepest == nil) != refused || (res.ClockStep > 0) != refused || strings.Contains(res.Answer, "steps of 1 ms") != refused {
				t.Errorf("on a step of %v: got %+v", step, res)
			}
		})
	}
}
