package extract

import (
	"bytes"
	"net/url"
	"strings"

	"golang.org/x/net/html"

	"github.com/weftcrawl/weft/shared/extract/dom"
	"github.com/weftcrawl/weft/shared/urls"
)

// markRoutes gives each link to a single-page app's route that route, so that it is not dropped as a fragment.
func markRoutes(hrefs []href, root *html.Node, source []byte) {
	ids := map[string]bool{}
	for i, h := range hrefs {
		if h.kind == Anchor || h.kind == Refresh {
			hrefs[i].route = urls.Route(h.value)
		}
		if _, query, found := strings.Cut(hrefs[i].route, "?"); found {
			values, _ := url.ParseQuery(query) // it keeps the pairs that it can read
			ids[values.Get("id")] = true
		}
	}
	delete(ids, "")
	// docsify links to a heading as "#/guide?id=install". In other apps, "#/item?id=7" is a page.
	if len(ids) > 0 && (bytes.Contains(source, []byte("$docsify")) || hasHeading(root, ids)) {
		for i, h := range hrefs {
			hrefs[i].route = urls.Route("#" + urls.Without(strings.TrimPrefix(h.route, "#"), []string{"id"}))
		}
	}
}

// hasHeading reports whether a heading has one of the IDs.
func hasHeading(root *html.Node, ids map[string]bool) bool {
	for n := range root.Descendants() {
		if dom.HeadingLevel(n.DataAtom) > 0 && ids[dom.Attr(n, "id")] {
			return true
		}
	}
	return false
}
