package chunk

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"
)

// An atom is text that is never cut: a line, a table's row, a code block that fits, or a part of a long line.
type atom struct {
	// gap is what stands between the atom before and this one. It is left out where a chunk ends.
	gap, text string
	*frame
	section *section
	seam    seam // before the atom
	heading bool
}

// A frame is what an atom needs at the edge of a chunk.
type frame struct {
	// open is written before a chunk's first atom, and close after its last: a fence, or a table's header.
	open, close         string
	openSize, closeSize int
	// margin has the list items and quotations that began before open.
	margin margin
}

func newFrame(opening, closing string, m margin) *frame {
	return &frame{opening, closing, length(opening), length(closing), m}
}

func (f *frame) size() int { return f.openSize + f.closeSize }

// A seam says how good a place between two atoms is for a cut. The higher, the better.
type seam uint8

const (
	afterHeading seam = iota
	betweenWords
	betweenSentences
	betweenLines
	betweenStanzas // at a blank line in code
	afterLeadIn    // such as a term or a caption
	betweenBlocks  // of the deepest list; see blockSeam

	atRule    seam = math.MaxUint8 - 1
	alwaysCut seam = math.MaxUint8
)

// blockSeam ranks an outer list above an inner one, and at one depth a paragraph above an item.
func blockSeam(depth int, item bool) seam {
	s := betweenBlocks + 2*seam(maxDepth-depth)
	if item {
		return s
	}
	return s + 1
}

// pack joins atoms into runs that fit, by closing the seams from the lowest to the highest.
//
// Filling each run from the left would let one insertion move every later cut. So equal seams are closed in an order
// that depends only on the text after them, and an edit seldom reaches beyond the next run.
func pack(atoms []atom, size int) (runs [][]atom) {
	// start and end are where an atom's text is in the page. At either end of a run, other is the opposite end.
	places := make([]struct{ start, end, other int }, len(atoms))
	at := 0
	for i, a := range atoms {
		start := at + length(a.gap)
		at = start + length(a.text)
		places[i].start, places[i].end, places[i].other = start, at, i
	}
	for _, i := range closingOrder(atoms) {
		first, last := places[i-1].other, places[i].other
		if atoms[first].openSize+places[last].end-places[first].start+atoms[last].closeSize <= size {
			places[first].other, places[last].other = last, first
		}
	}
	for first := 0; first < len(atoms); first = places[first].other + 1 {
		runs = append(runs, atoms[first:places[first].other+1])
	}
	return runs
}

// closingOrder returns the indexes of the atoms that may be joined to the one before.
func closingOrder(atoms []atom) (order []int) {
	// The first words count before the others, so that most edits leave the order as it is.
	const firstBytes, hashBits = 24, 28
	keys := make([]uint64, len(atoms))
	for i, a := range atoms {
		if i == 0 || a.seam == alwaysCut {
			continue
		}
		// An item's number is left out, as an insertion changes all the later ones.
		text := strings.TrimLeft(a.text, " >-0123456789.)")
		start, whole := xxh3.HashString(text[:min(len(text), firstBytes)]), xxh3.HashString(a.text)
		keys[i] = uint64(a.seam)<<(2*hashBits) | start>>(64-hashBits)<<hashBits | whole>>(64-hashBits)
		order = append(order, i)
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(keys[i], keys[j]), i-j) })
	return order
}

func length(text string) int { return utf8.RuneCountInString(text) }
