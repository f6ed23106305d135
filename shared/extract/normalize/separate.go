package normalize

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A piece is a child of an element, with the text at the edge where it touches its neighbour.
type piece struct {
	node *html.Node
	text string
}

// separateChildren puts a space between neighbours that touch in the markup, but that a style sheet sets apart.
// Style sheets are not read, so the elements and the characters that meet must tell.
func separateChildren(parent *html.Node) {
	var left *html.Node
	boxBetween := false
	for n := parent.FirstChild; n != nil; n = n.NextSibling {
		if n.Type == html.ElementNode && isHidden(n) {
			continue
		}
		if dom.IsBlock(n.DataAtom) || n.DataAtom == atom.Br {
			left = nil
			continue
		}
		right := piece{n, edgeText(n, true)}
		if right.text == "" {
			boxBetween = boxBetween || isBox(n)
			continue
		}
		if left != nil && right.text[0] > ' ' {
			if between := separator(piece{left, edgeText(left, false)}, right, boxBetween); between != "" {
				parent.InsertBefore(text(between), n)
			}
		}
		left, boxBetween = n, false
	}
}

// edgeText returns the first or the last text in n. Raised, lowered and struck text is marked by the writers.
func edgeText(n *html.Node, first bool) string {
	for steps := 0; n != nil && steps < nearNodes; steps++ {
		switch a := n.DataAtom; {
		case n.Type == html.TextNode:
			return n.Data
		case a == atom.Sup || a == atom.Sub || a == atom.Del || a == atom.S || a == atom.Math || dom.IsBlock(a):
			return " "
		case !dom.IsText(a):
			return ""
		}
		n = edgeChild(n, first)
	}
	return ""
}

// edgeChild passes over an icon at the edge of an element.
func edgeChild(n *html.Node, first bool) *html.Node {
	c, step := n.FirstChild, func(c *html.Node) *html.Node { return c.NextSibling }
	if !first {
		c, step = n.LastChild, func(c *html.Node) *html.Node { return c.PrevSibling }
	}
	for asElement(c) != nil && c.DataAtom != atom.Br && (c.FirstChild == nil || !dom.IsText(c.DataAtom)) {
		c = step(c)
	}
	return c
}

// isBox reports whether an element without text takes room on its line, as an icon or a control does.
func isBox(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Img, atom.Svg, atom.Input, atom.Select, atom.Button, atom.Textarea:
		return true
	case atom.I, atom.Span:
		return classOf(n) != ""
	}
	return false
}

func separator(left, right piece, boxBetween bool) string {
	before, after := lastRune(left.text), firstRune(right.text)
	numbers := unicode.IsDigit(before) && unicode.IsDigit(after)
	switch {
	case unicode.IsDigit(before) && strings.ContainsRune("-−+(", after), before == '.' && unicode.IsDigit(after) &&
		unicode.IsLetter(lastRune(strings.TrimSuffix(left.text, "."))):
		if isField(left.node) && isField(right.node) && areTwoFields(left, right) {
			return " "
		}
		return ""
	case unicode.IsSpace(before) || !isAlphanumeric(after) && !isCurrency(after):
		return ""
	case numbers && isCents(left, right):
		return "."
	case !isAlphanumeric(before) && !strings.ContainsRune("%):!?€", before),
		before == '€' && utf8.RuneCountInString(strings.TrimSpace(left.text)) == 1:
		return ""
	case boxBetween && (numbers || left.node.Type == right.node.Type), numbers && areTwoNumbers(left, right),
		!numbers && areTwoFields(left, right):
		return " "
	}
	return ""
}

// isCents reports whether two digits are the cents of a price that is written without a decimal point.
func isCents(left, right piece) bool {
	words := strings.Fields(left.text[max(len(left.text)-16, 0):])
	whole := words[len(words)-1]
	hasCents := len(whole) > 2 && strings.ContainsRune(".,", rune(whole[len(whole)-3]))
	return len(strings.TrimSpace(right.text)) == 2 && !hasCents &&
		(dom.ContainsAny(classOf(right.node), "cents", "Cents", "fraction", "decimal") ||
			right.node.DataAtom == atom.Small && isCurrency(firstRune(whole)))
}

