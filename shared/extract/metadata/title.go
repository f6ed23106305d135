package metadata

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/extract/markdown"
)

func (p *page) fullTitle() string {
	title := ""
	if p.title != nil {
		title = Line(markdown.RawText(p.title))
	}
	if title = cmp.Or(title, plain(p.Meta("og:title"))); title == "" && p.h1s != nil {
		return Line(markdown.RawText(p.h1s[0]))
	}
	return title
}

// ownTitle returns the title without the site's name, and the heading that shows it, if any.
func (p *page) ownTitle(whole title) (string, *html.Node) {
	social := plain(cmp.Or(p.Meta("og:title", "twitter:title"), p.ownText("headline")))
	bare := p.withoutSite(whole, social)
	if !p.site.home && social != "" && (p.site.isNamed(bare) || bare == "") {
		bare = p.withoutSite(splitTitle(social), "")
	}

	h1s := p.site.headings(p.h1s, bare)
	h, agreement := closest(h1s, bare, whole.text+social+p.ownText("headline"))
	if shown := whole.shownAs(h.text, bare); shown != "" {
		return shown, h.node
	}
	// Some pages keep their h1 for the logo or the section, or have none.
	if agreement < strongAgreement {
		for _, sub := range p.site.headings(p.subheadings, bare) {
			if shown := whole.shownAs(sub.text, bare); shown != "" && (h1s == nil || len(shown) >= len(bare)) {
				return shown, sub.node
			}
		}
	}
	if p.site.home && len(whole.parts) > 1 && p.site.isLogo(whole.part(0)) {
		return whole.part(0), nil
	}

	// The headline replaces a title that rewords it, and one that the site gives to every page.
	isSentence := len(h1s) == 1 && len(wordsOf(h.text)) > 3
	reworded := agreement >= strongAgreement && (len(h1s) == 1 || p.isPosting()) || isSentence && p.isPosting()
	generic := p.site.isNamed(bare) || isSentence && agreement < weakAgreement && p.site.isNamed(whole.part(0))
	isSection := strings.HasPrefix(h.text, "1. ")
	if (reworded || generic) && h.node != nil && !isSection && !h.hasNotation && !p.site.home {
		return p.site.cutFrom(splitTitle(h.text)).String(), h.node
	}
	return cmp.Or(bare, whole.text), h.node
}

// The agreement of a heading and a title runs from 0, with no word in common, to 1.
const weakAgreement, strongAgreement = 0.3, 0.5

// closest returns the heading that agrees best with a title, or the first. declared holds all the page's titles.
func closest(headings []heading, title, declared string) (best heading, agreement float64) {
	declared = letters(declared)
	for i, h := range headings {
		if own := shareIn(h.text, declared) * (1 + 2*shareIn(title, letters(h.text))) / 3; i == 0 || own > agreement {
			best, agreement = h, own
		}
	}
	return best, agreement
}

// homeTitles say nothing of a home page.
const homeTitles vocabulary = " home homepage index welcome startseite accueil inicio главная 首页 ホーム "

// withoutSite drops the parts of a title that name the site. social is the title for sharing, which often has none.
func (p *page) withoutSite(t title, social string) string {
	own := p.site.cutFrom(t)
	if run := own.find(social); run != "" && !p.site.isIn(run) && run != own.String() {
		return run
	}
	switch last := len(own.parts) - 1; {
	case last < 1:
	case len(own.parts) == len(t.parts) && p.site.isIn(own.part(0)) && !p.site.isIn(own.part(last)) &&
		len(own.part(0)) < len(own.part(last)):
		own.parts = own.parts[1:]
	case own.barred() > 0:
		own.parts = own.parts[:own.barred()]
	case len(own.parts) < len(t.parts):
	case p.site.isIn(own.part(last)), p.Meta("og:site_name") == "" && own.endsInName():
		own.parts = own.parts[:last]
	}
	if p.site.home && len(t.parts) == 2 && homeTitles.has(letters(own.String())) {
		return t.part(1 - slices.Index(t.parts, own.parts[0]))
	}
	return own.String()
}
