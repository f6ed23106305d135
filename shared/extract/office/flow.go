package office

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// A role is what a paragraph is to its document.
type role struct {
	// block is a heading, pre or blockquote, or 0 for an ordinary paragraph.
	block atom.Atom
	// An item of a list has a level, from 0, and a label such as "2." or "(b)" unless it has a bullet.
	// A heading may have a label too.
	item  bool
	level int
	label string
	// continues is set on a paragraph that belongs to the item before it.
	continues bool
}

func heading(level int) atom.Atom {
	return [...]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6}[min(max(level, 1), 6)-1]
}

// namedStyle returns the meaning of the styles that Word, LibreOffice and pandoc define.
func namedStyle(name string) (block atom.Atom, f format) {
	name = strings.ToLower(strings.ReplaceAll(name, "_20_", " "))
	switch name {
	case "title":
		return atom.H1, 0
	case "quote", "intense quote", "block text", "quotations":
		return atom.Blockquote, 0
	case "source code", "html preformatted", "preformatted text", "code":
		return atom.Pre, code
	case "verbatim char", "html code", "source text", "source_text", "teletype":
		return 0, code
	}
	if rest, ok := strings.CutPrefix(name, "heading"); ok {
		if level, err := strconv.Atoi(strings.TrimSpace(rest)); err == nil {
			return heading(level), 0
		}
	}
	return 0, 0
}

// base returns the format that a paragraph's text starts from, without what its block already says.
func (r role) base(f format) format {
	if r.block != 0 {
		return f &^ (bold | italic | code)
	}
	return f
}

// A flow turns a flat series of paragraphs into the blocks and nested lists of one container.
type flow struct {
	*budget
	root  *html.Node
	lists []openList
}

type openList struct {
	node  *html.Node
	level int
	next  int // the number that would continue an ordered list
}

// paragraph adds a p element in its role, unless it is blank.
func (f *flow) paragraph(p *html.Node, r role) {
	if f.err != nil || isBlank(p) && r.block != atom.Pre {
		return
	}
	isHeading := dom.HeadingLevel(r.block) > 0
	if r.item && !isHeading {
		f.item(p, r)
		return
	}
	parent := f.container(r)
	switch {
	case isHeading:
		p.DataAtom, p.Data = r.block, r.block.String()
		// Bold type is how a heading looks, and stresses nothing. A font element leaves no trace.
		for n := range p.Descendants() {
			if n.DataAtom == atom.B {
				n.DataAtom, n.Data = atom.Font, "font"
			}
		}
		f.prefix(p, r.label)
		parent.AppendChild(p)
	case r.block == atom.Pre:
		pre := f.extend(parent, atom.Pre)
		moveChildren(pre, p)
		f.write(pre, "\n", 0)
	case r.block == atom.Blockquote:
		f.extend(parent, atom.Blockquote).AppendChild(p)
	default:
		parent.AppendChild(p)
	}
}

// container returns the node that takes a block, and ends the lists that the block is outside of.
func (f *flow) container(r role) *html.Node {
	if !r.continues {
		r.level = -1
	}
	f.closeBelow(r.level)
	return f.innermost()
}

func (f *flow) closeBelow(level int) {
	for len(f.lists) > 0 && f.lists[len(f.lists)-1].level > level {
		f.lists = f.lists[:len(f.lists)-1]
	}
}

func (f *flow) innermost() *html.Node {
	if len(f.lists) == 0 {
		return f.root
	}
	return f.extend(f.lists[len(f.lists)-1].node, atom.Li)
}

// item adds an item to the list at its level. Markdown counts only in plain numbers, so any other label
// becomes the start of the item's text.
func (f *flow) item(p *html.Node, r role) {
	kind := atom.Ol
	number, err := strconv.Atoi(strings.TrimSuffix(r.label, "."))
	if err != nil || number < 0 || number > 1e6 || r.label != strconv.Itoa(number)+"." {
		kind, number = atom.Ul, 0
		f.prefix(p, r.label)
	}
	f.closeBelow(r.level)
	if n := len(f.lists); n > 0 && (f.lists[n-1].node.DataAtom != kind || kind == atom.Ol && f.lists[n-1].next != number) {
		f.closeBelow(r.level - 1)
	}
	if n := len(f.lists); n == 0 || f.lists[n-1].level < r.level {
		list := f.add(f.innermost(), kind)
		if kind == atom.Ol && number != 1 {
			f.setAttr(list, "start", strconv.Itoa(number))
		}
		f.lists = append(f.lists, openList{node: list, level: r.level})
	}
	list := &f.lists[len(f.lists)-1]
	list.next = number + 1
	moveChildren(f.add(list.node, atom.Li), p)
}

// prefix puts a label before the text of a paragraph.
func (b *budget) prefix(p *html.Node, label string) {
	if label != "" && b.spend(nodeCost+textCost*len(label)) {
		p.InsertBefore(&html.Node{Type: html.TextNode, Data: label + " "}, p.FirstChild)
	}
}

// note marks the place of a footnote in a line, and returns the flow that takes its text, among notes.
// The brackets keep the label from running into a number.
func (b *budget) note(line, notes *html.Node, label string) *flow {
	b.write(line, "["+label+"]", 0)
	note := b.add(notes, atom.Div)
	b.setAttr(note, "title", label)
	return &flow{budget: b, root: note}
}

// appendNotes ends a document with its notes, each after its label.
func (b *budget) appendNotes(body, notes *html.Node) {
	if notes.FirstChild == nil {
		return
	}
	for note := range notes.ChildNodes() {
		first := note
		if note.FirstChild != nil && note.FirstChild.DataAtom == atom.P {
			first = note.FirstChild
		}
		b.prefix(first, "["+dom.Attr(note, "title")+"]")
	}
	b.add(body, atom.Hr)
	moveChildren(body, notes)
}
