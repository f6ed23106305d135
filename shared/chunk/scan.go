package chunk

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// rule is a thematic break. It belongs to a gap, so no chunk starts or ends with one.
const rule = "* * *"

// maxAtoms bounds the memory for a page of very many lines, at the price of one needless cut for each batch.
const maxAtoms = 1 << 16

// A span is a part of the page, in bytes.
type span struct{ start, end int }

// A scanner divides a page into atoms, each of which fits in a chunk with its frame.
type scanner struct {
	page  string
	size  int
	emit  func([]atom)
	atoms []atom
	// taken is where the last atom ends.
	taken int

	margin  margin
	section *section
	// seam is that of the next atom.
	seam seam
	// headings is the length of the headings that wait for their first text.
	headings int
}

// scan passes on a page's atoms in batches. A batch is valid only during its call.
func scan(page string, size int, emit func([]atom)) {
	s := &scanner{page: page, size: size, emit: emit}
	var before lastBlock
	for at := 0; at < len(page); {
		line := s.lineAt(at)
		text := s.text(line)
		if isBlank(text) || text == rule {
			at, before.blank, before.rule = line.end+1, true, before.rule || text == rule
			continue
		}
		kept, rest := s.margin.match(text)
		s.margin, rest = kept.extend(rest)
		opens := len(s.margin) > len(kept)
		s.seam = before.seam(len(kept), opens)
		if s.headings > 0 {
			s.seam = afterHeading
		}
		end := s.block(line, rest, kept)
		at, before = end+1, lastBlock{depth: len(s.margin), leadsIn: end == line.end && (opens || isLeadIn(rest))}
	}
	// Headings at the end of the page have no text of their own, so they stay with the text before.
	for i := len(s.atoms) - 1; i >= 0 && s.atoms[i].heading; i-- {
		s.atoms[i].seam = afterHeading
	}
	emit(s.atoms)
}

// lastBlock describes a block, and whether a blank line or a rule has followed it.
type lastBlock struct {
	depth int
	// leadsIn is set for the first line of an item too, which may be a term.
	leadsIn     bool
	blank, rule bool
}

// seam returns the seam before a line that continues so many items and quotations, and may open another.
func (b lastBlock) seam(kept int, opens bool) seam {
	switch {
	case b.rule:
		return atRule
	case kept < b.depth:
		return blockSeam(kept, opens)
	case !b.blank && !opens:
		return betweenLines
	case b.leadsIn:
		return afterLeadIn
	}
	return blockSeam(kept, false)
}

// isLeadIn reports whether a line introduces what follows: it ends in a colon, or is a short label and no sentence.
func isLeadIn(line string) bool {
	const longestLabel = 200
	last, _ := utf8.DecodeLastRuneInString(strings.TrimRight(line, closers))
	return last == ':' || last == '：' || len(line) <= longestLabel && !unicode.Is(unicode.Sentence_Terminal, last)
}

// block adds the block that starts on a line, and returns where it ends. content is the line without its margin, and
// kept is the part of that margin that began on earlier lines.
func (s *scanner) block(line span, content string, kept margin) (end int) {
	fence := leading(content, "`")
	switch {
	case fence >= 3 && !strings.Contains(content[fence:], "`"):
		return s.code(line, content, kept)
	case strings.HasPrefix(content, "|") && s.continues(line, "| ---"):
		return s.table(line, content, kept)
	case headingLevel(content) > 0:
		s.heading(line, content, kept)
	default:
		s.prose(line, kept)
	}
	return line.end
}

// heading starts a section, unless the heading is in a list or a quotation.
func (s *scanner) heading(line span, content string, kept margin) {
	outermost := len(s.margin) == 0
	if outermost {
		s.section = s.section.next(content)
	}
	if outermost && s.headings == 0 {
		s.seam = alwaysCut
	}
	waiting, size := s.headings, length(s.text(line))
	if size <= s.size {
		s.add(line, &frame{margin: kept})
		s.atoms[len(s.atoms)-1].heading = outermost
	} else {
		s.prose(line, kept)
	}
	s.headings = waiting + size + len("\n\n")
}

func (s *scanner) add(at span, f *frame) {
	if len(s.atoms) >= maxAtoms {
		s.emit(s.atoms)
		s.atoms = s.atoms[:0]
	}
	gap := s.page[s.taken:at.start]
	s.atoms = append(s.atoms, atom{gap: gap, text: s.text(at), frame: f, section: s.section, seam: s.seam})
	s.taken, s.headings = at.end, 0
}

func (s *scanner) text(at span) string { return s.page[at.start:at.end] }

// lineAt returns the line that starts at an offset, without its line feed.
func (s *scanner) lineAt(start int) span {
	line, _, _ := strings.Cut(s.page[start:], "\n")
	return span{start, start + len(line)}
}

// continues reports whether the line after a span has the whole margin, and then the prefix.
func (s *scanner) continues(after span, prefix string) bool {
	if after.end == len(s.page) {
		return false
	}
	kept, rest := s.margin.match(s.page[after.end+1:])
	return len(kept) == len(s.margin) && strings.HasPrefix(rest, prefix)
}
