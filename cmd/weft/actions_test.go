package main

import (
	"net/http"
	"net/url"
	"path/filepath"
	"testing"
)

func TestActionsAreRefusedUntilIncludeNamesThem(t *testing.T) {
	p := newProject(t)
	p.page("@a/wiki/Tides", "The tide turns.", "?action=edit", "?oldid=1", "Login", "First")
	p.page("@a/wiki/Login", "A village in Wales.")
	p.page("@a/wiki/Tides?oldid=1", "The tide.")
	p.serve("@a/wiki/First", http.StatusFound, "", "Location", "Buoy?oldid=2")
	p.page("@a/wiki/Buoy?oldid=2", "The buoy floats.")
	p.page("@a/wiki/Buoy?action=history", "Two revisions.")

	_, summary := p.weft(0, "crawl @a/wiki/Tides @a/wiki/Buoy?action=history --delay 0 --sitemaps=false --include /wiki/")
	wantText(t, summary, "1 edit_form", "1 old_revision")
	p.wantAsked("@a/wiki/Tides", "@a/wiki/Login", "@a/wiki/First", "@a/wiki/Buoy?oldid=2", "@a/wiki/Buoy?action=history")
	explanation, _ := p.weft(0, "why @a/wiki/Tides?oldid=1")
	wantText(t, explanation, "old_revision: ", "include pattern that matches oldid=1")

	p.weft(0, "crawl --delay 0 --sitemaps=false --include /wiki/ --include oldid=")
	p.wantAsked("@a/wiki/Tides?oldid=1")
}

func TestTrackingParametersMakeNoPage(t *testing.T) {
	p := newProject(t)
	p.page("@a/", "The town.", "offer?msclkid=1", "offer?_ga=2", "offer?ref=3&mc_cid=4", "shy", "/wiki/A?oldid=1&_ga=5")
	p.page("@a/offer", "Half price.")
	p.page("@a/offer?ref=3", "A third off.")
	p.serve("@a/shy", http.StatusFound, "", "Location", "shy?_gl=6")
	p.page("@a/shy?_gl=6", "Only for those who are counted.")

	p.weft(0, "crawl @a/?msclkid=7 --delay 0 --sitemaps=false")
	p.wantAsked("@a/", "@a/offer", "@a/offer?ref=3", "@a/shy", "@a/shy?_gl=6")
	explanation, _ := p.weft(0, "why @a/offer?msclkid=1")
	wantText(t, explanation, "@a/offer\n", " ok\n")
	explanation, _ = p.weft(0, "why @a/wiki/A?oldid=1&_ga=5")
	wantText(t, explanation, "old_revision", "reached from")
}

const (
	storedOffer   = storedSite + "/offer?msclkid=7d1f"
	storedArticle = storedSite + "/wiki/Tides"
)

// openStoredActions opens a crawl by the release of format 1, which took in actions and kept msclkid.
func openStoredActions(t *testing.T) *project {
	p := openFolder(t, "testdata/format-1-actions.zip")
	p.page(storedSite+storedSite+"/", "The town.", "/offer?msclkid=7d1f", "/wiki/Tides")
	p.page(storedSite+storedSite+"/offer", "Half price, at /offer.")
	p.page(storedSite+storedOffer, "Half price, at /offer?msclkid=7d1f.")
	p.page(storedSite+storedArticle, "The tide turns.", "?action=history", "?oldid=1", "?oldid=2")
	p.page(storedSite+storedArticle+"?action=history", "Two revisions.")
	p.page(storedSite+storedArticle+"?oldid=1", "The tide.")
	return p
}

func TestStoredPagesOutliveNewRules(t *testing.T) {
	p := openStoredActions(t)
	p.page(storedSite+storedSite+"/", "The town, in spring.", "/offer?msclkid=7d1f", "/wiki/Tides")
	p.page(storedSite+storedOffer, "A third off.")
	p.page(storedSite+storedArticle, "The tide has turned.", "?action=history", "?oldid=1", "?oldid=2", "?oldid=3")
	p.page(storedSite+storedArticle+"?action=history", "Three revisions.")

	p.weft(0, "recrawl --all")
	for _, r := range p.requests() {
		if uri := r.URL.RequestURI(); uri == "/offer" || uri == "/wiki/Tides?oldid=2" || uri == "/wiki/Tides?oldid=3" {
			t.Errorf("the recrawl asked for %s", uri)
		}
	}
	p.wantRows("--since 1", map[string]string{
		storedSite + "/": "changed", storedOffer: "changed",
		storedArticle: "changed", storedArticle + "?action=history": "changed",
	})
	p.wantRows("", map[string]string{
		storedSite + "/": "ok", storedOffer: "ok",
		storedArticle: "ok", storedArticle + "?action=history": "ok", storedArticle + "?oldid=1": "ok",
	})

	p.weft(0, "recrawl --exclude oldid=")
	p.wantRows("--since 2", map[string]string{storedArticle + "?oldid=1": "gone"})
}

func TestAStoredURLWithTrackingIsFoundAndPurged(t *testing.T) {
	p := openStoredActions(t)
	explanation, _ := p.weft(0, "why "+storedOffer)
	wantText(t, explanation, storedOffer+"\n", " ok\n")

	address, stop := startServe(t, "--data", filepath.Join(p.dir, "data"))
	awaitServed(t, address+"url?url="+url.QueryEscape(storedOffer), "Half price")
	stop()

	p.weft(0, "deny --purge --yes "+storedOffer)
	wantText(t, p.stored(), "!Half price", "The tide turns")
}
