package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/charset"
	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/urls"
)

// maxStyleLinks bounds what one style sheet can add to a crawl.
const maxStyleLinks = 10_000

// AssetLinks returns the canonical URLs that a style sheet loads, each once and
// at most 10,000 of them. It returns nil for any other response.
func AssetLinks(in Input) []string {
	path, _, _ := strings.Cut(in.URL, "?")
	mime := essence(in.ContentType)
	if mime != "text/css" && (!strings.HasSuffix(path, ".css") || mime != "text/plain" && !isGeneric(mime)) {
		return nil
	}
	resolver, err := urls.NewResolver(in.URL, nil)
	if err != nil {
		return nil
	}
	source, _ := charset.DecodeDeclared(in.Body, in.ContentType)
	var links []string
	seen, tried := map[string]bool{in.URL: true}, 0
	for href := range dom.CSSURLs(string(source)) {
		if url, ok := resolver.Link(href); ok && !seen[url] {
			seen[url], links = true, append(links, url)
		}
		tried++
		if len(links) == maxStyleLinks || tried == maxHrefs {
			break
		}
	}
	return links
}

// addAssets lists what a browser loads to show an element.
func (p *page) addAssets(n *html.Node) {
	var attributes []string
	switch n.DataAtom {
	case atom.Img:
		attributes = []string{"src", "srcset", "data-src", "data-srcset", "data-lazy-src", "data-original"}
		p.addLazyImage(n, Asset)
	case atom.Source:
		attributes = []string{"srcset", "data-srcset"}
	case atom.Script, atom.Input:
		attributes = []string{"src"}
	case atom.Video:
		attributes = []string{"poster"}
	case atom.Body, atom.Table, atom.Td, atom.Th:
		attributes = []string{"background"}
	case atom.Link:
		if loadsAsset(n) {
			attributes = []string{"href", "imagesrcset"}
		}
	case atom.Style:
		if n.FirstChild != nil {
			p.addAll(dom.CSSURLs(n.FirstChild.Data), Asset)
		}
	default:
		if n.Namespace == "svg" && (n.Data == "use" || n.Data == "image") {
			attributes = []string{"href"}
		}
	}
	for _, attr := range n.Attr {
		switch value := strings.TrimSpace(attr.Val); {
		case attr.Key == "style":
			p.addAll(dom.CSSURLs(value), Asset)
		case value == "" || value[0] == '#' || !slices.Contains(attributes, attr.Key):
		case strings.HasSuffix(attr.Key, "srcset"):
			p.addAll(srcsetURLs(value), Asset)
		default:
			p.hrefs = append(p.hrefs, href{value: value, kind: Asset})
		}
	}
}

func (p *page) addLazyImage(img *html.Node, kind LinkKind) {
	if source := dom.ImageSource(img); source != "" && source != dom.Attr(img, "src") {
		p.hrefs = append(p.hrefs, href{value: source, kind: kind})
	}
}

func loadsAsset(link *html.Node) bool {
	for rel := range strings.FieldsSeq(strings.ToLower(dom.Attr(link, "rel"))) {
		switch rel {
		case "stylesheet", "icon", "apple-touch-icon", "apple-touch-icon-precomposed", "mask-icon", "modulepreload":
			return true
		case "preload":
			return !slices.Contains([]string{"document", "video", "audio"}, dom.Attr(link, "as"))
		}
	}
	return false
}
