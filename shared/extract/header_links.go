package extract

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/weftcrawl/weft/shared/urls"
)

// addHeaderLinks adds what the Link and Refresh headers say, for any type of content. A page's own canonical link
// comes first, and its base element does not apply.
func (doc *Document) addHeaderLinks(in Input, opt Options) error {
	var hrefs []href
	var canonical string
	for _, value := range in.Header.Values("Link") {
		for _, r := range parseLinkHeader(value) {
			if hasWord(r.rel, "canonical") {
				canonical = cmp.Or(canonical, r.target)
			}
			if h, leads := r.href(); leads {
				hrefs = append(hrefs, h)
			}
		}
	}
	if target := refreshURL(in.Header.Get("Refresh")); target != "" {
		hrefs = append(hrefs, href{value: target, kind: refreshKind(in.Header.Get("Refresh"))})
	}
	if len(hrefs) == 0 && canonical == "" {
		return nil
	}
	resolver, err := urls.NewResolver(in.URL, nil)
	if err != nil {
		return fmt.Errorf("the page's own URL: %w", err)
	}
	if doc.Canonical == "" && canonical != "" {
		doc.Canonical, _ = resolver.Link(canonical)
	}
	nofollow := doc.MetaNofollow || headerDirectives(in.Header, opt.Agent).nofollow
	links, refused, err := resolveLinks(hrefs, resolver, nofollow)
	// A header says more about a URL than an anchor does, so its link is the one that stays.
	if opt.OnlyLinks {
		keepTexts(links, doc.Links)
	}
	doc.Links = slices.Concat(links, without(doc.Links, links))
	doc.Nofollow = without(append(refused, without(doc.Nofollow, refused)...), doc.Links)
	return err
}

// without deletes the links whose URLs are among the others.
func without(links, others []Link) []Link {
	if len(links) == 0 {
		return links
	}
	taken := make(map[string]bool, len(others))
	for _, l := range others {
		taken[l.URL] = true
	}
	return slices.DeleteFunc(links, func(l Link) bool { return taken[l.URL] })
}

// parseLinkHeader reads a Link header as RFC 8288 defines it: commas and semicolons may stand inside a target and
// inside quotes. It leaves out a link with an anchor, which is about another resource.
func parseLinkHeader(rest string) (relations []relation) {
	for {
		var target string
		var closed bool
		_, rest, _ = strings.Cut(rest, "<")
		if target, rest, closed = strings.Cut(rest, ">"); !closed {
			return relations
		}
		var params map[string]string
		params, rest = cutParameters(rest)
		if params["anchor"] == "" {
			relations = append(relations, relation{
				target: target, rel: params["rel"], mime: params["type"], title: params["title"], lang: params["hreflang"],
			})
		}
	}
}

// cutParameters reads the parameters of one link. Of two with one name, the first counts.
func cutParameters(s string) (params map[string]string, rest string) {
	params = map[string]string{}
	for {
		var more bool
		if s, more = strings.CutPrefix(strings.TrimLeft(s, htmlSpace), ";"); !more {
			return params, s
		}
		var name, value string
		name, s = cutBefore(s, "=;,")
		if after, hasValue := strings.CutPrefix(s, "="); hasValue {
			value, s = cutValue(strings.TrimLeft(after, htmlSpace))
		}
		name = strings.ToLower(strings.TrimSpace(name))
		params[name] = cmp.Or(params[name], value)
	}
}

// cutValue reads a token or a quoted string.
func cutValue(s string) (value, rest string) {
	if !strings.HasPrefix(s, `"`) {
		value, rest = cutBefore(s, ";,")
		return strings.Trim(value, htmlSpace+"'"), rest
	}
	var unquoted strings.Builder
	for i := 1; i < len(s); i++ {
		if s[i] == '"' {
			return unquoted.String(), s[i+1:]
		}
		if s[i] == '\\' && i+1 < len(s) {
			i++
		}
		unquoted.WriteByte(s[i])
	}
	return unquoted.String(), ""
}

func cutBefore(s, stops string) (before, rest string) {
	if i := strings.IndexAny(s, stops); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}
