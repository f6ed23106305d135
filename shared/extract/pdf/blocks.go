package pdf

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxLeading is a little more than double spacing.
const maxLeading = 2.6

// body is the style of most of a document's text, and the usual distance of its lines in ems.
type body struct {
	Style
	leading float64
}

func bodyOf(pages [][]line) body {
	styles, leadings := map[Style]int{}, map[float64]int{}
	for _, page := range pages {
		for i, l := range page {
			length := len(l.text())
			styles[Style{Size: math.Round(l.Size*2) / 2, Angle: l.Angle, Bold: l.Bold, Mono: l.Mono}] += length
			if drop := (page[max(i-1, 0)].Baseline - l.Baseline) / l.Size; drop > 0.9 && drop < maxLeading {
				leadings[math.Round(drop*20)/20] += len(page[i-1].text())
			}
		}
	}
	b := body{leading: 1.2}
	if len(styles) > 0 {
		b.Style = commonest(styles, func(a, b Style) int {
			return cmp.Or(cmp.Compare(a.Size, b.Size), cmp.Compare(a.Angle, b.Angle),
				falseFirst(a.Bold, b.Bold), falseFirst(a.Mono, b.Mono))
		})
	}
	if len(leadings) > 0 {
		b.leading = max(commonest(leadings, cmp.Compare), b.leading)
	}
	return b
}

// commonest returns the key with the highest count. order settles a tie, so that a file always gives the same text.
func commonest[K comparable](counts map[K]int, order func(a, b K) int) K {
	return slices.MaxFunc(slices.SortedFunc(maps.Keys(counts), order), func(a, b K) int { return counts[a] - counts[b] })
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

type kind uint8

const (
	paragraph kind = iota
	code
	table
)

// A block is lines that belong together. Only a paragraph has text, with a line feed where a line ends early.
type block struct {
	kind  kind
	lines []line
	text  []byte
	// full is set if the last line runs to the margin.
	full bool
}

func (b *block) last() *line { return &b.lines[len(b.lines)-1] }

// leading is the distance of a block's last two lines in ems, or else that of the body.
func (b *block) leading(body body) float64 {
	if n := len(b.lines); n > 1 {
		if drop := (b.lines[n-2].bottom - b.last().Baseline) / b.last().Size; drop > 1 && drop < maxLeading {
			return drop
		}
	}
	// The first line of a paragraph that stops within a sentence needs less proof.
	if b.full && !endsSentence(b.text) && !b.last().Bold {
		return 1.25 * body.leading
	}
	return body.leading
}

func blocksOf(lines []line, body body, words *vocabulary) (blocks []*block) {
	for i := range lines {
		l, k := &lines[i], kindOf(lines, i, body)
		b, wrapped := blockFor(blocks, l, k, body)
		if b == nil {
			b = &block{kind: k}
			blocks = append(blocks, b)
		}
		switch {
		case b.kind != paragraph:
		case wrapped || b.text == nil:
			b.text = words.join(b.text, l.text())
		default:
			b.text = append(append(b.text, '\n'), l.text()...)
		}
		b.lines, b.full = append(b.lines, *l), isFull(lines, i)
	}
	return blocks
}

func kindOf(lines []line, i int, body body) kind {
	isRow := func(j int) bool {
		return j >= 0 && j < len(lines) && len(lines[j].cells) > 1 && (j == i || lines[j].page == lines[i].page)
	}
	switch l := &lines[i]; {
	case l.Mono && l.code != "" && !body.Mono:
		return code
	case isRow(i) && (isRow(i-1) || isRow(i+1) || len(l.cells) > 2):
		return table
	case isRow(i-1) && isRow(i+1) && !l.Bold && lines[i-1].bottom-lines[i+1].Baseline < 2.4*body.leading*l.Size:
		return table
	}
	return paragraph
}

// blockFor returns the block that l goes on, if any, and whether the line before it was wrapped.
func blockFor(blocks []*block, l *line, k kind, body body) (b *block, wrapped bool) {
	if len(blocks) == 0 {
		return nil, false
	}
	b = blocks[len(blocks)-1]
	last := b.last()
	drop := (min(last.Baseline, last.bottom) - l.Baseline) / max(l.Size, last.Size)
	below := l.page == last.page && l.Angle == last.Angle && drop > -lineShift
	switch {
	case k == code && b.kind == paragraph && below && drop < 1.15*body.leading && b.full && !endsSentence(b.text):
		return b, true
	case k != paragraph:
		if k == b.kind && (below && drop < 4 || k == code && l.page != last.page) {
			return b, false
		}
		return nil, false
	case !below:
		return interrupted(blocks, l), true
	case b.kind != paragraph || startsItem(b, l):
		return nil, false
	case b.full && drop < maxLeading && startsSmall(l.text()) && !endsSentence(b.text) && sameSize(last, l):
		return b, true
	case drop > 1.2*b.leading(body):
		return nil, false
	case !sameSize(last, l) || last.Bold != l.Bold || overlap(last.span(), l.span()) < 0 || isIndented(b, l):
		return nil, false
	case !b.full && endsSentence(b.text):
		return nil, false
	}
	return b, b.full || l.Size > headingSize*body.Size
}

func (l *line) span() cell { return cell{left: l.left(), right: l.right()} }

func sameSize(a, b *line) bool { return math.Abs(a.Size-b.Size) < 0.12*a.Size }

// interrupted returns the paragraph that the first line of a column or a page completes. Footnotes
// may lie between them.
func interrupted(blocks []*block, l *line) *block {
	const maxNotes = 12
	for _, b := range slices.Backward(blocks[max(len(blocks)-maxNotes, 0):]) {
		if b.last().Size < 0.95*l.Size || b.last().Angle != l.Angle {
			continue
		}
		first, _ := utf8.DecodeRuneInString(l.text())
		plain := !l.Bold && !startsItem(b, l)
		goesOn := unicode.IsLower(first) || plain && (len(b.lines) > 1 && isProse(l) || isUnspaced(first))
		if b.kind == paragraph && b.full && goesOn && sameSize(b.last(), l) && !endsSentence(b.text) {
			return b
		}
		break
	}
	return nil
}

// isIndented reports whether l starts a paragraph by its indent, or an entry by hanging out.
func isIndented(b *block, l *line) bool {
	indent := (l.left() - b.last().left()) / l.Size
	centred := math.Abs(l.left()+l.right()-b.last().left()-b.last().right()) < l.Size/2
	return len(b.lines) > 1 && !centred && math.Abs(indent) > 0.7 && (endsSentence(b.text) || !b.full)
}

func endsSentence(text []byte) bool {
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(string(text[max(len(text)-12, 0):]), `"')”’»」）`))
	return strings.ContainsRune(".!?:。！？：؟।", last)
}

