package office

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/extract/charset"
)

// maxValue is the longest attribute that is kept. Longer ones hold pictures.
const maxValue = 4 << 10

// stream is like parse, but hands each element with the name item to each, and then forgets it.
func (a *archive) stream(name, item string, each func(*element)) *element {
	return a.decode(name, a.read(name), item, each)
}

// decode streams a part that has been read. Package encoding/xml is not used because it builds all the
// attributes of a tag before they can be counted.
func (a *archive) decode(name string, data []byte, item string, each func(*element)) *element {
	defer a.release(len(data))
	if !bytes.HasPrefix(data, []byte("<")) {
		data, _ = charset.DecodeDeclared(data, "")
	}
	p := xmlParser{budget: a.budget, item: item, each: each, open: []*element{{}}, names: map[string]string{}}
	if err := p.run(xml.NewLexer(parse.NewInputBytes(data))); err != nil {
		a.fail(fmt.Errorf("the file is damaged: %q is not well-formed XML", name))
	}
	for _, root := range p.open[0].children {
		if root.tag != "" && a.err == nil {
			return root
		}
	}
	return nil
}

type xmlParser struct {
	*budget
	item string
	each func(*element)

	open      []*element
	names     map[string]string // one copy of each name
	itemStart int               // what was spent when the last item began
}

var errMalformed = errors.New("the tags do not match")

func (p *xmlParser) run(lexer *xml.Lexer) error {
	for p.err == nil {
		token, _ := lexer.Next()
		top := p.open[len(p.open)-1]
		switch token {
		case xml.StartTagToken:
			p.start(top, p.intern(localName(lexer.Text())))
		case xml.AttributeToken:
			p.attribute(top, lexer.Text(), lexer.AttrVal())
		case xml.TextToken, xml.CDATAToken:
			p.text(top, lexer.Text(), token == xml.TextToken)
		case xml.StartTagCloseVoidToken, xml.EndTagToken:
			if len(p.open) == 1 || token == xml.EndTagToken && string(localName(lexer.Text())) != top.tag {
				return errMalformed
			}
			p.end(top)
		case xml.ErrorToken:
			if !errors.Is(lexer.Err(), io.EOF) || len(p.open) > 1 {
				return cmp.Or(lexer.Err(), errMalformed)
			}
			return nil
		}
	}
	return nil
}

func (p *xmlParser) start(parent *element, tag string) {
	if len(p.open) > maxDepth {
		p.fail(errDepth)
	}
	if tag == p.item {
		p.itemStart = p.spent
	}
	p.spend(elementCost)
	e := &element{tag: tag}
	parent.children, p.open = append(parent.children, e), append(p.open, e)
}

func (p *xmlParser) attribute(e *element, name, quoted []byte) {
	if len(e.attrs) == maxAttributes {
		p.fail(errAttributes)
	}
	if len(quoted) >= 2 && len(quoted) <= maxValue && p.spend(attributeCost+len(quoted)) {
		e.attrs = append(e.attrs, attribute{p.intern(name), unescape(quoted[1 : len(quoted)-1])})
	}
}

func (p *xmlParser) text(parent *element, raw []byte, escaped bool) {
	if !p.spend(elementCost + len(raw)) {
		return
	}
	e := &element{}
	if escaped {
		e.data = unescape(raw)
	} else {
		e.data = string(raw)
	}
	parent.children = append(parent.children, e)
}

func (p *xmlParser) end(e *element) {
	p.open = p.open[:len(p.open)-1]
	parent := p.open[len(p.open)-1]
	last := len(parent.children) - 1
	switch {
	case e.tag == "AlternateContent":
		// Each branch holds the same content, for another version of Office.
		parent.children = append(parent.children[:last], cmp.Or(e.child("Choice"), e.child("Fallback")).nodes()...)
	case e.tag == p.item && p.each != nil:
		held := p.spent - p.itemStart
		p.each(e)
		p.release(held)
		parent.children, p.itemStart = parent.children[:last], p.spent
	}
}

func (p *xmlParser) intern(name []byte) string {
	const mostNames = 1000
	s, known := p.names[string(name)]
	if !known && p.spend(len(name)) {
		s = string(name)
		if len(p.names) < mostNames {
			p.names[s] = s
		}
	}
	return s
}

func localName(name []byte) []byte { return name[bytes.IndexByte(name, ':')+1:] }

// unescape knows only HTML's entities, which include XML's. Those that a file declares are never expanded.
func unescape(raw []byte) string { return html.UnescapeString(string(raw)) }
