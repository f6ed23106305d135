package office

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// An odtLine reads the text of one paragraph, and collects the frames that are anchored in it.
type odtLine struct {
	*odtReader
	frames []*element
}

func (l *odtLine) inline(parent *element, f format, out *html.Node) {
	for _, e := range parent.nodes() {
		switch e.tag {
		case "":
			l.write(out, e.data, f)
		case "span":
			l.inline(e, l.styles.spans.get(e.attr("style-name")).text.apply(f), out)
		case "a":
			// A relative link starts from inside the archive, as if that were a folder.
			l.inline(e, f, l.link(out, strings.TrimPrefix(e.attr("href"), "../")))
		case "s":
			if n := e.number("c", 1); l.spend(n) {
				l.write(out, strings.Repeat(" ", n), f)
			}
		case "tab":
			l.write(out, "\t", f&hidden)
		case "line-break":
			l.add(out, atom.Br)
		case "note":
			if f&hidden == 0 {
				l.blocks(e.child("note-body"), nil, l.note(out, l.notes, e.child("note-citation").text()))
			}
		case "ruby":
			ruby := l.add(out, atom.Ruby)
			l.inline(e.child("ruby-base"), f, ruby)
			l.inline(e.child("ruby-text"), f, l.add(ruby, atom.Rt))
		case "frame", "custom-shape", "g", "rect", "ellipse", "circle", "line", "connector", "polygon", "path", "caption":
			if f&hidden == 0 {
				l.frame(e, out)
			}
		case "annotation", "number", "script":
		default:
			if e.attr("display") != "none" && !e.is("is-hidden") {
				l.inline(e, f, out)
			}
		}
	}
}

// frame writes a formula in its place, and keeps any other drawing for after the paragraph.
func (l *odtLine) frame(e *element, out *html.Node) {
	object := e.child("object")
	math := object.child("math")
	if href := object.attr("href"); href != "" {
		math = l.optional(href + "/content.xml")
	}
	if math.name() == "math" {
		mathWriter{l.budget}.copyMathML(math, out)
		return
	}
	l.frames = append(l.frames, e)
	if e.attr("anchor-type") == "as-char" {
		l.write(out, " ", 0)
	}
}
