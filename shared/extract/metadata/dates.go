package metadata

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/weftcrawl/weft/shared/extract/dom"
)

type dates struct{ published, modified string }

// add keeps the first date of each kind.
func (d *dates) add(date string, r role) {
	switch r {
	case dated:
		d.published = cmp.Or(d.published, date)
	case updated:
		d.modified = cmp.Or(d.modified, date)
	}
}

// dates prefers what the markup declares to what the page shows.
func (p *page) dates() (published, modified string) {
	shown := p.shownDates()
	return cmp.Or(p.declared.published, shown.published), cmp.Or(p.declared.modified, shown.modified)
}

// declaredDates returns the dates in meta tags, JSON-LD and microdata.
func (p *page) declaredDates() (d dates) {
	add := func(r role, values ...string) {
		for _, value := range values {
			d.add(parseStamp(value, p.lang), r)
		}
	}
	add(dated, p.Meta("article:published_time"), p.ownText("datePublished"), p.ownText("dateCreated"))
	add(updated, p.Meta("article:modified_time"), p.ownText("dateModified"))
	for _, n := range p.stamps {
		property, class := strings.ToLower(dom.Attr(n, "itemprop")), strings.Fields(dom.Attr(n, "class"))
		isTime := n.DataAtom == atom.Time
		switch {
		case !p.headline.owns(n):
		case dom.ContainsAny(property, "datepublished", "datecreated"),
			isTime && (dom.HasAttr(n, "pubdate") || slices.Contains(class, "published")):
			add(dated, stampOf(n))
		case strings.Contains(property, "datemodified"), isTime && slices.Contains(class, "updated"):
			add(updated, stampOf(n))
		}
	}
	for _, name := range []string{"datepublished", "dcterms.issued", "dc.date.issued", "citation_publication_date",
		"citation_date", "parsely-pub-date", "og:published_time", "og:article:published_time", "pubdate", "publishdate",
		"publish-date", "publish_date", "dcterms.created", "dcterms.date", "dc.date", "date"} {
		add(dated, p.Meta(name))
	}
	for _, name := range []string{"datemodified", "og:updated_time", "dcterms.modified", "last-modified"} {
		add(updated, p.Meta(name))
	}
	return d
}

// stampOf returns the date that an element holds for programs.
func stampOf(n *html.Node) string {
	return cmp.Or(dom.Attr(n, "datetime"), dom.Attr(n, "content"))
}

// shownDates returns the dates in the byline, and else those that the page's own content labels or marks.
func (p *page) shownDates() (d dates) {
	p.addDates(&d, p.byline, false)
	for _, n := range p.stamps {
		if (d.published == "" || d.modified == "") && p.headline.owns(n) {
			line := blockOf(n)
			p.addDates(&d, readPhrases(line, line, isComments), true)
		}
	}
	return d
}

// addDates reads the dates in some phrases. With strict, a date needs a label that says what it is.
func (p *page) addDates(d *dates, phrases []phrase, strict bool) {
	label := ""
	for line, text := range lines(phrases) {
		strict, found := strict || hasYear(text) && isEntry(line[0].line), false
		for _, ph := range line {
			rest, stamp := ph.text, p.stampAround(ph.in)
			for date, before, after := findDate(rest, p.lang); date != "" || stamp != ""; {
				at := sighting{label: label, before: before, after: after, marked: roleOf(ph.in), stamped: stamp != ""}
				d.add(cmp.Or(stamp, date), at.role(strict))
				label, rest, stamp, found = "", after, "", true
				date, before, after = findDate(rest, p.lang)
			}
			label = cmp.Or(rest, label)
		}
		// The day, the month and the year may each have an element.
		if date, before, after := findDate(text, p.lang); !found && date != "" {
			d.add(date, sighting{before: before, after: after, marked: roleOf(line[0].in)}.role(strict))
		}
	}
}

// isEntry reports whether a block is the heading of a section, or one of several items of a list
// or rows of a table that have dates. A date there is that of a release, an event or a revision.
func isEntry(line *html.Node) bool {
	if level := dom.HeadingLevel(line.DataAtom); level == 2 || level == 3 {
		return true
	}
	if line.DataAtom == atom.Td {
		line = line.Parent
	}
	if line.DataAtom != atom.Li && line.DataAtom != atom.Tr {
		return false
	}
	entries, left := 0, maxNoted
	for n := line.Parent.FirstChild; n != nil && left > 0; n, left = n.NextSibling, left-1 {
		if n.DataAtom != line.DataAtom {
			continue
		}
		if date, before, _ := findDate(readHeading(n).text, dayFirst); date != "" && !updatedLabels.hasAny(wordsOf(before)) {
			entries++
		}
	}
	return entries > 1
}

// stampAround returns the date in the attributes of the element that shows it, which may show only "3 days ago".
func (p *page) stampAround(n *html.Node) string {
	for _, n := range []*html.Node{n, n.Parent} {
		if n == nil {
			break
		}
		if stamp := parseStamp(dom.Attr(n, "datetime"), p.lang); stamp != "" {
			return stamp
		}
		if title := dom.Attr(n, "title"); title != "" && roleOf(n) == dated {
			return parseStamp(title, p.lang)
		}
	}
	return ""
}
