package office

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A slideReader reads the shapes of one slide, or of its notes.
type slideReader struct {
	*archive
	rels relationships
}

func readPPTX(a *archive, main *element, rels relationships, body *html.Node) {
	for id := range main.child("sldIdLst").all("sldId") {
		if a.err != nil {
			return
		}
		name := rels.part(id)
		s := slideReader{a, a.relationships(name)}
		a.stream(name, "sld", func(slide *element) {
			if slide.attr("show") != "" && !slide.is("show") {
				return
			}
			s.slide(slide.child("cSld", "spTree"), body)
			if notes := s.rels.partOfType("notesSlide"); a.has(notes) {
				slideReader{a, a.relationships(notes)}.notes(a.parse(notes), body)
			}
		})
	}
}

// slide writes a slide under its title. A rule parts one that has none from the slide before it.
func (s slideReader) slide(shapes *element, body *html.Node) {
	title, level := s.node(atom.P), 2
	for shape := range shapes.all("sp") {
		if kind := placeholder(shape); isTitle(kind) && !isHiddenShape(shape) {
			for p := range shape.child("txBody").all("p") {
				s.runs(p, title)
				s.write(title, " ", 0)
			}
			if kind == "ctrTitle" {
				level = 1
			}
		}
	}
	if isBlank(title) && body.FirstChild != nil {
		s.extend(body, atom.Hr)
	}
	out := &flow{budget: s.budget, root: body}
	out.paragraph(title, role{block: heading(level)})
	s.shapes(shapes, out)
}

// notes writes the speaker's notes as a quotation, which sets them apart from what the slide shows.
func (s slideReader) notes(page *element, body *html.Node) {
	for shape := range page.all("sp") {
		if placeholder(shape) == "body" {
			s.text(shape.child("txBody"), false, &flow{budget: s.budget, root: s.add(body, atom.Blockquote)})
		}
	}
}

// shapes writes shapes in the order in which PowerPoint reads them aloud.
func (s slideReader) shapes(group *element, out *flow) {
	for _, e := range group.nodes() {
		switch kind := placeholder(e); {
		case isHiddenShape(e), isTitle(kind), kind == "sldNum", kind == "dt", kind == "ftr", kind == "hdr":
		case e.tag == "grpSp":
			s.shapes(e, out)
		case e.tag == "sp":
			s.text(e.child("txBody"), kind == "body" || kind == "obj", out)
			out.container(role{})
		case e.tag == "graphicFrame":
			data := e.child("graphic", "graphicData")
			if table := data.child("tbl"); table != nil {
				s.table(table, s.add(out.container(role{}), atom.Table))
			}
			writeDiagram(s.archive, s.rels.parts[data.child("relIds").attr("dm")], out)
		}
	}
}

// placeholder returns the part that a shape plays in its slide's layout, or "" for a free shape.
func placeholder(shape *element) string {
	if ph := shape.child("nvSpPr", "nvPr", "ph"); ph != nil {
		return cmp.Or(ph.attr("type"), "obj")
	}
	return ""
}

func isTitle(placeholder string) bool { return placeholder == "title" || placeholder == "ctrTitle" }

func isHiddenShape(shape *element) bool {
	properties := cmp.Or(shape.child("nvSpPr"), shape.child("nvGrpSpPr"), shape.child("nvGraphicFramePr"))
	return properties.child("cNvPr").is("hidden")
}

func (s slideReader) table(e *element, table *html.Node) {
	header := e.child("tblPr").is("firstRow")
	for tr := range e.all("tr") {
		row := s.add(table, atom.Tr)
		for tc := range tr.all("tc") {
			if cell := s.cell(row, header, 1); !tc.is("hMerge") && !tc.is("vMerge") {
				s.text(tc.child("txBody"), false, &flow{budget: s.budget, root: cell})
			}
		}
		dropIfBlank(row)
		header = false
	}
}

// text writes the paragraphs of a shape. bulleted says whether they have bullets unless they say otherwise.
func (s slideReader) text(body *element, bulleted bool, out *flow) {
	var levels listLevels
	var count counter
	for e := range body.all("p") {
		p, properties := s.node(atom.P), e.child("pPr")
		s.runs(e, p)
		if isBlank(p) {
			continue
		}
		r := role{level: min(properties.number("lvl", 0), maxLevels-1), continues: properties.number("lvl", 0) > 0}
		numbering := properties.child("buAutoNum")
		r.item = properties.child("buNone") == nil && (bulleted || numbering != nil || properties.child("buChar") != nil)
		// The count starts again wherever the kind of label changes.
		if level := slideLevel(numbering, r.level); level != levels[r.level] {
			levels[r.level] = level
			count.restart(r.level, level.start)
		}
		r.label = count.next(&levels, r.level)
		out.paragraph(p, r)
	}
}

// slideLevel reads a scheme of numbering, whose name is like alphaLcParenBoth.
func slideLevel(numbering *element, level int) listLevel {
	if numbering == nil {
		return listLevel{}
	}
	scheme, number := numbering.attr("type"), "%"+strconv.Itoa(level+1)
	l := listLevel{numerals: "1", pattern: number + ".", start: numbering.number("startAt", 1)}
	for prefix, numerals := range map[string]string{"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"} {
		if strings.HasPrefix(scheme, prefix) {
			l.numerals = numerals
		}
	}
	switch {
	case strings.HasSuffix(scheme, "ParenBoth"):
		l.pattern = "(" + number + ")"
	case strings.HasSuffix(scheme, "ParenR"):
		l.pattern = number + ")"
	}
	return l
}

func (s slideReader) runs(p *element, out *html.Node) {
	for _, e := range p.children {
		switch e.tag {
		case "r", "fld":
			properties := e.child("rPr")
			s.write(s.link(out, s.rels.url(properties.child("hlinkClick"))), e.child("t").text(), slideFormat(properties))
		case "br":
			s.add(out, atom.Br)
		case "m":
			for _, inner := range e.children {
				mathWriter{s.budget}.equation(inner, out)
			}
		}
	}
}

func slideFormat(properties *element) format {
	var r restyle
	baseline, _ := strconv.ParseFloat(strings.TrimSuffix(properties.attr("baseline"), "%"), 64)
	r.turn(superscript, baseline > 0)
	r.turn(subscript, baseline < 0)
	r.turn(bold, properties.is("b"))
	r.turn(italic, properties.is("i"))
	r.turn(struck, properties.attr("strike") == "sngStrike" || properties.attr("strike") == "dblStrike")
	r.turn(symbolFont, properties.child("latin").attr("typeface") == "Symbol")
	return r.set
}

// writeDiagram lists the texts of a SmartArt diagram, whose data is in the named part.
func writeDiagram(a *archive, name string, out *flow) {
	for point := range a.optional(name).all("pt") {
		slideReader{archive: a}.text(point.child("t"), true, out)
	}
}
