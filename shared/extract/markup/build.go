package markup

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A builder makes the tree that html.Parse would, without its doctype, at less
// cost: nodes come from an arena, and their strings are parts of the page's.
// It knows the standard's rules for omitted and stray tags. At anything harder,
// such as misnested formatting or text between a table's rows, it gives up.
type builder struct {
	page []byte // tidied
	text string // the same bytes
	// open is the standard's stack of open elements, with the document at its bottom.
	open    []*html.Node
	head    *html.Node
	inBody  bool
	inForm  bool
	doctype string
	quirks  *bool
	gaveUp  bool
	copied  int // bytes copied to join texts

	arena *Arena
}

// Past these, the builder's plain searches would cost more than the parser's.
const (
	buildDepth = 128
	buildAttrs = 32
)

// build returns the tree of a tidied page, or nil if the page needs the full parser.
func (a *Arena) build(page []byte) *html.Node {
	if bytes.IndexByte(page, 0) >= 0 {
		return nil
	}
	root := &html.Node{Type: html.DocumentNode}
	b := builder{arena: a, page: page, text: string(page), open: append(make([]*html.Node, 0, 32), root)}
	for at := 0; at < len(page) && !b.gaveUp; {
		t, ok := NextTag(page, at)
		if !ok {
			t = Tag{Start: len(page), End: len(page)}
		}
		if t.Start > at {
			b.characters(decodeText(b.text[at:t.Start]))
		}
		switch at = t.End; {
		case !ok:
		case len(t.Name) == 0:
			if len(b.open) == 1 && b.doctype == "" {
				b.doctype = b.text[t.Start:t.End]
			}
		case t.Closing:
			at = b.endTag(t)
		default:
			at = b.startTag(t)
		}
	}
	if b.gaveUp {
		return nil
	}
	b.startBody(nil)
	return root
}

func (b *builder) top() *html.Node { return b.open[len(b.open)-1] }

func (b *builder) node() *html.Node { return &b.arena.nodes.take(1)[0] }

func (b *builder) implied(a atom.Atom) *html.Node {
	n := b.node()
	n.Type, n.DataAtom, n.Data = html.ElementNode, a, a.String()
	return n
}

func (b *builder) element(t Tag) *html.Node {
	n := b.implied(t.Atom())
	if n.DataAtom == 0 {
		n.Data = b.name(t.Name)
	}
	if b.gaveUp = b.gaveUp || t.attrs > buildAttrs; t.attrs == 0 || b.gaveUp {
		return n
	}
	n.Attr = b.arena.attrs.take(t.attrs)[:0]
	for key, value := range t.Attrs(b.page) {
		name := b.name(key)
		if !HasAttr(n, name) {
			n.Attr = append(n.Attr, html.Attribute{Key: name, Val: decodeAttr(b.part(value))})
		}
	}
	return n
}

// part returns a slice of the page as a string, without copying it.
func (b *builder) part(s []byte) string {
	if len(s) == 0 {
		return ""
	}
	start := cap(b.page) - cap(s)
	return b.text[start : start+len(s)]
}

func (b *builder) name(s []byte) string {
	for _, c := range s {
		if c >= 'A' && c <= 'Z' {
			return strings.Map(func(r rune) rune {
				if r >= 'A' && r <= 'Z' {
					r += 'a' - 'A'
				}
				return r
			}, b.part(s))
		}
	}
	return b.part(s)
}

func (b *builder) push(n *html.Node) {
	b.top().AppendChild(n)
	b.open = append(b.open, n)
	b.gaveUp = b.gaveUp || len(b.open) > buildDepth
}

func (b *builder) characters(s string) {
	if !b.inBody {
		rest := strings.TrimLeft(s, space)
		if b.head != nil {
			b.addText(b.top(), s[:len(s)-len(rest)])
		}
		if s = rest; s == "" {
			return
		}
		b.startBody(nil)
	}
	top := b.top()
	if IsPre(top.DataAtom) && top.FirstChild == nil {
		s = strings.TrimPrefix(strings.TrimPrefix(s, "\r"), "\n")
	}
	b.gaveUp = b.gaveUp || isTableFrame(top.DataAtom) && strings.TrimLeft(s, space) != ""
	b.addText(top, s)
}

func (b *builder) addText(parent *html.Node, s string) {
	switch last := parent.LastChild; {
	case s == "":
	case last != nil && last.Type == html.TextNode:
		last.Data += s
		b.copied += len(last.Data)
		b.gaveUp = b.gaveUp || b.copied > 8*len(b.page)
	default:
		n := b.node()
		n.Type, n.Data = html.TextNode, s
		parent.AppendChild(n)
	}
}

func unixLines(s string) string {
	if strings.IndexByte(s, '\r') < 0 {
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

func decodeText(s string) string {
	// UnescapeString looks for an ampersand a byte at a time.
	if s = unixLines(s); strings.IndexByte(s, '&') < 0 {
		return s
	}
	return html.UnescapeString(s)
}

// decodeAttr leaves to the tokenizer the values in which an attribute's rules
// differ from text's, such as "?a&copy=1".
func decodeAttr(s string) string {
	if strings.IndexByte(s, '&') < 0 {
		return unixLines(s)
	}
	if strings.Count(s, "&") == strings.Count(s, "&amp;")+strings.Count(s, "&quot;")+strings.Count(s, "&#") {
		return decodeText(s)
	}
	z := html.NewTokenizer(strings.NewReader(`<a b="` + strings.ReplaceAll(s, `"`, "&quot;") + `">`))
	z.Next()
	_, value, _ := z.TagAttr()
	return string(value)
}
