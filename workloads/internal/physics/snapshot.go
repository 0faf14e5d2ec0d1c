package physics

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/ByteArena/box2d"

	"github.com/rbbench/rbbench/game"
)

// A snapshot is a header, then the world, bodies, tree nodes, moved proxies and
// contacts, then a CRC of it all. These are the sizes of each, in bytes.
const (
	headerSize = 3 * 4
	worldSize  = 3*4 + 8 + players*4
	bodySize   = 4 + 6*16 + 7*8 + 32
	nodeSize   = 32 + 4*4
	moveSize   = 4
	crcSize    = 4
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

func (a *arena) broadPhase() *box2d.B2BroadPhase { return &a.world.M_contactManager.M_broadPhase }

// nodes returns the tree's nodes in use. Moving a proxy frees one node and at
// once takes it back, so with a fixed set of bodies they are always the first
// ones, and neither the free list nor a leaf's owner ever changes.
func (a *arena) nodes() []box2d.B2TreeNode {
	tree := &a.broadPhase().M_tree
	return tree.M_nodes[:tree.M_nodeCount]
}

func (a *arena) snapshotSize(moves, contacts int) int {
	return headerSize + worldSize + len(a.bodies)*bodySize + len(a.nodes())*nodeSize + moves*moveSize + contacts*contactSize + crcSize
}

func (a *arena) Save(dst []byte) []byte {
	broad, contacts := a.broadPhase(), a.world.M_contactManager.M_contactCount
	dst, r := extend(dst, a.snapshotSize(broad.M_moveCount, contacts))
	r.putInt(len(a.bodies))
	r.putInt(broad.M_moveCount)
	r.putInt(contacts)

	r.putInt(a.world.M_flags)
	r.putFloat(a.world.M_inv_dt0)
	r.putInt(broad.M_tree.M_root)
	r.putInt(broad.M_tree.M_insertionCount)
	for _, p := range a.players {
		r.putUint(uint32(p.held))
	}
	for _, b := range a.bodies {
		if a.awakeOnly && !b.IsAwake() {
			clear(r.next(bodySize))
		} else {
			saveBody(&r, b)
		}
	}
	nodes := a.nodes()
	for i := range nodes {
		n := &nodes[i]
		r.putBox(n.Aabb)
		r.putInt(n.Parent)
		r.putInt(n.Child1)
		r.putInt(n.Child2)
		r.putInt(n.Height)
	}
	for _, proxy := range broad.M_moveBuffer[:broad.M_moveCount] {
		r.putInt(proxy)
	}
	a.saveContacts(&r)
	r.putUint(crc32.Checksum(r.bytes[:r.at], castagnoli))
	return dst
}

// Load leaves the world as it was if src is damaged.
func (a *arena) Load(src []byte) error {
	r := record{bytes: src}
	moves, contacts, err := a.readHeader(&r)
	if err != nil {
		return err
	}
	broad := a.broadPhase()
	a.world.M_flags = r.int()
	a.world.M_inv_dt0 = r.float()
	broad.M_tree.M_root = r.int()
	broad.M_tree.M_insertionCount = r.int()
	for i := range a.players {
		a.players[i].held = game.Buttons(r.uint())
	}
	for _, b := range a.bodies {
		if a.awakeOnly && binary.LittleEndian.Uint32(src[r.at:])&box2d.B2Body_Flags.E_awakeFlag == 0 {
			r.next(bodySize)
			b.SetAwake(false)
		} else {
			loadBody(&r, b)
		}
	}
	nodes := a.nodes()
	for i := range nodes {
		n := &nodes[i]
		n.Aabb, n.Parent, n.Child1, n.Child2, n.Height = r.box(), r.int(), r.int(), r.int(), r.int()
	}
	broad.M_moveCount = 0
	for range moves {
		broad.BufferMove(r.int())
	}
	a.loadContacts(&r, contacts)
	return nil
}

// readHeader vouches for the whole snapshot, so that nothing after it can fail.
func (a *arena) readHeader(r *record) (moves, contacts int, err error) {
	end := len(r.bytes) - crcSize
	if end < headerSize {
		return 0, 0, fmt.Errorf("%d bytes are too few for a physics snapshot", len(r.bytes))
	}
	if crc32.Checksum(r.bytes[:end], castagnoli) != binary.LittleEndian.Uint32(r.bytes[end:]) {
		return 0, 0, errors.New("the physics snapshot is damaged: its CRC does not match")
	}
	bodies, moves, contacts := r.int(), r.int(), r.int()
	if bodies != len(a.bodies) {
		return 0, 0, fmt.Errorf("the physics snapshot has %d bodies and this world %d: set the same bodies parameter", bodies, len(a.bodies))
	}
	if moves < 0 || contacts < 0 || a.snapshotSize(moves, contacts) != len(r.bytes) {
		return 0, 0, errors.New("the physics snapshot is damaged: its length does not match its header")
	}
	return moves, contacts, nil
}

func saveBody(r *record, b *box2d.B2Body) {
	r.putUint(b.M_flags)
	r.putVec(b.M_xf.P)
	r.putVec(vec(b.M_xf.Q.S, b.M_xf.Q.C))
	r.putVec(b.M_sweep.C0)
	r.putVec(b.M_sweep.C)
	r.putVec(b.M_linearVelocity)
	r.putVec(b.M_force)
	r.putFloat(b.M_sweep.A0)
	r.putFloat(b.M_sweep.A)
	r.putFloat(b.M_sweep.Alpha0)
	r.putFloat(b.M_angularVelocity)
	r.putFloat(b.M_torque)
	r.putFloat(b.M_gravityScale)
	r.putFloat(b.M_sleepTime)
	r.putBox(b.M_fixtureList.M_proxies[0].Aabb)
}

func loadBody(r *record, b *box2d.B2Body) {
	b.M_flags = r.uint()
	b.M_xf.P = r.vec()
	b.M_xf.Q.S, b.M_xf.Q.C = r.float(), r.float()
	b.M_sweep.C0 = r.vec()
	b.M_sweep.C = r.vec()
	b.M_linearVelocity = r.vec()
	b.M_force = r.vec()
	b.M_sweep.A0 = r.float()
	b.M_sweep.A = r.float()
	b.M_sweep.Alpha0 = r.float()
	b.M_angularVelocity = r.float()
	b.M_torque = r.float()
	b.M_gravityScale = r.float()
	b.M_sleepTime = r.float()
	b.M_fixtureList.M_proxies[0].Aabb = r.box()
}
