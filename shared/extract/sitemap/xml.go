package sitemap

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/urls"
)

const (
	maxTitle = 1 << 10
	// maxToken bounds one tag or one run of text, which the tokenizer holds in memory.
	maxToken = 8 << 20
)

// formats gives the elements of the entries for each root element. Real sitemaps and indexes mix up url and sitemap.
var formats = map[string][]string{
	"urlset": {"url", "sitemap"}, "sitemapindex": {"url", "sitemap"},
	"rss": {"item"}, "rdf": {"item"}, "feed": {"entry"},
}

// walker follows the tags of a file. It keeps no stack of elements, so neither deep nesting nor an
// unclosed tag can cost more than the entry that it is in.
type walker struct {
	list    *listing
	root    string
	prefix  string   // the root's namespace prefix, with its colon
	entries []string // the root's value in formats
	base    *urls.Resolver
	entry   *draft
	inside  string // the element whose content is being passed over
	field   string // the element whose text is being gathered
	text    []byte
}

// readXML uses the HTML tokenizer, because encoding/xml stops at the first stray "<",
// control character or invalid byte, and real sitemaps have them all.
func readXML(text io.Reader, list *listing) error {
	tokens := html.NewTokenizer(text)
	tokens.AllowCDATA(true)
	tokens.SetMaxBuf(maxToken)
	w := &walker{list: list, base: list.resolver}
	for !list.Cut {
		switch kind := tokens.Next(); kind {
		case html.ErrorToken:
			list.Cut = errors.Is(tokens.Err(), html.ErrBufferExceeded)
			w.field = "" // Text that was not closed may be half a URL.
			w.endEntry()
			if w.root == "" {
				return errors.New("it has no urlset, sitemapindex, rss or feed element")
			}
			return nil
		case html.TextToken:
			if w.field != "" && len(w.text) < maxValue {
				w.text = append(w.text, unescape(tokens.Raw())...)
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			tokens.NextIsNotRawText()
			name, _ := tokens.TagName()
			w.start(string(name), tokens, kind == html.SelfClosingTagToken)
		case html.EndTagToken:
			name, _ := tokens.TagName()
			w.end(strings.TrimPrefix(string(name), w.prefix))
		}
	}
	return nil
}

func (w *walker) start(name string, tokens *html.Tokenizer, empty bool) {
	if w.root == "" {
		local := name[strings.IndexByte(name, ':')+1:]
		if entries, ok := formats[local]; ok {
			w.root, w.prefix, w.entries = local, strings.TrimSuffix(name, local), entries
			w.list.Feed, w.list.Unfinished = !slices.Contains(entries, "url"), !empty
			w.base = rebase(w.base, attributes(tokens))
		}
		return
	}
	name = strings.TrimPrefix(name, w.prefix)
	isEntry := slices.Contains(w.entries, name)
	if w.field == "title" && !isEntry {
		return // Markup in a title is part of it.
	}
	w.endField()
	switch {
	case isEntry:
		w.endEntry()
		attrs := attributes(tokens)
		w.entry = &draft{base: rebase(w.base, attrs), fallback: attrs["rdf:about"]}
		w.entry.Index = name == "sitemap" || w.root == "sitemapindex"
	case w.inside != "":
		return
	case slices.Contains(containers, name):
		if !empty {
			w.inside = name
		}
		return
	case !w.list.Feed && (name == "link" || strings.HasSuffix(name, ":link")):
		if attrs := attributes(tokens); attrs["hreflang"] != "" {
			w.list.nameAlternate(attrs["href"])
		}
		return
	case w.entry != nil:
		if !w.entry.open(name, tokens) {
			return
		}
	case name != "title" || w.list.Title != "" || !w.list.Feed:
		return
	}
	if !empty {
		w.field = name
	}
}

// containers hold links and titles that are not those of the entry or the feed around them.
var containers = []string{
	"source", "content", "summary", "description", "content:encoded", "image", "image:image", "video:video", "textinput",
}

func (w *walker) end(name string) {
	isEntry := slices.Contains(w.entries, name)
	if w.field != "title" || name == "title" || isEntry {
		w.endField()
	}
	if isEntry {
		w.endEntry()
	}
	if name == w.root {
		w.list.Unfinished = false
	}
	if name == w.inside {
		w.inside = ""
	}
}

func (w *walker) endField() {
	switch {
	case w.field == "":
	case w.entry != nil:
		w.entry.set(w.field, string(bytes.TrimSpace(w.text)))
	default:
		w.list.setTitle(string(w.text))
	}
	w.field, w.text = "", w.text[:0]
}

func (w *walker) endEntry() {
	if e := w.entry; e != nil {
		if e.URL == "" && isAbsolute(e.fallback) {
			e.URL = e.fallback
		}
		w.list.add(e.base, e.Entry)
	}
	w.entry, w.inside = nil, ""
}

// attributes returns the few attributes that matter, so that a tag with a million costs no memory.
func attributes(tokens *html.Tokenizer) map[string]string {
	var attrs map[string]string
	for more := true; more; {
		var key, value []byte
		key, value, more = tokens.TagAttr()
		switch string(key) {
		case "href", "hreflang", "rel", "ispermalink", "rdf:about", "xml:base":
			if attrs == nil {
				attrs = map[string]string{}
			}
			attrs[string(key)] = string(value)
		}
	}
	return attrs
}

func rebase(r *urls.Resolver, attrs map[string]string) *urls.Resolver {
	if href := attrs["xml:base"]; href != "" {
		return r.Rebase(href)
	}
	return r
}

// unescape decodes a run of text. HTML's rules would turn the "&copy=1" of an unescaped URL into "©=1".
func unescape(raw []byte) []byte {
	const longestReference = len("&#x0010FFFF;")
	raw = raw[:min(len(raw), maxValue)]
	if data, ok := bytes.CutPrefix(raw, []byte("<![CDATA[")); ok {
		return bytes.TrimSuffix(data, []byte("]]>"))
	}
	var out []byte
	for {
		start := bytes.IndexByte(raw, '&')
		if start < 0 {
			return append(out, raw...)
		}
		out, raw = append(out, raw[:start]...), raw[start:]
		text, size := "&", 1
		if end := bytes.IndexByte(raw[:min(len(raw), longestReference)], ';'); end > 0 {
			// If more than one character comes out, only the start was a reference, as in "&region;".
			if decoded := html.UnescapeString(string(raw[:end+1])); utf8.RuneCountInString(decoded) == 1 {
				text, size = decoded, end+1
			}
		}
		out, raw = append(out, text...), raw[size:]
	}
}
