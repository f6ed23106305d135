package chunk

import "strings"

// affords reports whether a frame leaves enough of a chunk for text. A larger one would multiply the page.
func (s *scanner) affords(size int) bool { return size <= s.size-s.size/4 }

// code adds a fenced block: whole if it fits, and else as lines that are fenced again where a chunk starts or ends.
func (s *scanner) code(opening span, content string, kept margin) (end int) {
	indent, fence := s.margin.String(), content[:leading(content, "`")]
	body, whole := span{opening.end + 1, opening.end}, opening
	for whole.end == body.end && s.continues(whole, "") {
		line := s.lineAt(whole.end + 1)
		whole.end = line.end
		if code := s.text(line)[len(indent):]; !strings.HasPrefix(code, fence) || strings.Trim(code, "` ") != "" {
			body.end = line.end
		}
	}
	first := newFrame(s.text(opening)+"\n", "\n"+indent+fence, kept)
	later := newFrame(indent+content+"\n", first.close, s.margin)
	inLine := newFrame(later.open+indent, first.close, s.margin)
	switch {
	case length(s.text(whole)) <= s.size:
		s.add(whole, &frame{margin: kept})
	case !s.affords(inLine.size() + len(indent)):
		s.literal(whole)
	default:
		s.codeLines(body, first, later, inLine)
	}
	return whole.end
}

func (s *scanner) codeLines(body span, first, later, inLine *frame) {
	for at, f := body.start, first; at < body.end; {
		line := s.lineAt(at)
		at = line.end + 1
		if _, code := s.margin.match(s.text(line)); strings.TrimSpace(code) != "" {
			s.line(line, f, inLine, false)
			s.seam, f = betweenLines, later
		} else if f == later {
			s.seam = betweenStanzas
		}
	}
}

// table adds a table's rows. The header is in the frame of each row that fits under it.
func (s *scanner) table(first span, content string, kept margin) (end int) {
	delimiter := s.lineAt(first.end + 1)
	header := span{first.start, delimiter.end}
	later := newFrame(s.margin.String()+content+"\n"+s.text(delimiter)+"\n", "", s.margin)
	f := newFrame(s.text(header)+"\n", "", kept)
	fits := func(row span) bool { return s.affords(later.size()) && later.size()+length(s.text(row)) <= s.size }
	if !s.continues(header, "|") || !fits(s.lineAt(header.end+1)) {
		s.prose(first, kept)
		s.seam = afterHeading
		s.prose(delimiter, s.margin)
		s.seam, f = betweenLines, later
	}
	row := delimiter
	for ; s.continues(row, "|"); f = later {
		row = s.lineAt(row.end + 1)
		if fits(row) {
			s.add(row, f)
			s.seam = betweenLines
			continue
		}
		s.prose(row, s.margin)
		if s.continues(row, "|") && fits(s.lineAt(row.end+1)) {
			// Joined to this row, the next would lack its header too.
			s.seam = alwaysCut
		}
	}
	return row.end
}
