package chunk

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// prose adds a line that is not code.
func (s *scanner) prose(line span, kept margin) {
	first := &frame{margin: kept}
	inLine := first
	if length(s.text(line))+s.headings > s.size {
		inLine = newFrame(s.margin.String(), "", s.margin)
	}
	if inLine.size() > s.size/2 {
		inLine = &frame{}
	}
	s.line(line, first, inLine, true)
}

// line adds a line whole if it fits, and else its sentences, or parts of those. first is the frame of the line's start,
// and inLine that of a later part. markup is false for code.
func (s *scanner) line(line span, first, inLine *frame, markup bool) {
	room, size := s.size-max(first.size(), inLine.size()), length(s.text(line))
	isRow := strings.HasSuffix(s.text(line), " |") && markup
	if s.headings <= room/2 && !isRow {
		room -= s.headings
	}
	if size <= room || isRow && size <= s.size {
		s.add(line, first)
		return
	}
	for rest, f := line, first; rest.start < rest.end; f = inLine {
		if markup && rest != line && startsBlock(s.text(rest)) {
			f = newFrame(f.open+`\`, "", f.margin)
		}
		n, after := nextPart(s.text(rest), room-len(`\`), markup)
		if n > 0 {
			s.add(span{rest.start, rest.start + n}, f)
		} else {
			n = markupLength(s.text(rest))
			s.literal(span{rest.start, rest.start + n})
		}
		s.seam, rest.start = after, rest.start+n
		rest.start += leading(s.text(rest), " ")
	}
}

// startsBlock reports whether a text would be read as markup at the start of a line.
func startsBlock(text string) bool {
	return strings.ContainsAny(text[:1], "#>+-") || strings.HasPrefix(text, "~~~")
}

// The places where a line may be cut short of a sentence's end, from the worst to the best.
const (
	inCharacter = iota
	inLink
	atSpaceInLink
	inWord
	atSpace
	kindsOfPlace
)

// nextPart returns the bytes of a text's first sentence, or of as much of it as fits in room, and the seam after that.
// It returns 0 if the text starts with a code span that does not fit.
func nextPart(text string, room int, markup bool) (n int, after seam) {
	var last [kindsOfPlace]int
	var link linkState
	started := false
	for at, used := 0, 0; at < len(text); {
		r, width := utf8.DecodeRuneInString(text[at:])
		if markup {
			width = max(width, markupLength(text[at:]))
		}
		switch {
		case !started:
			started = r != ' '
		case link == outsideLink && endsSentence(text[:at], text[at:]):
			return at, betweenSentences
		case r != ' ' || text[at-1] != ' ':
			last[placeBefore(r, link)] = at
		}
		used += length(text[at : at+width])
		if used > room {
			return bestPlace(last, at), betweenWords
		}
		if markup {
			link = link.after(text[at:])
		}
		at += width
	}
	return len(text), betweenSentences
}

func placeBefore(r rune, link linkState) int {
	switch {
	case r == '\u200d' || r > unicode.MaxASCII && unicode.IsMark(r):
		return inCharacter
	case r == ' ' && link == outsideLink:
		return atSpace
	case r == ' ':
		return atSpaceInLink
	case link == outsideLink:
		return inWord
	}
	return inLink
}

// bestPlace returns the last place of the best kind that there is.
func bestPlace(last [kindsOfPlace]int, otherwise int) int {
	for kind := atSpace; kind > inCharacter; kind-- {
		if last[kind] > 0 {
			return last[kind]
		}
	}
	return otherwise
}

// closers may follow the mark that ends a sentence.
const closers = `"')*”’»」』）`

// endsSentence reports whether a sentence ends between two texts.
func endsSentence(before, after string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, " "))
	if strings.ContainsRune(closers, next) && after[0] != ' ' {
		return false
	}
	stop, _ := utf8.DecodeLastRuneInString(strings.TrimRight(before[max(0, len(before)-16):], closers))
	if stop > unicode.MaxASCII {
		return unicode.Is(unicode.Sentence_Terminal, stop) && !unicode.Is(unicode.Sentence_Terminal, next)
	}
	// A small letter follows an abbreviation, and a digit comes before the point of an item's number.
	numbered := len(before) > 1 && unicode.IsDigit(rune(before[len(before)-2]))
	return strings.ContainsRune(".!?", stop) && after[0] == ' ' && !unicode.IsLower(next) && !numbered
}

// markupLength returns the bytes of the escape or the code span that a text starts with, or 0. A cut in either would
// turn text into markup.
func markupLength(text string) int {
	if text[0] == '\\' && len(text) > 1 && text[1] < utf8.RuneSelf {
		return 2
	}
	if text[0] != '`' {
		return 0
	}
	// weft's delimiters are longer than any run of backticks between them.
	delimiter := text[:leading(text, "`")]
	if i := strings.Index(text[len(delimiter):], delimiter); i >= 0 {
		return i + 2*len(delimiter)
	}
	return len(text)
}

type linkState uint8

const (
	outsideLink linkState = iota
	inLinkText
	inLinkTarget
)

// after returns the state after the first character of a text.
func (l linkState) after(text string) linkState {
	switch {
	case l == inLinkTarget && text[0] == ')':
		return outsideLink
	case l == inLinkTarget:
		return l
	case text[0] == '[', strings.HasPrefix(text, "!["):
		return inLinkText
	case strings.HasPrefix(text, "]("):
		return inLinkTarget
	case text[0] == ']':
		return outsideLink
	}
	return l
}

// literal adds code that cannot be cut as code, because its delimiters would not fit. It is escaped, and so stays text.
func (s *scanner) literal(code span) {
	for rest, f := code, new(frame); rest.start < rest.end; {
		// An escape may double each character.
		n, after := nextPart(s.text(rest), s.size/2, false)
		s.add(span{rest.start, rest.start + n}, f)
		s.atoms[len(s.atoms)-1].text = escape(s.page[rest.start : rest.start+n])
		s.seam, rest.start = after, rest.start+n
	}
}

func escape(text string) string {
	var b strings.Builder
	for _, r := range text {
		if strings.ContainsRune("\\`*_[]<>&#~|=+-$", r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return b.String()
}
