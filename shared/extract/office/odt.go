package office

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const odtMediaType = "application/vnd.oasis.opendocument.text"

// An odtReader reads the body of an ODT file. Headers, footers and comments are not read.
type odtReader struct {
	*archive
	styles   odtStyles
	headings counter
	// A list may continue the one with an id, or the last one of its style.
	listsByID, listsByStyle map[string]*counter
	notes                   *html.Node
}

// An odtList is the list that a block is in.
type odtList struct {
	levels  *listLevels
	counter *counter
	level   int
	// unlabelled is set until the item's first paragraph has taken its label.
	unlabelled bool
}

func readODT(a *archive, doc *Document) {
	if !strings.HasPrefix(string(a.read("mimetype")), odtMediaType) {
		return
	}
	for range a.optional("META-INF/manifest.xml").all("encryption-data") {
		a.fail(errPassword)
	}
	doc.Format = "odt"
	meta := a.optional("meta.xml").child("meta")
	doc.setProperties(meta)
	doc.Modified = meta.child("date").text()
	content, shared := a.parse("content.xml"), a.optional("styles.xml")
	o := &odtReader{
		archive: a, notes: a.node(atom.Div), listsByID: map[string]*counter{}, listsByStyle: map[string]*counter{},
		styles: readODTStyles(a.budget, shared.child("styles"), content.child("automatic-styles")),
	}
	o.blocks(content.child("body", "text"), nil, &flow{budget: a.budget, root: doc.Body})
	a.appendNotes(doc.Body, o.notes)
}

// blocks writes the children of an element. list is nil outside a list.
func (o *odtReader) blocks(parent *element, list *odtList, out *flow) {
	for _, e := range parent.nodes() {
		switch e.tag {
		case "p", "h":
			o.paragraph(e, list, out)
		case "list":
			o.list(e, list, out)
		case "table":
			o.rows(e, false, o.add(out.container(role{}), atom.Table))
		case "tracked-changes", "annotation", "forms", "image":
		default:
			if e.attr("display") != "none" && !e.is("is-hidden") {
				o.blocks(e, list, out)
			}
		}
	}
}

func (o *odtReader) list(e *element, outer *odtList, out *flow) {
	name := e.attr("style-name")
	list := odtList{counter: &counter{}}
	switch continued := o.listsByID[e.attr("continue-list")]; {
	case outer != nil:
		list = odtList{levels: outer.levels, counter: outer.counter, level: min(outer.level+1, maxLevels-1)}
		outer.unlabelled = false
	case continued != nil:
		list.counter = continued
	case e.is("continue-numbering"):
		list.counter = cmp.Or(o.listsByStyle[name], list.counter)
	}
	o.spend(listCost)
	list.levels = o.styles.levelsOf(name, list.levels)
	if outer == nil && o.err == nil {
		o.listsByStyle[name] = list.counter
		if id := e.attr("id"); id != "" {
			o.listsByID[id] = list.counter
		}
	}
	for _, item := range e.children {
		if start := item.number("start-value", -1); start >= 0 {
			list.counter.restart(list.level, start)
		}
		list.unlabelled = item.tag == "list-item"
		o.blocks(item, &list, out)
	}
}

func (o *odtReader) paragraph(e *element, list *odtList, out *flow) {
	s := o.styles.paragraphs.get(e.attr("style-name"))
	r := role{block: s.block}
	level := min(max(e.number("outline-level", 1), 1), maxLevels)
	if e.tag == "h" {
		r.block = heading(level)
	}
	switch {
	case list != nil && list.unlabelled && list.levels[list.level].pattern != blankBullet:
		r.item, r.level, r.label = true, list.level, list.counter.next(list.levels, list.level)
		list.unlabelled = false
	case list != nil:
		r.continues, r.level = true, list.level
	case e.tag == "h" && !e.is("is-list-header") && s.list != noList:
		if e.is("restart-numbering") {
			o.headings.restart(level-1, e.number("start-value", 1))
		}
		r.label = o.headings.next(o.styles.outline, level-1)
	}
	if e.child("hidden-paragraph").is("is-hidden") {
		return
	}
	p, line := o.node(atom.P), &odtLine{odtReader: o}
	line.inline(e, r.base(s.text.set), p)
	out.paragraph(p, r)
	for _, frame := range line.frames {
		o.blocks(frame, nil, &flow{budget: o.budget, root: out.container(role{})})
	}
}

// rows writes the rows of a table, or of a group of its rows.
func (o *odtReader) rows(parent *element, header bool, table *html.Node) {
	for _, e := range parent.children {
		if e.tag != "table-row" {
			o.rows(e, header || e.tag == "table-header-rows", table)
			continue
		}
		o.repeat(e, "number-rows-repeated", func() {
			row := o.add(table, atom.Tr)
			for _, c := range e.children {
				if c.tag == "table-cell" || c.tag == "covered-table-cell" {
					o.repeat(c, "number-columns-repeated", func() { o.tableCell(c, o.cell(row, header, 1)) })
				}
			}
			dropIfBlank(row)
		})
	}
}

func (o *odtReader) tableCell(e *element, cell *html.Node) {
	if e.tag == "table-cell" {
		o.blocks(e, nil, &flow{budget: o.budget, root: cell})
	}
}

// repeat calls write as often as an attribute of e says. The copies are paid for first and by their markup,
// which takes time to read even if it gives no text.
func (o *odtReader) repeat(e *element, attr string, write func()) {
	times := max(e.number(attr, 1), 1)
	if times > 1 {
		o.spend((times - 1) * weigh(e))
	}
	for ; times > 0 && o.err == nil; times-- {
		write()
	}
}

func weigh(e *element) int {
	weight := elementCost + len(e.data)
	for _, a := range e.attrs {
		weight += attributeCost + len(a.value)
	}
	for _, c := range e.children {
		weight += weigh(c)
	}
	return weight
}
