package office

import (
	"cmp"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A wordReader reads the body of a DOCX file. Headers, footers and comments are not read.
type wordReader struct {
	*archive
	rels   relationships // of the part that is being read
	styles styleSheet
	lists  map[string]*wordList
	fields []field

	footnotes, endnotes wordNotes
	notes               *html.Node
}

// wordNotes holds the footnotes or the endnotes.
type wordNotes struct {
	rels     relationships
	numerals string
	count    int
	unread   map[string]*element // by id
	labels   map[string]string
}

func readDOCX(a *archive, main *element, rels relationships, body *html.Node) {
	w := &wordReader{
		archive: a, rels: rels, notes: a.node(atom.Div),
		styles:    wordStyles(a.optional(rels.partOfType("styles"))),
		lists:     wordLists(a.budget, a.optional(rels.partOfType("numbering"))),
		footnotes: readNotes(a, rels, "footnote", "1"), endnotes: readNotes(a, rels, "endnote", "i"),
	}
	w.blocks(main.child("body"), &flow{budget: a.budget, root: body})
	a.appendNotes(body, w.notes)
}

func readNotes(a *archive, rels relationships, kind, numerals string) wordNotes {
	name := rels.partOfType(kind + "s")
	notes := wordNotes{numerals: numerals, unread: map[string]*element{}, labels: map[string]string{}}
	if a.has(name) {
		notes.rels = a.relationships(name)
		for e := range a.parse(name).all(kind) {
			notes.unread[e.attr("id")] = e
		}
	}
	return notes
}

func (w *wordReader) blocks(parent *element, out *flow) {
	var joined *html.Node
	for _, e := range parent.nodes() {
		switch e.tag {
		case "p":
			p := joined
			if p == nil {
				p = w.node(atom.P)
			}
			joined = w.paragraph(e, p, out)
		case "tbl":
			w.table(e, w.add(out.container(role{}), atom.Table))
		case "sdt", "sdtContent", "customXml", "ins", "moveTo":
			w.blocks(e, out)
		}
	}
	if joined != nil {
		out.paragraph(joined, role{})
	}
}

// paragraph writes a paragraph into p, and adds that to the flow. If the paragraph's end is deleted or
// hidden, it returns p for the next one to continue.
func (w *wordReader) paragraph(e *element, p *html.Node, out *flow) *html.Node {
	properties := e.child("pPr")
	s := paragraphStyle(properties).over(w.styles.get(properties.val("pStyle")))
	if s.block == atom.P {
		s.block = 0
	}
	line := &wordLine{wordReader: w, base: role{block: s.block}.base(s.text.set)}
	line.inline(e, p)
	end := properties.child("rPr")
	gone := end.child("del") != nil || end.child("moveFrom") != nil || runStyle(end).apply(line.base)&hidden != 0
	if gone && len(line.boxes) == 0 && s.block == 0 {
		return p
	}
	var r role
	if list := w.lists[s.list]; list != nil && !gone {
		r = list.role(max(s.level-1, 0))
	}
	r.block = s.block
	out.paragraph(p, r)
	for _, box := range line.boxes {
		w.box(box, out)
	}
	return nil
}

// box writes the text of a drawing, which follows the paragraph that it is anchored in.
func (w *wordReader) box(drawing *element, out *flow) {
	for _, e := range drawing.nodes() {
		switch e.tag {
		case "txbxContent":
			w.blocks(e, &flow{budget: w.budget, root: out.container(role{})})
		case "relIds":
			writeDiagram(w.archive, w.rels.parts[e.attr("dm")], out)
		default:
			w.box(e, out)
		}
	}
}

func (w *wordReader) table(e *element, table *html.Node) {
	for tr := range e.all("tr") {
		properties := tr.child("trPr")
		if properties.child("del") != nil || isOn(properties.child("hidden")) {
			continue
		}
		row, header := w.add(table, atom.Tr), isOn(properties.child("tblHeader"))
		if skipped := properties.child("gridBefore").number("val", 0); skipped > 0 {
			w.cell(row, header, skipped)
		}
		for tc := range tr.all("tc") {
			cell := w.cell(row, header, tc.child("tcPr", "gridSpan").number("val", 1))
			merge := cmp.Or(tc.child("tcPr", "vMerge"), tc.child("tcPr", "hMerge"))
			if merge == nil || merge.attr("val") == "restart" {
				w.blocks(tc, &flow{budget: w.budget, root: cell})
			}
		}
		dropIfBlank(row)
	}
}

// footnote marks a reference to a note, and writes the note at the first one. A note cannot hold another.
func (w *wordReader) footnote(notes *wordNotes, id, ownLabel string, line *html.Node) {
	e := notes.unread[id]
	if e == nil {
		if label := notes.labels[id]; label != "" {
			w.write(line, "["+label+"]", 0)
		}
		return
	}
	delete(notes.unread, id)
	if ownLabel == "" {
		notes.count++
	}
	notes.labels[id] = cmp.Or(ownLabel, numeral(notes.count, notes.numerals))
	inner := &wordReader{archive: w.archive, rels: notes.rels, styles: w.styles, lists: w.lists}
	inner.blocks(e, w.note(line, w.notes, notes.labels[id]))
}
