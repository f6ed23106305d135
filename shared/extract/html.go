package extract

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/challenge"
	"github.com/weftcrawl/weft/shared/extract/charset"
	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/extract/maintext"
	"github.com/weftcrawl/weft/shared/extract/markdown"
	"github.com/weftcrawl/weft/shared/extract/normalize"
	"github.com/weftcrawl/weft/shared/extract/rules"
	"github.com/weftcrawl/weft/shared/urls"
)

func isHTML(mime string, _ []byte) bool {
	return mime == "text/html" || mime == "application/xhtml+xml"
}

func parseHTML(in Input, opt Options) (*Document, error) {
	source, cs := charset.DecodeHTML(in.Body, in.ContentType)
	own, err := urls.NewResolver(in.URL, cs.Encoding)
	if err != nil {
		return nil, fmt.Errorf("the page's own URL: %w", err)
	}
	root, err := dom.Parse(source, opt.Assets)
	if err != nil {
		return nil, err
	}
	if err := normalize.Reveal(root); err != nil {
		return nil, err
	}
	p, resolver := scanPage(root, in.Header, opt), own
	if p.base != nil {
		resolver = own.Rebase(dom.Attr(p.base, "href"))
	}
	doc := &Document{Charset: cs.Name, OptOuts: p.optOuts}
	p.fillMetadata(doc, in.URL, resolver)
	if doc.Links, doc.Nofollow, err = resolveLinks(p.hrefs, resolver, p.nofollow); err != nil {
		return nil, err
	}
	genre := p.genre()
	doc.Challenge, doc.SignIn = challenge.InPage(source, root, genre != maintext.Unknown)

	// The rules and maintext remove nodes, so all that needs the whole tree is above.
	var content maintext.Content
	if opt.Rules != nil {
		self, _ := own.Link("")
		next := func(href string) string {
			if url, ok := resolver.Link(href); ok && url != self && href[0] != '#' {
				return url
			}
			return ""
		}
		result, err := opt.Rules.HTML(rules.Page{Root: root, LinkedData: p.scanner.LinkedData,
			Absolute: resolver.Absolute, Next: next})
		if err != nil {
			return nil, err
		}
		doc.setResult(result)
		doc.Next, content.Root = result.Next, result.Content
	}
	// Rules match the page as it came, so its widgets are rewritten only now.
	normalize.Rewrite(cmp.Or(content.Root, root))
	if content.Root == nil {
		content = maintext.Find(root, in.URL, p.meta.FullTitle, genre)
	}
	return doc, doc.setContent(content, resolver.Absolute, opt.HTML)
}

// setContent renders the main content under its headline. An article's text is its
// body alone, as the title is a field of its own.
func (doc *Document) setContent(c maintext.Content, resolve markdown.Resolver, withHTML bool) (err error) {
	if doc.Text, doc.Markdown, doc.HTML, err = renderAll(c.Root, c.Size, resolve, withHTML); err != nil {
		return err
	}
	hasHeading := strings.HasPrefix(doc.Markdown, "#") || strings.Contains(doc.Markdown, "\n# ")
	if c.Headline == nil && c.Article && doc.Text != "" && !hasHeading {
		c.Headline = &html.Node{Type: html.ElementNode, DataAtom: atom.H1, Data: "h1"}
		c.Headline.AppendChild(&html.Node{Type: html.TextNode, Data: cleanTitle(doc.Title)})
	}
	if c.Headline == nil {
		return nil
	}
	text, md, safe, err := renderAll(c.Headline, 0, resolve, withHTML)
	if text == "" {
		return err
	}
	doc.Markdown, doc.HTML = joinBlocks(md, doc.Markdown), joinBlocks(safe, doc.HTML)
	if !c.Article {
		doc.Text = joinBlocks(text, doc.Text)
	}
	return err
}

func renderAll(root *html.Node, size int, resolve markdown.Resolver, withHTML bool) (text, md, safe string, err error) {
	text, md, err = markdown.Convert(root, size, resolve)
	if err == nil && withHTML {
		safe, err = markdown.HTML(root, resolve)
	}
	return text, md, safe, err
}

func joinBlocks(top, rest string) string {
	if top == "" || rest == "" {
		return top + rest
	}
	return top + "\n\n" + rest
}