// isFull reports whether a line was wrapped: the next word would not have fitted before the margin
// that the lines around it keep.
func isFull(lines []line, i int) bool {
	const around, wide = 4, 18
	l := &lines[i]
	margin, flush, ragged := l.right(), 0, 0
	for _, other := range lines[max(i-around, 0):min(i+around+1, len(lines))] {
		if other.page == l.page && len(other.cells) == 1 && sameSize(l, &other) && overlap(l.span(), other.span()) > 0 {
			margin = max(margin, other.right())
			if math.Abs(other.right()-l.right()) < 0.1*l.Size {
				flush++
			}
			if math.Abs(other.right()-l.right()) < 6*l.Size && strings.Count(other.text(), " ") > 2 {
				ragged++
			}
		}
	}
	text, next := l.text(), lines[min(i+1, len(lines)-1)].text()
	if last, _ := utf8.DecodeLastRuneInString(text); isHyphen(last) && startsSmall(next) {
		return true
	}
	if len(l.cells) > 1 && !startsSmall(next) {
		return false
	}
	width := (l.right() - l.left()) / l.Size
	if flush > 2 && width > wide/2 {
		return true
	}
	word, _, _ := strings.Cut(next, " ")
	needed := 0.6*float64(utf8.RuneCountInString(word)) + 1.5
	first, _ := utf8.DecodeRuneInString(word)
	if isUnspaced(first) {
		needed = 3
	}
	// The longest line of an address or a verse reaches its margin too, so a narrow line needs more proof.
	inProse := width > wide || width > wide/2 && ragged > around || width > wide/3 && (startsSmall(next) || isUnspaced(first))
	return inProse && (margin-l.right())/l.Size < needed
}
