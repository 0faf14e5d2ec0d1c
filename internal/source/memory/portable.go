package memory

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/rbbench/rbbench/internal/source/dl"
)

const wordBytes = 8

// A token stands for an address that differs between processes. Under its tag it has the
// number of a landmark and an offset of 32 bits.
const (
	tokenTag     = 0xfb5a << 48
	maxLandmarks = math.MaxUint16
	// lostToken stands for an address that has no like in another process.
	lostToken = tokenTag | maxLandmarks<<32 | 0x9d27_41c3
)

// smallNumber tells a table of small integers from an address that one pair of them
// happens to spell. Few addresses have a lower half so close to 0, apart from the first
// blocks of a thread's heap, which are known by malloc's records.
const smallNumber = 1 << 18

func (m *Memory) likeNumbers(address uintptr) bool {
	return uint32(address)+smallNumber < 2*smallNumber && !m.space.later.holds(address)
}

// AddressesLikeNumbers reports whether the system has put a library or the stack where its
// addresses pass for small numbers, as it does in one process in some hundreds. Such a
// process cannot exchange snapshots or checksums with another.
func (m *Memory) AddressesLikeNumbers() bool {
	return slices.ContainsFunc(append([]span{m.addresses.stack}, m.addresses.landmarks...), func(s span) bool {
		crosses := uint64(s.start)>>32 != uint64(s.end)>>32 && !m.space.later.holds(s.start)
		return s.start != 0 && (crosses || m.likeNumbers(s.start) || m.likeNumbers(s.end))
	})
}

// landmark is memory that every process of the game has, wherever it lies: a library, its
// thread, or a block that it had from the C library by the end of create.
type landmark struct {
	span
	number int
}

// addresses is what is known of this process's.
type addresses struct {
	landmarks []span     // by number
	sorted    []landmark // by address
	// heaps may hold the C library's blocks, and stack is the system's own.
	heaps []span
	stack span
	all   span // from the lowest of all those to the highest
	// canary is the stack protector's random value, which stays behind on stacks where
	// dl.CallOn cannot set it.
	canary uint64
}

// learnAddresses is called after create.
func (m *Memory) learnAddresses() error {
	all, err := mappings()
	if err != nil {
		return err
	}
	const (
		lowest      = 1 << 32  // a lower address cannot be told from a number
		threadHeap  = 64 << 20 // glibc reserves so much for a thread, aligned, and grows into it
		randomBytes = 25       // AT_RANDOM, of which glibc makes the canary
	)
	a, regions := &m.addresses, span{m.space.shared, m.arena.regions + uintptr(m.arena.regionCount)*regionBytes}
	a.canary = uint64(*wordAt(dl.Call(dl.Global("getauxval"), randomBytes))) &^ 0xff
	a.heaps = []span{m.space.later}
	for _, mapped := range all {
		if mapped.name == "[stack]" {
			a.stack = mapped.span
		} else if mapped.name == "" && mapped.permissions[1] == 'w' && uint64(mapped.start) >= lowest && !regions.holds(mapped.start) {
			if mapped.start%threadHeap == 0 {
				mapped.end = max(mapped.end, mapped.start+threadHeap)
			}
			a.heaps = append(a.heaps, mapped.span)
		}
	}
	a.add(m.images())
	for _, own := range []string{"pthread_self", "__errno_location"} { // a game may note which is its main thread
		address := dl.Call(dl.Global(own))
		a.add([]span{{address, address}})
	}
	for _, g := range m.globals {
		if g.threadLocal {
			a.add([]span{g.span})
		}
	}
	m.watch.cached = cachedMark()
	m.noteContext()
	m.look()
	m.watch.dropNested()
	var blocks []span
	for _, b := range m.watch.blocks {
		blocks = append(blocks, b.span)
	}
	a.add(blocks)
	return nil
}

