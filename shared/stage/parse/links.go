package parse

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/weftcrawl/weft/shared/config"
	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage"
	"github.com/weftcrawl/weft/shared/urls"
)

// turnsPerDepth is how many pages of a list count as one level of depth. So a long list is crawled whole, and an
// endless one still meets max_depth.
const turnsPerDepth = 100

// deep is the least max_depth with which that holds. A user who sets a lower one is counting links.
const deep = 10

// listLinks sorts a document's links into those to judge and those that the page itself rules out.
func (p *plan) listLinks(page *model.Page, doc *extract.Document) {
	from := page.Link
	p.listNextPages(page, doc)
	if p.OnlySeeds {
		return
	}
	var farm urls.Refusal
	if !doc.Listing {
		list := model.Map(doc.Links, func(l extract.Link) string { return l.URL })
		farm = urls.LinkFarm(from.URL, list, len(doc.Text))
	}
	page.Links = slices.Grow(page.Links, len(doc.Links))
	isOtherPage := otherPagesOf(from.URL)
	for _, l := range doc.Links {
		if l.Kind == extract.Anchor && isOtherPage(l.URL) {
			l.Kind = extract.Sibling
		}
		link, wanted := p.linkFrom(&from, doc, l)
		if !wanted {
			continue
		}
		if l.Kind == extract.Image && p.Assets {
			// The page needs it even if the scope refuses it as content.
			page.Links = append(page.Links, model.Link{URL: link.URL, Depth: from.Depth, Asset: true})
		}
		if !link.Asset {
			page.Yield.Links++
		}
		if farm.Rule != "" && urls.Host(link.URL) != urls.Host(from.URL) {
			page.Refused = append(page.Refused, model.RefusedLink{Link: link, Rule: farm.Rule, Detail: farm.Detail})
		} else {
			page.Links = append(page.Links, link)
		}
	}
	for _, l := range doc.Nofollow {
		if link, wanted := p.linkFrom(&from, doc, l); wanted && link.URL != page.Result.Next {
			page.Refused = append(page.Refused, model.RefusedLink{
				Link: link, Rule: model.RuleNofollow, Detail: "the linking page asks crawlers not to follow it",
			})
		}
	}
}

// linkFrom returns a document's link with its depth and its role in the crawl, or false if the settings leave it out.
func (p *plan) linkFrom(from *model.Link, doc *extract.Document, l extract.Link) (link model.Link, wanted bool) {
	link = model.Link{URL: urls.Without(l.URL, p.Params), Depth: from.Depth + 1, Hint: l.Priority, Modified: l.Modified}
	link.Listed = doc.Listing
	// The link to a sitemap or a feed has added one to the depth already, so its entries add none.
	if doc.Listing && from.Listing {
		link.Depth = from.Depth
	}
	switch {
	case l.Kind == extract.Asset:
		link.Asset, link.Depth = true, from.Depth
	case l.Kind == extract.Sitemap:
		link.Listing, link.Depth, link.Hops = true, from.Depth, from.Hops+1
	case l.Kind == extract.Feed, l.Kind == extract.Sibling && doc.Listing:
		// Another site's feed is a link like any other, which the scope may refuse.
		link.Listing = urls.DomainKey(l.URL) == urls.DomainKey(from.URL)
		return link, p.Sitemaps || doc.Listing
	case p.SitemapsOnly && !doc.Listing:
		return link, false
	case l.Kind == extract.Sibling && p.MaxDepth >= deep && sameList(from.URL, link.URL):
		link.Turns = from.Turns + 1
		if from.Turns%turnsPerDepth != 0 {
			link.Depth = from.Depth
		}
	case doc.Listing || from.Aside:
		// Only a page in scope has attachments.
	case l.Kind == extract.PDF:
		link.Attachment = "pdf"
	default:
		link.Attachment = urls.DocumentType(link.URL)
	}
	return link, true
}

var pageNumber = regexp.MustCompile(`(?i)[?&/_-](?:page|paged|pg|start|offset)[=/_-]?(\d+)`)

// otherPagesOf returns a test for the URLs that differ from one only in its page number. Many threads and catalogues
// link to their next page without rel=next.
func otherPagesOf(url string) func(string) bool {
	at := pageNumber.FindStringSubmatchIndex(url)
	return func(other string) bool {
		if at == nil {
			return false
		}
		rest, sameStart := strings.CutPrefix(other, url[:at[2]])
		number, sameEnd := strings.CutSuffix(rest, url[at[3]:])
		return sameStart && sameEnd && number != "" && strings.Trim(number, "0123456789") == ""
	}
}

// sameList reports whether two URLs differ only in their numbers and their queries. Manuals and blogs also chain
// their articles with rel=next, and those must not slip past max_depth.
func sameList(a, b string) bool {
	stem := func(url string) []string {
		path, _, _ := strings.Cut(url, "?")
		return strings.FieldsFunc(path, unicode.IsDigit)
	}
	return slices.Equal(stem(a), stem(b))
}

// listNextPages adds the next page of an article and of a numbered list. Neither adds depth.
func (p *plan) listNextPages(page *model.Page, doc *extract.Document) {
	from := page.Link
	if doc.Next != "" && page.Result.Outcome == model.OK {
		page.Result.Next = urls.Without(doc.Next, p.Params)
		page.Links = append(page.Links, model.Link{URL: page.Result.Next, Depth: from.Depth, Part: from.Part + 1})
	}
	// A site that ignores the parameter, or repeats its last page, gives the same records again.
	if p.Paginate.Param != "" && (from.Seed || from.After != "") && len(doc.Records) > 0 &&
		stage.Hash(doc.Records) != from.After {
		if url, err := urls.Canonical(nextNumber(from.URL, p.Paginate)); err == nil {
			page.Links = append(page.Links, model.Link{URL: url, Depth: from.Depth, After: stage.Hash(doc.Records)})
		}
	}
}

// nextNumber returns the URL with its page parameter increased. The parameters keep their order.
func nextNumber(url string, p config.Paginate) string {
	path, query, _ := strings.Cut(url, "?")
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool { return pair == "" })
	escaped := strings.NewReplacer("[", "%5B", "]", "%5D").Replace(p.Param)
	for i, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if name == p.Param || strings.EqualFold(name, escaped) && escaped != p.Param {
			n, err := strconv.Atoi(value)
			if err != nil {
				n = p.Start
			}
			pairs[i] = name + "=" + strconv.Itoa(n+p.Step)
			return path + "?" + strings.Join(pairs, "&")
		}
	}
	return path + "?" + strings.Join(append(pairs, p.Param+"="+strconv.Itoa(p.Start+p.Step)), "&")
}
