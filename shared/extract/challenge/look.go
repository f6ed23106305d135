package challenge

import (
	"iter"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/markup"
)

const (
	// Amounts of text in bytes: the most that a challenge has, and the most that says only one thing.
	short = 1500
	terse = 300

	fewLinks  = 3
	someLinks = 12
)

// A look is what a reader sees of a short page. Its strings are in lower case.
type look struct {
	title, headline, text string
	links                 int
	widget                bool // it shows a CAPTCHA
	form                  bool // it asks for something else, as a contact form or a login does
	password              bool // that is a password
	prose                 bool // it has the markup of an article or a manual
}

// words yields the words that root shows.
func words(root *html.Node) iter.Seq[string] {
	return func(yield func(string) bool) {
		for n := root.FirstChild; n != nil; {
			if !markup.IsText(n.DataAtom) {
				n = markup.Skip(n, root)
				continue
			}
			if n.Type == html.TextNode {
				for word := range strings.FieldsSeq(n.Data) {
					if !yield(word) {
						return
					}
				}
			}
			n = markup.Next(n, root)
		}
	}
}

func isShort(root *html.Node) bool {
	size := 0
	for word := range words(root) {
		if size += len(word) + 1; size > short {
			return false
		}
	}
	return true
}

func textOf(n *html.Node) string {
	var b strings.Builder
	for word := range words(n) {
		if b.Len() > short {
			break
		}
		b.WriteString(word)
		b.WriteByte(' ')
	}
	return strings.ReplaceAll(strings.ToLower(strings.TrimSpace(b.String())), "’", "'")
}

func lookAt(root *html.Node) *look {
	l := &look{text: textOf(root)}
	var title, headline *html.Node
	for n := root; n != nil; n = markup.Next(n, root) {
		switch n.DataAtom {
		case atom.Title:
			if title == nil {
				title, l.title = n, textOf(n)
			}
		case atom.H1:
			if headline == nil {
				headline, l.headline = n, textOf(n)
			}
		case atom.A:
			l.links++
		case atom.Article, atom.Pre, atom.Blockquote:
			l.prose = true
		case atom.Input, atom.Textarea:
			l.control(n)
		case atom.Img, atom.Iframe:
			// A picture of a CAPTCHA is one only in a form.
			l.widget = l.widget || namesCaptcha(n, "src") && (n.DataAtom == atom.Iframe || inForm(n))
		case atom.Div, atom.Span:
			class := markup.Attr(n, "class")
			l.widget = l.widget || markup.Attr(n, "data-size") != "invisible" &&
				(markup.Attr(n, "data-sitekey") != "" || containsAny(class, "g-recaptcha", "h-captcha", "cf-turnstile", "frc-captcha"))
		}
	}
	return l
}

func (l *look) control(n *html.Node) {
	switch strings.ToLower(markup.Attr(n, "type")) {
	case "hidden", "submit", "button", "image", "checkbox", "search":
	case "password":
		l.form, l.password = true, true
	default:
		if namesCaptcha(n, "name") || namesCaptcha(n, "id") {
			l.widget = true
		} else {
			l.form = true
		}
	}
}

func namesCaptcha(n *html.Node, attribute string) bool {
	return strings.Contains(strings.ToLower(markup.Attr(n, attribute)), "captcha")
}

func inForm(n *html.Node) bool {
	for n != nil && n.DataAtom != atom.Form {
		n = n.Parent
	}
	return n != nil
}
