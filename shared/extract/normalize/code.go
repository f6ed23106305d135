package normalize

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// codeBlock leaves a pre element with its lines of code and a class that names their language.
func codeBlock(pre *html.Node) verdict {
	for _, n := range [...]*html.Node{pre, pre.Parent} {
		for _, beside := range [...]*html.Node{previousElement(n), nextElement(n)} {
			if beside != nil && isGutter(beside) {
				remove(beside)
			}
		}
	}
	if language := languageOf(pre); language != "" {
		setAttr(pre, "class", "language-"+language+" "+classOf(pre))
	}
	(&lines{ended: true}).clean(pre)
	dom.Whole.Set(pre)
	return done
}

// lines follows the text of a code block, to end the lines that only a style sheet ends.
type lines struct {
	ended bool // the text so far is empty or ends in a line feed
	texts int
}

func (l *lines) clean(parent *html.Node) {
	inTable := isTablePart(parent)
	var next *html.Node
	for n := parent.FirstChild; n != nil; n = next {
		next = n.NextSibling
		switch {
		case inTable && isBlank(n), n.Type == html.ElementNode && (isGutter(n) || isChrome(n) || isCopyControl(n)):
			remove(n)
		case n.Type == html.TextNode && n.Data != "":
			n.Data = strings.ReplaceAll(n.Data, "\u00a0", " ")
			l.ended, l.texts = strings.HasSuffix(n.Data, "\n"), l.texts+1
		case n.DataAtom == atom.Br:
			l.ended, l.texts = true, l.texts+1
		case dom.IsText(n.DataAtom):
			l.element(n)
		}
	}
	if inTable || parent.DataAtom == atom.Td {
		rename(parent, atom.Div)
	}
}

func (l *lines) element(n *html.Node) {
	isLine, before := l.ended && isCodeLine(n), l.texts
	l.clean(n)
	next := n.NextSibling
	feedFollows := next != nil && (next.DataAtom == atom.Br || strings.HasPrefix(next.Data, "\n"))
	if isLine && !feedFollows && (!l.ended || l.texts == before) {
		n.AppendChild(text("\n"))
		l.ended, l.texts = true, l.texts+1
	}
	l.ended = l.ended || dom.IsBlock(n.DataAtom)
}

func isTablePart(n *html.Node) bool {
	return n.DataAtom == atom.Table || n.DataAtom == atom.Tbody || n.DataAtom == atom.Thead || n.DataAtom == atom.Tr
}

func isCodeLine(n *html.Node) bool {
	for class := range strings.FieldsSeq(classOf(n)) {
		if class == "line" || strings.HasSuffix(class, "-line") && class != "command-line" ||
			strings.HasSuffix(class, "_line") || strings.HasPrefix(class, "codeLine_") {
			return true
		}
	}
	return n.DataAtom == atom.Tr || n.DataAtom == atom.Li || n.DataAtom == atom.Span && dom.HasAttr(n, "data-line")
}

const inGutter = "0123456789:| \t\n\u00a0"

// isGutter reports whether an element holds only line numbers. Its class alone does not
// tell, as Prism gives the class "line-numbers" to the code.
func isGutter(n *html.Node) bool {
	class := classOf(n)
	switch {
	case class == "ln" || class == "lnt" || class == "gl" || class == "lntd":
	case n.DataAtom == atom.Span && isBesideCode(n):
	case len(class) < len("gutter") || n.DataAtom == atom.Code || n.DataAtom == atom.Ol ||
		dom.ContainsAny(class, "language-", "prettyprint"):
		return false
	case !dom.ContainsAny(class, "lineno", "line-no", "linenum", "line-num", "line_num", "ineNum", "gutter", "ln-num",
		"blob-num", "crayon-nums"):
		return false
	}
	for c := range near(n) {
		if c.DataAtom == atom.Img || c.Type == html.TextNode && strings.Trim(startOf(c.Data), inGutter) != "" {
			return false
		}
	}
	return true
}

// isBesideCode knows a line number whose class says nothing: it cannot be selected, or it stands before its line's block.
func isBesideCode(n *html.Node) bool {
	return n.PrevSibling == nil && n.NextSibling != nil && n.NextSibling.DataAtom == atom.Div ||
		dom.ContainsAny(startOf(dom.Attr(n, "style")), "user-select:none", "user-select: none") ||
		strings.Contains(classOf(n), "select-none")
}

// codeTable undoes a table that only puts line numbers beside code.
func codeTable(table *html.Node) verdict {
	gutter := find(table, is(atom.Td))
	if gutter == nil || !isGutter(gutter) && !isCountedLines(gutter) {
		return enter
	}
	code := nextElement(gutter)
	switch {
	case find(code, is(atom.Pre)) != nil:
		remove(gutter)
		flattenTable(table)
	case code != nil && strings.Contains(classOf(code), "code") && !strings.Contains(classOf(gutter), "line-num") ||
		hasClass(gutter, "blob-num"):
		// Each row is a line, or the cell has an element for each.
		setChildren(table, element(atom.Pre, element(atom.Table, takeChildren(table)...)))
	default:
		return enter
	}
	dom.Whole.Set(rename(table, atom.Div))
	return enter
}

// flattenTable turns the parts of one table into plain blocks.
func flattenTable(n *html.Node) {
	if isTablePart(n) {
		for c := range n.ChildNodes() {
			flattenTable(c)
		}
	}
	if isTablePart(n) || n.DataAtom == atom.Td || n.DataAtom == atom.Th {
		rename(n, atom.Div)
	}
}

// isCountedLines reports whether a cell without a telling class holds a column of line numbers.
func isCountedLines(cell *html.Node) bool {
	pre := find(cell, is(atom.Pre))
	if pre == nil {
		return false
	}
	var start strings.Builder
	for n := range near(pre) {
		if n.Type == html.TextNode {
			start.WriteString(strings.ReplaceAll(n.Data[:min(len(n.Data), 32)], " ", ""))
		}
	}
	return strings.HasPrefix(start.String(), "1\n2\n")
}

// codeOutsidePre makes a block of a code element that is divided into lines.
func codeOutsidePre(code *html.Node) verdict {
	if first := asElement(code.FirstChild); first != nil && isCodeLine(first) && nextElement(first) != nil {
		return codeBlock(rename(code, atom.Pre))
	}
	return enter
}

func isCopyControl(n *html.Node) bool {
	class := classOf(n)
	return len(class) >= len("copybtn") &&
		dom.ContainsAny(class, "copybtn", "copybutton", "copy-btn", "copy-button", "copyButton", "md-clipboard")
}
