package neardup

import (
	"encoding/binary"
	"iter"
)

const (
	// minAgreement is the number of slots in which a copy agrees with its original: what texts
	// that share 70% of their shingles give on average.
	minAgreement = 184
	// Two fingerprints are compared only if they are equal in one whole band of eight slots.
	bandSize = 4
	bands    = fingerprintSize / bandSize
	// Crowd is the most originals that are listed under one value of a band. A more common value comes from a
	// template, and a copy is still found by its other bands.
	Crowd = 8
)

// Index finds, for each page in turn, the earlier page that it nearly repeats. It is not safe for
// concurrent use.
type Index struct {
	pages     int
	originals []original
	// last has, for each value of a band, the position plus one of the last original that is listed under it.
	last map[uint64]int32
}

// original is a page that is no copy.
type original struct {
	fingerprint [fingerprintSize]byte
	page        int
	// previous continues the list of each band, as Index.last begins it.
	previous [bands]int32
}

// NewIndex returns an empty index.
func NewIndex() *Index { return &Index{last: map[uint64]int32{}} }

// Add takes the next page's fingerprint. Pages come oldest first, and are numbered from 0 in the order of the
// calls. If the page is a near-duplicate, Add returns the most similar page that is not itself a copy. A page
// with an empty fingerprint is neither a copy nor the original of one.
func (x *Index) Add(p Fingerprint) (original int, found bool) {
	most := minAgreement
	for band := range p.Bands() {
		for o := range x.listed(band) {
			n := agreement((*[fingerprintSize]byte)(p), &o.fingerprint)
			if n > most || n == most && (!found || o.page < original) {
				original, found, most = o.page, true, n
			}
		}
	}
	if found {
		p = nil
	}
	x.AddOriginal(p)
	return original, found
}

// AddOriginal takes the next page's fingerprint, which is known to be no copy, or is empty.
func (x *Index) AddOriginal(p Fingerprint) {
	x.pages++
	if len(p) != fingerprintSize {
		return
	}
	o := original{fingerprint: [fingerprintSize]byte(p), page: x.pages - 1}
	for band := range p.Bands() {
		crowd := 0
		for range x.listed(band) {
			crowd++
		}
		if crowd < Crowd {
			o.previous[band>>32], x.last[band] = x.last[band], int32(len(x.originals)+1)
		}
	}
	x.originals = append(x.originals, o)
}

// listed yields the originals that are listed under a value of a band.
func (x *Index) listed(band uint64) iter.Seq[*original] {
	return func(yield func(*original) bool) {
		for at := x.last[band]; at > 0 && yield(&x.originals[at-1]); {
			at = x.originals[at-1].previous[band>>32]
		}
	}
}

// Bands yields 40 bits for each band. Two fingerprints are compared if they have one of these in common.
func (p Fingerprint) Bands() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for band := range bands {
			if len(p) != fingerprintSize || !yield(uint64(band)<<32|uint64(binary.LittleEndian.Uint32(p[band*bandSize:]))) {
				return
			}
		}
	}
}