func (a *addresses) add(landmarks []span) {
	for _, s := range landmarks {
		if len(a.landmarks) < maxLandmarks && uint64(s.size()) <= math.MaxUint32 {
			a.sorted, a.landmarks = append(a.sorted, landmark{s, len(a.landmarks)}), append(a.landmarks, s)
		}
	}
	slices.SortFunc(a.sorted, func(x, y landmark) int { return cmp.Compare(x.start, y.start) })
	a.all = a.stack
	for _, s := range slices.Concat(a.heaps, a.landmarks) {
		a.all = span{min(a.all.start, s.start), max(a.all.end, s.end+1)}
	}
}

// token returns the token of an address in a landmark or at its end.
func (a *addresses) token(address uintptr) (_ uint64, found bool) {
	i, exact := slices.BinarySearchFunc(a.sorted, address, func(l landmark, address uintptr) int { return cmp.Compare(l.start, address) })
	if !exact {
		i--
	}
	if i < 0 || address > a.sorted[i].end {
		return 0, false
	}
	return tokenTag | uint64(a.sorted[i].number)<<32 | uint64(address-a.sorted[i].start), true
}

// address is the inverse of token.
func (a *addresses) address(token uint64) (_ uintptr, found bool) {
	number, offset := (token^tokenTag)>>32, uintptr(uint32(token))
	if number >= uint64(len(a.landmarks)) || offset > a.landmarks[number].size() {
		return 0, false
	}
	return a.landmarks[number].start + offset, true
}

// replaceAddresses puts tokens in saved parts, and lost for each address that has none.
// With watch, the blocks that they point to are watched from now on.
func (m *Memory) replaceAddresses(parts [][]byte, lost uint64, watch bool) {
	a := &m.addresses
	all, canary := a.all, a.canary
	fixed := span{m.arena.regions, m.arena.regions + uintptr(m.arena.regionCount)*regionBytes}
	for start, saved := range m.words(parts) {
		for at := 0; at+wordBytes <= len(saved); at += wordBytes {
			word := binary.LittleEndian.Uint64(saved[at:])
			if word == canary {
				binary.LittleEndian.PutUint64(saved[at:], 0)
			}
			address := uintptr(word)
			if !all.holds(address) || fixed.holds(address) {
				continue
			}
			likeNumbers := m.likeNumbers(address)
			if token, found := a.token(address); found && !likeNumbers {
				binary.LittleEndian.PutUint64(saved[at:], token)
				continue
			}
			b, isBlock := m.blockAt(address)
			if isBlock && watch {
				m.watchBlock(b, start+uintptr(at))
			}
			if isBlock || m.space.later.holds(address) || a.stack.holds(address) && !likeNumbers {
				binary.LittleEndian.PutUint64(saved[at:], lost)
			}
		}
	}
	if watch {
		m.followBlocks()
	}
}

// Export readies saved parts for another process, in place.
func (m *Memory) Export(parts [][]byte) { m.replaceAddresses(parts, lostToken, false) }

// Import readies another process's parts for this one, in place.
func (m *Memory) Import(parts [][]byte) {
	const maxNamed = 3
	var lost []string
	for start, saved := range m.words(parts) {
		for at := 0; at+wordBytes <= len(saved); at += wordBytes {
			word, holder := binary.LittleEndian.Uint64(saved[at:]), start+uintptr(at)
			if address, found := m.addresses.address(word); found {
				binary.LittleEndian.PutUint64(saved[at:], uint64(address))
			} else if word == lostToken {
				own := m.ownAddressAt(holder)
				binary.LittleEndian.PutUint64(saved[at:], uint64(own))
				if own == 0 && len(lost) < maxNamed {
					lost = append(lost, m.describe(holder, parts))
				}
			}
		}
	}
	// NULL suits a table that is built on first use. If the game crashes, this is why.
	if len(lost) > 0 {
		fmt.Fprintf(os.Stderr, "rbbench.h: %s pointed to %s, which this process lacks: %s\n", strings.Join(lost, " and "), outside, m.cure())
	}
}

// ownAddressAt returns what this process has in a word, if that has no like elsewhere either.
func (m *Memory) ownAddressAt(holder uintptr) uintptr {
	own := *wordAt(holder)
	if _, isBlock := m.blockAt(own); isBlock || m.space.later.holds(own) || m.addresses.stack.holds(own) {
		return own
	}
	return 0
}
