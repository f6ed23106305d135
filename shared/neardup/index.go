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
	// block is the number of originals that are allocated together, so that growing copies none.
	block = 1024
)

// Index finds, for each page in turn, the earlier page that it nearly repeats. It is not safe for
// concurrent use.
type Index struct {
	pages, originals int
	blocks           []*[block]original
	// tables holds an open-addressed hash table for each band. The bits of a cell that mask covers hold an
	// original's position plus one. The rest hold bits of the band's hash, so that most probes need not read the
	// fingerprint.
	tables [bands][]uint32
	mask   uint32
}

// original is a page that is not a copy.
type original struct {
	fingerprint [fingerprintSize]byte
	page        int
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	x := &Index{}
	x.resize(64)
	return x
}

// Add takes the next page's fingerprint. Pages come oldest first, and are numbered from 0 in the order of the
// calls. If the page is a near-duplicate, Add returns the most similar page that is not itself a copy. A page
// with an empty fingerprint is neither a copy nor the original of one.
func (x *Index) Add(p Fingerprint) (original int, found bool) {
	page := x.pages
	x.pages++
	if len(p) != fingerprintSize {
		return 0, false
	}
	if like := x.nearest((*[fingerprintSize]byte)(p)); like != nil {
		return like.page, true
	}
	x.keep(p, page)
	return 0, false
}

// AddOriginal takes the next page's fingerprint, which is known not to be a copy.
func (x *Index) AddOriginal(p Fingerprint) {
	if len(p) == fingerprintSize {
		x.keep(p, x.pages)
	}
	x.pages++
}

// Bands yields 40 bits for each band. Two fingerprints are compared if they have one of these in common.
func (p Fingerprint) Bands() iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		for band := range len(p) / bandSize {
			if !yield(uint64(band)<<32 | uint64(binary.LittleEndian.Uint32(p[band*bandSize:]))) {
				return
			}
		}
	}
}

func (x *Index) nearest(p *[fingerprintSize]byte) *original {
	var best *original
	most := minAgreement
	for band := range bands {
		for cell := range x.probe(band, p) {
			if *cell == 0 {
				break
			}
			o := x.at(int(*cell&x.mask) - 1)
			if n := agreement(p, &o.fingerprint); n > most || n == most && (best == nil || o.page < best.page) {
				best, most = o, n
			}
		}
	}
	return best
}

func (x *Index) keep(p Fingerprint, page int) {
	if x.originals >= int(x.mask/4*3) {
		x.resize(2 * (x.mask + 1))
	}
	if x.originals%block == 0 {
		x.blocks = append(x.blocks, new([block]original))
	}
	*x.at(x.originals) = original{[fingerprintSize]byte(p), page}
	for band := range bands {
		x.list(band, x.originals)
	}
	x.originals++
}

func (x *Index) resize(cells uint32) {
	x.mask = cells - 1
	for band := range bands {
		x.tables[band] = make([]uint32, cells)
		for i := range x.originals {
			x.list(band, i)
		}
	}
}

// list enters an original in a band's table, unless Crowd others have the same value there.
func (x *Index) list(band, position int) {
	p, others := &x.at(position).fingerprint, 0
	for cell := range x.probe(band, p) {
		if *cell == 0 {
			*cell = uint32(bandHash(band, p)>>32)&^x.mask | uint32(position+1)
			return
		}
		others++
		if others == Crowd {
			return
		}
	}
}

// probe yields the cells whose hash bits match a band of p, and last the empty cell that ends them.
func (x *Index) probe(band int, p *[fingerprintSize]byte) iter.Seq[*uint32] {
	return func(yield func(*uint32) bool) {
		hash := bandHash(band, p)
		for i := uint32(hash); ; i++ {
			cell := &x.tables[band][i&x.mask]
			last := *cell == 0
			if (last || (*cell^uint32(hash>>32))&^x.mask == 0) && !yield(cell) || last {
				return
			}
		}
	}
}

func (x *Index) at(position int) *original { return &x.blocks[position/block][position%block] }

func bandHash(band int, p *[fingerprintSize]byte) uint64 {
	return mix(golden + uint64(binary.LittleEndian.Uint32(p[band*bandSize:])))
}
