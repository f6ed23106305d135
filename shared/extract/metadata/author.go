package metadata

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

// author returns the names from the first source that has any.
func (p *page) author() string {
	linked, shown := p.linkedAuthors(), p.names(authorsIn(p.byline), false)
	// JSON-LD often names the account that uploaded the page, or only the first of its authors.
	if linked != nil && shown != nil && isPerson(shown[0]) && (!isPerson(linked[0]) || len(shown) > len(linked)) {
		linked = shown
	}
	names := cmp.Or(join(p.names(p.meta["citation_author"], true)), join(linked), join(p.microdataAuthors()),
		join(shown), join(p.metaAuthors()))
	if names == "" {
		return join(p.markedAuthors())
	}
	return names
}

func join(names []string) string { return Line(strings.Join(names, ", ")) }

// names returns the distinct names in some credits, but not the site's. A site may be named after its writer,
// so that name stays if the markup says that the credits are people, and does not say that the site is a firm's.
func (p *page) names(credits []string, arePeople bool) (names []string) {
	isSite := func(name string) bool {
		return p.site.isNamed(name) && (!arePeople || !isPerson(name) || slices.Contains(p.site.firms, letters(name)))
	}
	for _, credit := range credits {
		if credit = plain(credit); isSite(credit) {
			continue
		}
		for _, name := range splitNames(credit) {
			if !isSite(name) && !slices.Contains(names, name) && len(names) < maxNoted {
				names = append(names, name)
			}
		}
	}
	return names
}

func (p *page) linkedAuthors() []string {
	for _, t := range p.own {
		var people, all []string
		for _, author := range p.linked.all(t, "author") {
			name := cmp.Or(author.text("name"), author.text("givenName")+" "+author.text("familyName"))
			if all = append(all, name); author.is("Person") {
				people = append(people, name)
			}
		}
		if people != nil {
			return p.names(people, true)
		}
		if all != nil {
			return p.names(all, false)
		}
	}
	return nil
}

// microdataAuthors returns the authors of the first item that has any, which on a forum is the opening post.
func (p *page) microdataAuthors() []string {
	var credits []string
	var item *html.Node
	for _, n := range p.credits {
		if !strings.Contains(dom.Attr(n, "itemprop"), "author") || !p.headline.owns(n) {
			continue
		}
		if item = cmp.Or(item, n.Parent); item == n.Parent {
			credits = append(credits, itemName(n))
		}
	}
	return p.names(credits, false)
}

// itemName returns the value of a microdata property or, if that is an item, its name.
func itemName(property *html.Node) string {
	const maxNodes = 60
	for n, left := property, maxNodes; n != nil && left > 0; n, left = dom.Next(n, property), left-1 {
		if dom.Attr(n, "itemprop") == "name" || n == property && !dom.HasAttr(n, "itemscope") {
			return cmp.Or(dom.Attr(n, "content"), readHeading(n).text)
		}
	}
	return ""
}

// siteAccounts are what templates write where nobody has named an author.
const siteAccounts vocabulary = " admin administrator webmaster superuser root "

func (p *page) metaAuthors() []string {
	for _, name := range []string{"parsely-author", "author", "article:author", "dc.creator",
		"dcterms.creator", "sailthru.author"} {
		if names := p.names(p.meta[name], false); names != nil && !siteAccounts.has(letters(names[0])) {
			return names
		}
	}
	if p.Meta("twitter:label1") == "Written by" {
		return p.names(p.meta["twitter:data1"], false)
	}
	return nil
}

// markedAuthors returns the authors that the page's own content marks anywhere, if all its marks agree.
func (p *page) markedAuthors() (names []string) {
	// On other pages such marks are mostly on testimonials.
	if p.headline.node == nil || !p.isPosting() && p.declared.published == "" {
		return nil
	}
	for _, n := range p.credits {
		if p.headline.around[n] || !p.headline.owns(n) {
			continue
		}
		found := authorsIn(readPhrases(n, n, isComments))
		switch {
		case found == nil:
		case names == nil:
			names = found
		case !slices.Contains(names, found[0]):
			return nil
		}
	}
	return p.names(names, false)
}

// authorsIn returns the first names in some phrases that a label or the markup calls the author's.
func authorsIn(all []phrase) []string {
	var phrases []phrase
	for line := range lines(all) {
		phrases = append(phrases, line...)
	}
	previous := noLabel
	var labelLine *html.Node
	for i, ph := range phrases {
		label, text := cutLabel(ph.text)
		if label != noLabel {
			labelLine = ph.line
		}
		if !strings.ContainsFunc(text, isAlphanumeric) {
			previous = max(label, previous)
			continue
		}
		label, previous = max(label, previous), noLabel
		marked, labelled := roleOf(ph.in), label == authorLabel
		if label == otherLabel || !labelled && marked != credit {
			continue
		}
		names := splitNames(ph.text)
		if names == nil {
			continue
		}
		if isPerson(names[0]) || isAccount(names[0], ph, marked, labelled && labelLine == ph.line) {
			return append(names, coauthors(ph, phrases[i+1:])...)
		}
	}
	return nil
}

// isAccount reports whether a name that is not a person's is credited clearly enough. It could be
// any word, so it needs two signs out of a label on its line, a mark and a link.
func isAccount(name string, ph phrase, marked role, labelled bool) bool {
	isLink, isWord := dom.Closest(ph.in, atom.A) != nil, !strings.Contains(name, " ")
	return labelled && isLink || isWord && (labelled && marked != unmarked || isLink && marked == credit)
}

// coauthors returns the names that follow the first, each after a comma or an "and", and in the same markup.
func coauthors(first phrase, rest []phrase) (names []string) {
	for ; len(rest) >= 2 && conjunctions.has(strings.TrimPrefix(rest[0].text, ", ")); rest = rest[2:] {
		if next := rest[1]; next.in.DataAtom == first.in.DataAtom && isPerson(next.text) {
			names = append(names, next.text)
		}
	}
	return names
}