// areTwoNumbers reports whether digits that meet are of two numbers.
func areTwoNumbers(left, right piece) bool {
	l, r := left.node, right.node
	switch {
	case isSetApart(l) || isSetApart(r):
		// A counter has a box for each digit.
		return len(left.text) > 1 || len(right.text) > 1 || classOf(l) != classOf(r)
	case isTextRun(l) || isTextRun(r) || sharesFormatting(l, r):
		return false
	case l.Type == html.TextNode || r.Type == html.TextNode:
		return isField(l) || isField(r)
	case isFormatting(l) && isFormatting(r):
		return isField(l) || isField(r)
	}
	return len(left.text) > 1 || len(right.text) > 1 || classOf(l) != classOf(r)
}

// areTwoFields reports whether words that meet are of two fields, such as a card's name and date.
func areTwoFields(left, right piece) bool {
	l, r := left.node, right.node
	before, after := lastRune(left.text), firstRune(right.text)
	switch {
	case isInitial(left.text) && !unicode.IsDigit(after), isOrdinalSuffix(right.text):
		return false
	case isSetApart(l) || isSetApart(r):
		return true
	case l.Type == html.TextNode || r.Type == html.TextNode || isTextRun(l) || isTextRun(r) || sharesFormatting(l, r):
		return false
	case l.DataAtom == atom.A && r.DataAtom == atom.A:
		return dom.Attr(l, "href") != dom.Attr(r, "href")
	case unicode.IsLetter(before) && unicode.IsLetter(after) && (!unicode.IsLower(before) || !unicode.IsUpper(after)):
		// Only the classes can tell two words from the halves of one.
		sameKind := classOf(l) == classOf(r)
		return isField(l) && isField(r) && !isInSentence(l, r) && (!sameKind || after < unicode.MaxLatin1)
	}
	return !isFormatting(l) || !isFormatting(r)
}

// isInitial reports whether a text ends in a letter on its own, as one with a drop capital does.
func isInitial(s string) bool {
	last, size := utf8.DecodeLastRuneInString(s)
	return unicode.IsLetter(last) && (size == len(s) || s[len(s)-size-1] == ' ')
}

// sharesFormatting reports whether formatting goes on across the edge of a link, which then lies inside a phrase.
func sharesFormatting(left, right *html.Node) bool {
	goesOn := func(link, outside *html.Node) bool {
		return link.DataAtom == atom.A && isFormatting(outside) && link.FirstChild != nil &&
			link.FirstChild.DataAtom == outside.DataAtom
	}
	return goesOn(left, right) || goesOn(right, left)
}

func isInSentence(left, right *html.Node) bool {
	return isWords(left.PrevSibling) || isWords(right.NextSibling)
}

// isSetApart reports whether an inline element says itself that it has room around it.
func isSetApart(n *html.Node) bool {
	return n.DataAtom == atom.Button || hasClass(n, "block", "d-block", "badge") ||
		dom.ContainsAny(dom.Attr(n, "style"), "display:block", "display: block", "margin-left", "margin-right")
}

// isField reports whether an element is a value of its own.
func isField(n *html.Node) bool {
	a := n.DataAtom
	return a == atom.Time || a == atom.Data || a == atom.Label || a == atom.Small || classOf(n) != ""
}

func isFormatting(n *html.Node) bool {
	switch n.DataAtom {
	case atom.B, atom.Strong, atom.I, atom.Em, atom.U, atom.Var, atom.Code, atom.Tt, atom.Big, atom.Abbr, atom.Ruby:
		return true
	}
	return false
}

// isTextRun reports whether an element is one that an editor or a highlighter may start in the middle of a word.
func isTextRun(n *html.Node) bool {
	if a := n.DataAtom; a == atom.Font || a == atom.Mark || a == atom.Ins || a == atom.U || a == atom.Ruby {
		return true
	}
	class := classOf(n)
	if class == "" {
		return dom.HasAttr(n, "style") || dom.HasAttr(n, "lang")
	}
	// Editors number their styles, as in "c12" and "s1".
	first, _, _ := strings.Cut(class, " ")
	return len(first) > 1 && len(strings.TrimRight(first, "0123456789")) == 1 ||
		dom.ContainsAny(class, "TextRun", "highlight", "match", "caps", "-color") || hasClass(n, "pre", "token")
}

func isOrdinalSuffix(s string) bool { return s == "st" || s == "nd" || s == "rd" || s == "th" }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isCurrency(r rune) bool { return unicode.Is(unicode.Sc, r) }

func firstRune(s string) rune {
	r, _ := utf8.DecodeRuneInString(s)
	return r
}

func lastRune(s string) rune {
	r, _ := utf8.DecodeLastRuneInString(s)
	return r
}
