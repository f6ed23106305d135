package challenge

import (
	"iter"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

const (
	// Bytes of text: the most on a challenge page, and the most on a page that is a single notice.
	maxText   = 1500
	briefText = 300

	fewLinks  = 3
	someLinks = 12
)

// A summary is what a reader sees of a short page. Its strings are in lower case.
type summary struct {
	title, headline, text string
	links                 int
	captcha               bool // it shows a CAPTCHA
	form                  bool // it asks for something else, as a contact form or a login does
	password              bool // one of those fields is a password
	prose                 bool // it has the markup of an article or a manual
}

// words yields the words that root shows.
func words(root *html.Node) iter.Seq[string] {
	return func(yield func(string) bool) {
		for n := root.FirstChild; n != nil; {
			if !dom.IsText(n.DataAtom) {
				n = dom.Skip(n, root)
				continue
			}
			if n.Type == html.TextNode {
				for word := range strings.FieldsSeq(n.Data) {
					if !yield(word) {
						return
					}
				}
			}
			n = dom.Next(n, root)
		}
	}
}

func isShort(root *html.Node) bool {
	size := 0
	for word := range words(root) {
		size += len(word) + 1
		if size > maxText {
			return false
		}
	}
	return true
}

func textOf(n *html.Node) string {
	var b strings.Builder
	for word := range words(n) {
		if b.Len() > maxText {
			break
		}
		b.WriteString(word)
		b.WriteByte(' ')
	}
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(b.String())), "’", "'")
}

func summarize(root *html.Node) *summary {
	s := &summary{text: textOf(root)}
	var title, headline *html.Node
	for n := root; n != nil; n = dom.Next(n, root) {
		switch n.DataAtom {
		case atom.Title:
			if title == nil {
				title, s.title = n, textOf(n)
			}
		case atom.H1:
			if headline == nil {
				headline, s.headline = n, textOf(n)
			}
		case atom.A:
			s.links++
		case atom.Article, atom.Pre, atom.Blockquote:
			s.prose = true
		case atom.Input, atom.Textarea:
			s.control(n)
		case atom.Img, atom.Iframe:
			// A picture of a CAPTCHA is one only in a form.
			s.captcha = s.captcha || namesCaptcha(n, "src") && (n.DataAtom == atom.Iframe || inForm(n))
		case atom.Div, atom.Span:
			class := dom.Attr(n, "class")
			s.captcha = s.captcha || dom.Attr(n, "data-size") != "invisible" &&
				(dom.Attr(n, "data-sitekey") != "" ||
					containsAny(class, "g-recaptcha", "h-captcha", "cf-turnstile", "frc-captcha"))
		}
	}
	return s
}

func (s *summary) control(n *html.Node) {
	switch strings.ToLower(dom.Attr(n, "type")) {
	case "hidden", "submit", "button", "image", "checkbox", "search":
	case "password":
		s.form, s.password = true, true
	default:
		if namesCaptcha(n, "name") || namesCaptcha(n, "id") {
			s.captcha = true
		} else {
			s.form = true
		}
	}
}

func namesCaptcha(n *html.Node, attribute string) bool {
	return strings.Contains(strings.ToLower(dom.Attr(n, attribute)), "captcha")
}

func inForm(n *html.Node) bool {
	for n != nil && n.DataAtom != atom.Form {
		n = n.Parent
	}
	return n != nil
}
