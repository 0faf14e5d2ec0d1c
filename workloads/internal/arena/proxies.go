package arena

// Collision proxies (--set targets=proxies). A shot needs only the ends of ten
// capsules, so those are all that has to be recorded and moved.

// trackProxy keeps a history of the colliders alone, and rewinds a stand-in for
// them, which it returns. The actor's pose is never touched, so it need not be
// put back, and cannot be left in the past by mistake.
func trackProxy(a *actor, colliders *hull) *hull {
	proxy := new(hull)
	register(a, colliders, proxy, blendHull)
	return proxy
}

// trackWhole is the way without a proxy. Every bone is recorded and moved, down
// to the fingers, the colliders follow, and all must be put back afterwards.
func trackWhole(a *actor, p *pose, colliders *hull) *hull {
	register(a, p, p, blendPose)
	a.moved = func() { colliders.fit(p) }
	return colliders
}
