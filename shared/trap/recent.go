package trap

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
)

// maxTimes is the highest count of a hash, which is stored in its low bits.
const maxTimes = 15

// recent counts how often each of the latest hashes was added. Unlike a Bloom filter it forgets when it is full, and
// what is forgotten looks new, so no page is lost to the size of its site.
type recent struct {
	entries map[uint32]entry
	clock   int
}

type entry struct {
	times uint32
	at    int
}

func (r *recent) has(hash uint32) bool { return r.entries[hash&^maxTimes].times > 0 }

// add returns how often the hash had been added before.
func (r *recent) add(hash uint32) uint32 {
	times := r.entries[hash&^maxTimes].times
	r.put(hash, min(times+1, maxTimes))
	return times
}

func (r *recent) put(hash, times uint32) {
	if r.entries == nil {
		r.entries = map[uint32]entry{}
	}
	r.clock++
	r.entries[hash&^maxTimes] = entry{times, r.clock}
}

func (r *recent) oldestFirst() []uint32 {
	order := make([]uint64, 0, len(r.entries))
	for hash, e := range r.entries {
		order = append(order, uint64(e.at)<<32|uint64(hash|e.times))
	}
	slices.Sort(order)
	hashes := make([]uint32, len(order))
	for i, packed := range order {
		hashes[i] = uint32(packed)
	}
	return hashes
}

// keep forgets all but the latest n hashes.
func (r *recent) keep(n int) {
	if len(r.entries) > n {
		for _, hash := range r.oldestFirst()[:len(r.entries)-n] {
			delete(r.entries, hash&^maxTimes)
		}
	}
}

// MarshalText gives four bytes for each hash, in Base64.
func (r recent) MarshalText() ([]byte, error) {
	data, err := binary.Append(nil, binary.BigEndian, r.oldestFirst())
	return base64.StdEncoding.AppendEncode(nil, data), err
}

// UnmarshalText reads what MarshalText gives.
func (r *recent) UnmarshalText(text []byte) error {
	data, err := base64.StdEncoding.AppendDecode(nil, text)
	r.entries = make(map[uint32]entry, len(data)/4)
	for ; len(data) >= 4; data = data[4:] {
		hash := binary.BigEndian.Uint32(data)
		r.put(hash, hash&maxTimes)
	}
	return err
}
