package parse_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/weftcrawl/weft/shared/extract"
	"github.com/weftcrawl/weft/shared/model"
	"github.com/weftcrawl/weft/shared/stage/parse"
	st "github.com/weftcrawl/weft/shared/stage/stagetest"
	"github.com/weftcrawl/weft/shared/store"
)

const article = `<html><title>Looms</title><p>A loom holds the warp under tension.</p>
<a href="/next">next</a> <a rel="nofollow" href="/ad">ad</a>`

// parsed returns the pages that parse has staged for dedup.
func parsed(t *testing.T, c *st.Crawl) []model.Page {
	m := c.Until(model.Dedup)
	segment := st.Must(c.Store.Segment(t.Context(), m.Run, m.Segment))
	return st.Must(c.Store.StagedPages(t.Context(), segment, store.Parsed))
}

func TestParseStagesContentAndLinksOnce(t *testing.T) {
	c := st.New(t, map[string]string{"/": article})
	c.Open(model.Crawl, "/")
	m := c.Until(model.Parse)
	st.Check(c.Parse.Handle(t.Context(), m))
	page := parsed(t, c)[0]
	var content model.Content
	st.Check(json.Unmarshal(page.Content, &content))
	if content.Title != "Looms" || !strings.Contains(content.Text, "under tension") || page.Yield.ContentHash == "" {
		t.Errorf("the content is %+v, with the hash %q", content, page.Yield.ContentHash)
	}
	if !slices.Equal(page.Links, []model.Link{{URL: c.URL + "/next", Depth: 1}}) {
		t.Errorf("the links are %+v", page.Links)
	}
	if len(page.Refused) != 1 || page.Refused[0].Rule != model.RuleNofollow || page.Record != nil {
		t.Errorf("the refused links are %+v, and %d bytes of the record are left", page.Refused, len(page.Record))
	}
	c.ChangesNothing(func() { st.Check(c.Parse.Handle(t.Context(), m)) })
}

func TestABlockedPageGivesNoContentAndNoLinks(t *testing.T) {
	c := st.New(t, map[string]string{"/": article})
	c.Settings.BlockedIf = "under tension"
	c.Open(model.Crawl, "/")
	if page := parsed(t, c)[0]; page.Result.Outcome != model.Blocked || page.Content != nil || page.Links != nil {
		t.Errorf("the page is %+v", page)
	}
}

func TestAParserErrorFailsOnlyItsPage(t *testing.T) {
	c := st.New(t, map[string]string{"/bad": article, "/good": article})
	c.Parse = parse.New(c.Env, func(in extract.Input, o extract.Options) (*extract.Document, error) {
		if in.URL == c.URL+"/bad" {
			return nil, errors.New("broken")
		}
		return extract.Parse(in, o)
	})
	c.Open(model.Crawl, "/bad", "/good")
	pages := parsed(t, c)
	if bad, good := pages[0].Result, pages[1].Result; bad.Reason != "parse: broken" || good.Outcome != model.OK {
		t.Errorf("the results are %+v and %+v", bad, good)
	}
}

func TestTheLossOfAGoodPageIsSetAside(t *testing.T) {
	site := map[string]string{"/": "<p>A loom holds the warp under tension.</p>"}
	c := st.New(t, site)
	c.Finish(c.Open(model.Crawl, "/"))
	delete(site, "/")
	id := c.Open(model.RecrawlAll, "/")
	page := parsed(t, c)[0]
	aside := st.Must(c.Store.AsideSegments(t.Context(), id, 0, "", 10, 1<<20))
	if page.Result.Outcome != model.Pending || len(aside) != 1 {
		t.Errorf("the result is %+v, and the segments with losses are %v", page.Result, aside)
	}
}
