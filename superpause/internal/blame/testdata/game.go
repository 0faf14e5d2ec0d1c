// This game is never compiled. Tests make up profiles of it: a function's sample is
// at the line that names the next one on the stack, or else at its last statement.
package main

func Step() {
	steer()
	if due {
		rebuild()
	}
	if due {
		castSpell()
	}
	if due {
		explode()
	}
	for _, u := range units {
		u.pos = add(u.pos, u.speed)
	}
	for b := range blocks {
		if !valid[b] {
			translate(b)
		}
	}
	world.Advance(dt)
	runSystems()
	both()
	storm()
	trace()
	audit()
	report()
	simulate()
}

func steer() { spend(little) }

func spend(d int) { churn(d * rate) }

func churn(rounds int) {
	for range rounds {
		sink = sink*3 + 1
	}
}

func castSpell() {
	power := mana * 2
	mana = 0
	spend(power)
}

func explode() { spend(much) }

func add(a, b vec) vec { return vec{a.x + b.x, a.y + b.y} }

func translate(b int) {
	for i := range code[b] {
		for j := range i {
			out[j] ^= out[i]
		}
	}
}

func rebuild() {
	tree = newTree()
	for _, b := range bodies {
		addProxy(b.box)
	}
}

func addProxy(b box) {
	tree.Insert(b,
		nil)
}

func simulate() {
	for i := range bodies {
		bodies[i].force = wind
	}
	stepWorld()
}

func stepWorld() { world.Advance(dt) }

func runSystems() {
	for _, s := range systems {
		s.Update()
	}
}

func (physics) Update() { world.Advance(dt) }

func both() {
	aim()
	scatter()
}

func storm() {
	for _, p := range players {
		aim()
		scatter()
	}
}

func aim() {
	for i := range arrows {
		arrows[i].aim++
	}
}

func scatter() {
	for i := range arrows {
		arrows[i].x++
	}
}

func audit() {
	for _, part := range parts {
		sum ^= hash(part)
	}
}

func hash(data []byte) (h uint64) {
	for _, b := range data {
		h = h*31 + uint64(b)
	}
	return h
}

func report() {
	lines = lines[:0]
	slices.SortFunc(lines, func(a, b string) int { return strings.Compare(a, b) })
}

func onContact(c contact) { heat += math.Sqrt(c.depth) }

func enqueue(task func()) { task() }

func pool() {
	for job := range jobs {
		job()
	}
}

func loader() {
	for range requests {
		explode()
	}
}

func register() {
	for _, name := range names {
		steps[name] = func(frame int) {
			if frame == 30 {
				explode()
			}
		}
	}
}

func findNearest() {
	for _, b := range bodies {
		if gap := gapTo(b); gap < least {
			least = gap
		}
	}
}

func gapTo(b body) (gap float64) {
	cache := newCache()
	world.Distance(&gap, &cache, b)
	return gap
}

func (adapter) Step() { forward() }

func forward() { playFrame() }

func playFrame() {
	steer()
	for _, u := range units {
		u.age++
	}
	if frame == 30 {
		mana = 0
	}
	stepWorld()
}

func trace() {
	outline = outline[:0]
	world.March(bounds,
		probe, translate)
}

func probe(at vec) float64 { return world.Distance(at) }
