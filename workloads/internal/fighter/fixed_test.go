package fighter

import (
	"math"
	"testing"
)

func TestRootIsWithinOneStep(t *testing.T) {
	for n := int64(0); n < 1<<61; n += 1 + n/97 {
		if got, want := root(n), math.Sqrt(float64(n)); math.Abs(float64(got)-want) > 1 {
			t.Fatalf("root(%d) = %d, want %.1f", n, got, want)
		}
	}
}

func TestSine(t *testing.T) {
	for degrees := -720; degrees <= 720; degrees++ {
		if got := float64(sine(degrees)) / float64(one); math.Abs(got-math.Sin(float64(degrees)*math.Pi/180)) > 0.002 {
			t.Fatalf("sine(%d) = %.4f", degrees, got)
		}
	}
}

func TestReachKeepsBoneLengths(t *testing.T) {
	var j joints
	j.place(&actionClips[standing][0].pose, vec{}, noTurn)
	target := vec{20 * cm, 25 * cm, -15 * cm}
	j.reach(leftFoot, target, vec{x: one})
	if !j[leftFoot].sub(target).shorterThan(mm) || j[leftKnee].x < target.x {
		t.Errorf("the foot is at %v and the knee at %v, want %v and a knee in front", j[leftFoot], j[leftKnee], target)
	}
	for _, b := range []bone{leftKnee, leftFoot} {
		if length := j[b].sub(j[b-1]).length(); (length - 45*cm).abs() > mm {
			t.Errorf("bone %d is %d mm long, want 450", b, length/mm)
		}
	}
}
