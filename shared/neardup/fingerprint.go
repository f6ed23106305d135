// Package neardup finds texts that are nearly the same, from small fingerprints and without
// comparing all pairs. It is pure and imports nothing of weft.
package neardup

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Fingerprint is a MinHash of a text's runs of three words: 256 slots of four bits. It is empty for a
// text too short to judge.
//
// Prints are stored, so nothing that decides their bytes may change. A later format must have
// another length, by which an Index tells that it cannot judge it.
type Fingerprint []byte

const (
	slots     = 256
	printSize = slots / 2
	// minRuns is the fewest slots that distinct runs must fill for a text to be judged.
	minRuns = 16
	vacant  = math.MaxUint64
	golden  = 0x9e3779b97f4a7c15
)

// Of returns the fingerprint of a text. Letter case, punctuation and spacing do not count.
func Of(text string) Fingerprint {
	var s sketch
	for i := range s.least {
		s.least[i] = vacant
	}
	s.addText(text)
	return s.print()
}

// sketch is a one-permutation MinHash: a run is hashed once, and competes for one slot only.
type sketch struct {
	least        [slots]uint64
	last, before uint64 // the two latest words
}

func (s *sketch) addWord(word uint64) {
	run := mix(word + bits.RotateLeft64(s.last, 21) + bits.RotateLeft64(s.before, 42))
	s.last, s.before = word, s.last
	s.least[run%slots] = min(s.least[run%slots], run)
}

func (s *sketch) print() Fingerprint {
	filled := 0
	for _, run := range s.least {
		if run != vacant {
			filled++
		}
	}
	if filled < minRuns {
		return nil
	}
	p := make(Fingerprint, printSize)
	for slot, run := range s.least {
		// A vacant slot borrows from others in an order that is the same for every text, so two
		// texts agree in it as often as in any other. An odd step reaches every slot.
		salt := mix(uint64(slot+1) * golden)
		for at, step := salt, salt>>8|1; run == vacant; at += step {
			run = s.least[at%slots]
		}
		p[slot/2] |= byte(mix(run^salt)>>60) << (slot % 2 * 4)
	}
	return p
}

// agreement counts the slots in which two prints are equal. Of texts that share the part j of
// their runs, it is near slots × (j + (1-j)/16), since four bits also agree by chance.
func agreement(a, b *[printSize]byte) int {
	n := slots
	for i := 0; i < printSize; i += 8 {
		differ := binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:])
		differ |= differ >> 2
		differ |= differ >> 1
		n -= bits.OnesCount64(differ & 0x1111111111111111)
	}
	return n
}

// mix is the finalizer of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
