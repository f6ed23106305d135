package pdf

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// headingSize is how much larger than the body a heading is, if it is not bold.
const headingSize = 1.15

func treeOf(blocks []*block, body body) *html.Node {
	root := &html.Node{Type: html.ElementNode, DataAtom: atom.Div, Data: "div"}
	levels := headingLevels(blocks, body)
	var lists openLists
	for _, b := range blocks {
		text := string(b.text)
		rank := headingRank(b, body)
		if rank == 0 && lists.add(root, b, text) {
			continue
		}
		lists = nil
		switch {
		case b.kind == code:
			appendText(appendElement(root, atom.Pre), codeOf(b.lines))
		case b.kind == table:
			appendTable(root, gridOf(b.lines))
		case rank > 0:
			appendInline(appendElement(root, levels[rank]), text)
		default:
			appendInline(appendElement(root, atom.P), text)
		}
	}
	return root
}

// headingRank is 0 for a block that is no heading, and higher the more a heading stands out.
func headingRank(b *block, body body) int {
	const maxLines, maxLength = 3, 150
	l := &b.lines[0]
	if b.kind != paragraph || len(b.lines) > maxLines || l.Angle != body.Angle {
		return 0
	}
	text := string(b.text)
	last, _ := utf8.DecodeLastRuneInString(text)
	_, bulleted := cutBullet(text)
	large := l.Size > headingSize*body.Size
	bold := l.Bold && b.last().Bold && !body.Bold && l.Size > 0.95*body.Size && len(l.cells) == 1
	if length := utf8.RuneCountInString(text); !large && !bold || bulleted || length < 2 || length > maxLength ||
		!strings.ContainsFunc(text, unicode.IsLetter) || strings.ContainsRune(".,;。", last) && l.Size < 1.4*body.Size {
		return 0
	}
	return max(int(math.Round(l.Size)), 1)
}

// headingLevels maps ranks to elements. A size that is used once, as on a title page, shares the next one's level.
func headingLevels(blocks []*block, body body) map[int]atom.Atom {
	counts := map[int]int{}
	var ranks []int
	for _, b := range blocks {
		rank := headingRank(b, body)
		if counts[rank]++; rank > 0 && counts[rank] == 1 {
			ranks = append(ranks, rank)
		}
	}
	slices.Sort(ranks)
	levels, free := map[int]atom.Atom{}, []atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}
	for _, rank := range slices.Backward(ranks) {
		levels[rank] = free[0]
		if len(free) > 1 && (counts[rank] > 1 || len(levels) == 1 || len(ranks) <= 3) {
			free = free[1:]
		}
	}
	return levels
}

// openLists holds the lists that the next item may join, the outermost first.
type openLists []openList

type openList struct {
	node *html.Node
	left float64
	// next is the number of the next item, or 0 in a list with bullets.
	next int
}

// add appends b to a list if it is an item, nested by its indent.
func (open *openLists) add(root *html.Node, b *block, text string) bool {
	const maxDepth = 6
	rest, bulleted := cutBullet(text)
	number := 0
	if !bulleted {
		if rest, number = cutNumber(text); number == 0 {
			return false
		}
	}
	lists, left, em := *open, b.lines[0].left(), b.lines[0].Size
	var sibling openList
	for ; len(lists) > 0; lists = lists[:len(lists)-1] {
		top := lists[len(lists)-1]
		indent := (left - top.left) / em
		// An item that is far to the right is in the next column.
		if indent > 0.7 && indent < 6 && len(lists) < maxDepth {
			break
		}
		sibling = top
	}
	if len(lists) > 0 {
		root = lists[len(lists)-1].node.LastChild
	}
	switch {
	case sibling.node != nil && sibling.next == number:
	case bulleted:
		sibling.node = appendElement(root, atom.Ul)
	default:
		sibling.node = appendElement(root, atom.Ol)
		sibling.node.Attr = []html.Attribute{{Key: "start", Val: strconv.Itoa(number)}}
	}
	appendInline(appendElement(sibling.node, atom.Li), rest)
	lists = append(lists, openList{sibling.node, left, number + min(number, 1)})
	*open = lists
	return true
}

// codeOf restores the indents and the blank lines of monospaced lines.
func codeOf(lines []line) string {
	margins := map[int]float64{}
	for _, l := range lines {
		if margin, seen := margins[l.page]; !seen || l.left() < margin {
			margins[l.page] = l.left()
		}
	}
	var b strings.Builder
	for i, l := range lines {
		if i > 0 && lines[i-1].Baseline-l.Baseline > 1.9*l.Size {
			b.WriteByte('\n')
		}
		b.WriteString(strings.Repeat(" ", blanks(l.left()-margins[l.page], l.pitch)) + l.code + "\n")
	}
	// Code has no superscripts, but listings lower an asterisk, and two numbers must not run together.
	return strings.NewReplacer("\x01", "^", "\x02", "", "\x03", "").Replace(b.String())
}

func appendTable(parent *html.Node, grid [][]string) {
	if len(grid) == 1 {
		appendInline(appendElement(parent, atom.P), strings.Join(grid[0], " "))
		return
	}
	table := appendElement(parent, atom.Table)
	for _, cells := range grid {
		row := appendElement(table, atom.Tr)
		for len(cells) > 0 {
			cell := appendElement(row, atom.Td)
			appendInline(cell, cells[0])
			// Empty cells share an element, so that they cost no more memory than the text after them.
			span := max(slices.IndexFunc(cells, func(text string) bool { return text != "" }), 1)
			if span > 1 {
				cell.Attr = []html.Attribute{{Key: "colspan", Val: strconv.Itoa(span)}}
			}
			cells = cells[span:]
		}
	}
}

// appendInline appends a text, with elements for its line feeds and the marks of its scripts.
func appendInline(parent *html.Node, text string) {
	for into := parent; ; {
		at := strings.IndexAny(text, scriptMarks+"\n")
		if at < 0 {
			appendText(into, text)
			return
		}
		appendText(into, text[:at])
		switch into = parent; text[at] {
		case superscript:
			into = appendElement(parent, atom.Sup)
		case subscript:
			into = appendElement(parent, atom.Sub)
		case '\n':
			appendElement(parent, atom.Br)
		}
		text = text[at+1:]
	}
}

func appendElement(parent *html.Node, a atom.Atom) *html.Node {
	n := &html.Node{Type: html.ElementNode, DataAtom: a, Data: a.String()}
	parent.AppendChild(n)
	return n
}

func appendText(parent *html.Node, text string) {
	if text != "" {
		parent.AppendChild(&html.Node{Type: html.TextNode, Data: strings.ReplaceAll(text, string(softHyphen), "-")})
	}
}
