package extract

import (
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/challenge"
	"github.com/weftcrawl/weft/shared/extract/charset"
	"github.com/weftcrawl/weft/shared/extract/maintext"
	"github.com/weftcrawl/weft/shared/extract/markup"
	"github.com/weftcrawl/weft/shared/extract/render"
	"github.com/weftcrawl/weft/shared/extract/rules"
	"github.com/weftcrawl/weft/shared/urls"
)

type htmlParser struct{}

func (htmlParser) claims(media string, _ []byte) bool {
	return media == "text/html" || media == "application/xhtml+xml"
}

func (htmlParser) parse(in Input, opt Options) (*Document, error) {
	source, cs := charset.DecodeHTML(in.Body, in.ContentType)
	own, err := urls.NewResolver(in.URL, cs.Encoding)
	if err != nil {
		return nil, fmt.Errorf("the page's own URL: %w", err)
	}
	root, err := markup.Parse(source, opt.Assets)
	if err != nil {
		return nil, err
	}
	p, resolver := survey(root, in.Header, opt), own
	if p.base != nil {
		resolver = own.Rebase(markup.Attr(p.base, "href"))
	}
	doc := &Document{Charset: cs.Name, OptOuts: p.optOuts}
	p.describe(doc, resolver)
	if doc.Links, doc.Nofollow, err = resolveLinks(p.hrefs, resolver, p.nofollow); err != nil {
		return nil, err
	}
	genre := p.genre(doc)
	doc.Challenge = challenge.InPage(source, root, genre != maintext.Unknown)
	doc.SignIn = challenge.AsksToSignIn(root)

	// From here on the tree is cut.
	var content maintext.Content
	if opt.Rules != nil {
		self, _ := own.Link("")
		result, err := opt.Rules.HTML(rules.Page{Root: root, LinkedData: p.linkedData, Absolute: resolver.Absolute, Next: func(href string) string {
			if url, ok := resolver.Link(href); ok && url != self && href[0] != '#' {
				return url
			}
			return ""
		}})
		if err != nil {
			return nil, err
		}
		doc.take(result.Result)
		doc.Next, content.Root = result.Next, result.Content
	}
	if content.Root == nil {
		content = maintext.Find(root, in.URL, doc.Title, genre)
	}
	return doc, doc.write(content, resolver.Absolute, opt.HTML)
}

// write renders the main content under its headline. An article's text is its
// body alone, as the title is a field of its own.
func (doc *Document) write(c maintext.Content, resolve render.Resolver, withHTML bool) (err error) {
	if doc.Text, doc.Markdown, doc.HTML, err = renderAll(c.Root, c.Size, resolve, withHTML); err != nil {
		return err
	}
	if c.Headline == nil && c.Article && doc.Text != "" && !strings.HasPrefix(doc.Markdown, "#") && !strings.Contains(doc.Markdown, "\n# ") {
		c.Headline = &html.Node{Type: html.ElementNode, DataAtom: atom.H1, Data: "h1"}
		c.Headline.AppendChild(&html.Node{Type: html.TextNode, Data: cleanTitle(doc.Title)})
	}
	if c.Headline == nil {
		return nil
	}
	text, markdown, repaired, err := renderAll(c.Headline, 0, resolve, withHTML)
	if text == "" {
		return err
	}
	if doc.Markdown, doc.HTML = above(markdown, doc.Markdown), above(repaired, doc.HTML); !c.Article {
		doc.Text = above(text, doc.Text)
	}
	return err
}

func renderAll(root *html.Node, size int, resolve render.Resolver, withHTML bool) (text, markdown, repaired string, err error) {
	if text, markdown, err = render.TextAndMarkdown(root, size, resolve); err == nil && withHTML {
		repaired, err = render.HTML(root, resolve)
	}
	return text, markdown, repaired, err
}

func above(top, rest string) string {
	if top == "" || rest == "" {
		return top + rest
	}
	return top + "\n\n" + rest
}
