// Package neardup finds texts that are nearly the same, from small fingerprints and without
// comparing all pairs. It is pure and imports nothing of weft.
package neardup

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Fingerprint is a MinHash of a text's shingles, which are its sequences of three words: 256 slots of four bits.
// It is empty for a text that is too short to compare.
//
// Fingerprints are stored, so nothing that decides their bytes may change. A later format must have another
// length, so that an Index can recognise and skip it.
type Fingerprint []byte

const (
	slots           = 256
	fingerprintSize = slots / 2
	// minShingles is the fewest slots that distinct shingles must fill for a text to be judged.
	minShingles = 16
	vacant      = math.MaxUint64
	golden      = 0x9e3779b97f4a7c15
)

// Of returns the fingerprint of a text. Letter case, punctuation and spacing do not count.
func Of(text string) Fingerprint {
	var s minHash
	for i := range s.least {
		s.least[i] = vacant
	}
	s.addText(text)
	return s.fingerprint()
}

// minHash is a one-permutation MinHash: a shingle is hashed once, and competes for one slot only.
type minHash struct {
	least        [slots]uint64
	last, before uint64 // the two latest words
}

func (s *minHash) addWord(word uint64) {
	shingle := mix(word + bits.RotateLeft64(s.last, 21) + bits.RotateLeft64(s.before, 42))
	s.last, s.before = word, s.last
	s.least[shingle%slots] = min(s.least[shingle%slots], shingle)
}

func (s *minHash) fingerprint() Fingerprint {
	filled := 0
	for _, shingle := range s.least {
		if shingle != vacant {
			filled++
		}
	}
	if filled < minShingles {
		return nil
	}
	p := make(Fingerprint, fingerprintSize)
	for slot, shingle := range s.least {
		// A vacant slot borrows from others in an order that is the same for every text, so two
		// texts agree in it as often as in any other. An odd step reaches every slot.
		salt := mix(uint64(slot+1) * golden)
		for at, step := salt, salt>>8|1; shingle == vacant; at += step {
			shingle = s.least[at%slots]
		}
		p[slot/2] |= byte(mix(shingle^salt)>>60) << (slot % 2 * 4)
	}
	return p
}

// agreement counts the slots in which two fingerprints are equal. Of texts that share the part j of
// their shingles, it is near slots × (j + (1-j)/16), since four bits also agree by chance.
func agreement(a, b *[fingerprintSize]byte) int {
	n := slots
	for i := 0; i < fingerprintSize; i += 8 {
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
