package office

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A field is a computed text, such as a page number or a link. Its code comes first and is not shown.
// Fields nest, and may span paragraphs.
type field struct {
	code string
	// inCode is set until the field's result starts, and withinCode if an outer field's has not.
	inCode, withinCode bool
	href               string
}

// A wordLine reads the runs of one paragraph.
type wordLine struct {
	*wordReader
	base  format
	boxes []*element
}

func (l *wordLine) inline(parent *element, out *html.Node) {
	for _, e := range parent.nodes() {
		switch e.tag {
		case "r":
			l.run(e, out)
		case "hyperlink":
			href := l.rels.url(e)
			if anchor := e.attr("anchor"); href != "" && anchor != "" {
				href += "#" + anchor
			}
			l.inline(e, l.link(out, href))
		case "fldSimple":
			l.inline(e, l.link(out, fieldLink(e.attr("instr"))))
		case "oMath", "oMathPara":
			mathWriter{l.budget}.equation(e, out)
		case "sdt", "sdtContent", "smartTag", "customXml", "ins", "moveTo", "dir", "bdo":
			l.inline(e, out)
		}
	}
}

func (l *wordLine) run(run *element, line *html.Node) {
	properties := run.child("rPr")
	f := runStyle(properties).apply(l.styles.get(properties.val("rStyle")).text.apply(l.base))
	for _, e := range run.children {
		if e.tag == "fldChar" || e.tag == "instrText" {
			l.fieldPart(e, line)
			continue
		}
		current := l.field()
		if f&hidden != 0 || current.inCode || current.withinCode || l.err != nil {
			continue
		}
		switch e.tag {
		case "footnoteReference", "endnoteReference":
			notes, ownLabel := &l.footnotes, ""
			if e.tag == "endnoteReference" {
				notes = &l.endnotes
			}
			if e.is("customMarkFollows") {
				ownLabel, f = cmp.Or(run.child("t").text(), "*"), hidden
			}
			l.footnote(notes, e.attr("id"), ownLabel, line)
		case "drawing", "pict", "object":
			l.boxes = append(l.boxes, e)
			// A picture may stand for a character, so the text on its two sides stays apart.
			if e.child("anchor") == nil {
				l.write(line, " ", 0)
			}
		case "br", "cr":
			l.add(line, atom.Br)
		case "ruby":
			ruby := l.add(line, atom.Ruby)
			l.inline(e.child("rubyBase"), ruby)
			l.inline(e.child("rt"), l.add(ruby, atom.Rt))
		case "sym", "symEx":
			l.write(l.link(line, current.href), symbol(e.attr("font"), e.attr("char")), f&^symbolFont)
		case "t":
			l.write(l.link(line, current.href), e.text(), f)
		case "tab", "ptab":
			l.write(line, "\t", 0)
		case "noBreakHyphen":
			l.write(l.link(line, current.href), "-", f)
		}
	}
}

// field returns the innermost open field, or the zero one.
func (l *wordLine) field() field {
	if len(l.fields) == 0 {
		return field{}
	}
	return l.fields[len(l.fields)-1]
}

func (l *wordLine) fieldPart(e *element, line *html.Node) {
	current, last := l.field(), len(l.fields)-1
	switch kind := e.attr("fldCharType"); {
	case kind == "begin":
		within := current.inCode || current.withinCode
		l.fields = append(l.fields, field{inCode: true, withinCode: within, href: current.href})
		l.write(line, formValue(e.child("ffData")), l.base)
	case last < 0:
	case kind == "separate" && current.inCode:
		l.fields[last].inCode, l.fields[last].href = false, cmp.Or(fieldLink(current.code), current.href)
	case kind == "end":
		l.fields = l.fields[:last]
	case len(current.code) < maxValue && l.spend(len(current.code)):
		l.fields[last].code += e.text()
	}
}

// formValue returns what a check box or a drop-down list shows, which is in no run.
func formValue(data *element) string {
	if box := data.child("checkBox"); box != nil {
		if isOn(cmp.Or(box.child("checked"), box.child("default"))) {
			return "☒"
		}
		return "☐"
	}
	chosen := data.child("ddList", "result").number("val", 0)
	for entry := range data.all("listEntry") {
		if chosen == 0 {
			return entry.attr("val")
		}
		chosen--
	}
	return ""
}

// fieldLink returns the address in a field's code, if that is a link to outside the document.
func fieldLink(code string) string {
	rest, found := strings.CutPrefix(strings.TrimSpace(code), "HYPERLINK ")
	rest = strings.TrimSpace(rest)
	if !found || strings.HasPrefix(rest, `\`) {
		return ""
	}
	end := " "
	if strings.HasPrefix(rest, `"`) {
		rest, end = rest[1:], `"`
	}
	href, switches, _ := strings.Cut(rest, end)
	if _, anchor, found := strings.Cut(switches, `\l "`); found {
		anchor, _, _ = strings.Cut(anchor, `"`)
		href += "#" + anchor
	}
	return href
}
