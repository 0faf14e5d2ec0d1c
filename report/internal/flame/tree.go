package flame

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/google/pprof/profile"

	"github.com/rbbench/rbbench/internal/machine"
	"github.com/rbbench/rbbench/internal/wording"
)

// These bound a graph, whatever its profile. pprof writes out each call with
// its whole stack, so maxSlots limits the sum of the calls' depths.
const (
	maxDepth = 128
	maxCalls = 2000
	maxSlots = 30_000
	maxName  = 300
	maxTree  = 500_000 // calls, before the largest are chosen
)

type function struct{ name, file string }

// call is a function reached by one path. Call 0 is the root.
type call struct {
	parent, function, depth int
	self                    int64
	weight                  float64 // with its callees; in a difference, losses count too
}

// tree merges a profile's samples by the names on their stacks.
type tree struct {
	kind      profile.ValueType
	functions []function
	numbers   map[function]int
	calls     []call
	children  map[[2]int]int // by parent and function
	thinned   bool
}

// site is what a location of the profile adds to a stack.
type site struct {
	functions []int // outermost first
	harness   bool
}

func newTree(p *profile.Profile) *tree {
	// Time and allocated bytes both follow a count, which a difference lacks.
	column := min(1, len(p.SampleType)-1)
	t := &tree{kind: *p.SampleType[column], numbers: map[function]int{}, calls: []call{{}}, children: map[[2]int]int{}}
	sites := t.sites(p)
	for _, s := range p.Sample {
		// The innermost call of the harness is enough to say whose time it is.
		stack := s.Location
		if i := slices.IndexFunc(stack, func(l *profile.Location) bool { return sites[l].harness }); i >= 0 {
			stack = stack[:i+1]
		}
		at := 0
		if name := owner(s); name != "" {
			at = t.child(at, t.number(function{name: Name(name)}))
		}
	descend:
		for _, location := range slices.Backward(stack) {
			for _, f := range sites[location].functions {
				next := t.child(at, f)
				if next == at {
					break descend
				}
				at = next
			}
		}
		t.calls[at].self += s.Value[column]
	}
	for i := len(t.calls) - 1; i > 0; i-- {
		c := &t.calls[i]
		c.weight += math.Abs(float64(c.self))
		t.calls[c.parent].weight += c.weight
	}
	return t
}

func (t *tree) sites(p *profile.Profile) map[*profile.Location]site {
	numbers := make(map[*profile.Function]int, len(p.Function))
	// rbbench calls a game from its engine and from its public packages, but for
	// game. The rest of it does chores, whose time belongs under their caller.
	callers := map[string]bool{}
	for _, f := range p.Function {
		dir := folder(f.Name)
		if machine.IsEngine(f.Name) || machine.IsHarness(f.Name) && path.Dir(dir) == "/" && dir != "/game" {
			callers[dir] = true
		}
		numbers[f] = t.number(function{Name(f.Name), cut(f.Filename[strings.LastIndexAny(f.Filename, `/\`)+1:])})
	}
	sites := make(map[*profile.Location]site, len(p.Location))
	for _, location := range p.Location {
		var s site
		for _, line := range slices.Backward(location.Line) {
			// Preemption is how the wall profiler stops a goroutine, not its work.
			if f := line.Function; f != nil && !strings.HasPrefix(f.Name, "runtime.asyncPreempt") {
				s.functions = append(s.functions, numbers[f])
				s.harness = callers[folder(f.Name)]
			}
		}
		sites[location] = s
	}
	return sites
}

// folder is the path of a function's package within rbbench's module, such as "/scheduler".
func folder(function string) string {
	dir, _, _ := strings.Cut(strings.TrimPrefix(function, machine.Module), ".")
	return dir
}

// owner names the task, part or zone that a sample is of, or is empty.
func owner(s *profile.Sample) string {
	switch task := s.Label["task"]; {
	case len(task) == 0:
		return ""
	case s.HasLabel("phase", "save"):
		return "save " + task[0]
	case s.HasLabel("phase", "restore"):
		return "restore " + task[0]
	case s.HasLabel("phase", "zone"):
		return "zone " + task[0]
	default:
		return "task " + task[0]
	}
}

// Name is what a graph calls a function. The shapes of Go's type arguments run
// to hundreds of characters, and are left out.
func Name(function string) string {
	return cmp.Or(cut(strings.Replace(wording.Function(function), "[...]", "[…]", 1)), "(unnamed)")
}

func cut(s string) string {
	if len(s) > maxName {
		s = s[:maxName] + "…"
	}
	return strings.ToValidUTF8(s, "")
}

func (t *tree) number(f function) int {
	n, ok := t.numbers[f]
	if !ok {
		n = len(t.functions)
		t.numbers[f], t.functions = n, append(t.functions, f)
	}
	return n
}

// child returns parent's call of a function, or parent if there is no room.
func (t *tree) child(parent, function int) int {
	key, depth := [2]int{parent, function}, t.calls[parent].depth+1
	if n, ok := t.children[key]; ok {
		return n
	} else if depth > maxDepth || len(t.calls) >= maxTree {
		t.thinned = true
		return parent
	}
	t.children[key] = len(t.calls)
	t.calls = append(t.calls, call{parent: parent, function: function, depth: depth})
	return len(t.calls) - 1
}

// total is the sum of the samples.
func (t *tree) total() (sum float64) {
	for _, c := range t.calls {
		sum += float64(c.self)
	}
	return sum
}

// heaviest chooses the calls that fit. No call outweighs its caller or comes
// before it, so each has its callers with it.
func (t *tree) heaviest() []bool {
	order := make([]int, len(t.calls))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(t.calls[b].weight, t.calls[a].weight), cmp.Compare(a, b))
	})
	kept, slots := make([]bool, len(t.calls)), 0
	for n, i := range order {
		slots += t.calls[i].depth
		if n > maxCalls || slots > maxSlots {
			t.thinned = true
			break
		}
		kept[i] = true
	}
	return kept
}

// profile writes the heaviest calls, and under each the sum of its other callees.
// It divides each value by divisor.
func (t *tree) profile(divisor float64) *profile.Profile {
	kept, rest := t.heaviest(), make([]int64, len(t.calls))
	for i := len(t.calls) - 1; i > 0; i-- {
		if c := t.calls[i]; !kept[i] {
			rest[c.parent] += c.self + rest[i]
		}
	}

	p := &profile.Profile{SampleType: []*profile.ValueType{{Type: "value", Unit: cut(t.kind.Unit)}}}
	locations := map[int]*profile.Location{}
	locate := func(n int) *profile.Location {
		if locations[n] == nil {
			id := uint64(len(locations) + 1)
			f := &profile.Function{ID: id, Name: t.functions[n].name, Filename: t.functions[n].file}
			locations[n] = &profile.Location{ID: id, Line: []profile.Line{{Function: f}}}
			p.Function, p.Location = append(p.Function, f), append(p.Location, locations[n])
		}
		return locations[n]
	}
	add := func(at int, value int64, leaf ...int) {
		value = int64(float64(value) / divisor)
		if value == 0 {
			return
		}
		s := &profile.Sample{Value: []int64{value}}
		for _, n := range leaf {
			s.Location = append(s.Location, locate(n))
		}
		for ; at != 0; at = t.calls[at].parent {
			s.Location = append(s.Location, locate(t.calls[at].function))
		}
		p.Sample = append(p.Sample, s)
	}
	others := t.number(function{name: "(smaller calls)"})
	for i, c := range t.calls {
		if kept[i] {
			add(i, c.self)
			add(i, rest[i], others)
		}
	}
	return p
}
